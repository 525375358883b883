#include "lang/omega/syntax/parser.h"

#include <algorithm>

#include "lang/omega/heap/integers.h"
#include "lang/omega/vm/failure.h"
#include "lang/omega/vm/routine.h"

namespace hotglass::omega {
namespace {

constexpr std::size_t kMaxBrackets = 10'000;
constexpr const char* kUnclosedQuote = "a [ is never closed";
constexpr const char* kUnclosedString = "a string is never closed";

bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
bool isPunctuation(char c) { return c == '[' || c == ']' || c == '{' || c == '}' || c == '"'; }

bool hasPrefix(std::string_view token, std::string_view prefix) {
  return token.size() > prefix.size() && token.starts_with(prefix);
}

char unescape(char c) {
  switch (c) {
    case 'n': return '\n';
    case 't': return '\t';
    case 'e': return '\x1b';
    case 'w': return '\x80';
    case 'A': return '\x81';
    default: return c;
  }
}

// Splits text into items, and checks everything about their syntax.
class Scanner {
 public:
  Scanner(Heap& heap, std::string_view text) : heap_(heap), text_(text) {}

  // Moves to the next item or bracket. Returns false at the end.
  bool advance() {
    names_.clear();
    item_ = nextToken();
    if (item_.empty() && !open_.empty()) {
      item_ = open_.back();
      fail(kUnclosedQuote);
    }
    integer_ = parseInteger(heap_, item_);
    if (item_ == "[") {
      if (open_.size() == kMaxBrackets) fail("the brackets are nested too deep");
      open_.push_back(item_);
    } else if (item_ == "]") {
      if (open_.empty()) fail("there is a ] with no [ before it");
      open_.pop_back();
    } else if (item_ == "}") {
      fail("there is a } with no { before it");
    } else if (item_ == "{") {
      scanNames();
    } else if (item_ == "\"") {
      scanString();
    }
    return !item_.empty();
  }

  std::string_view item() const { return item_; }
  const std::optional<Value>& integer() const { return integer_; }
  std::span<const std::string_view> names() const { return names_; }
  Listing::Token token() const {
    return {static_cast<std::uint32_t>(item_.data() - text_.data()),
            static_cast<std::uint32_t>(item_.size())};
  }

 private:
  std::string_view nextToken() {
    while (next_ < text_.size() && (isSpace(text_[next_]) || text_[next_] == '#')) {
      next_ = text_[next_] == '#' ? std::min(text_.find_first_of("\r\n", next_), text_.size())
                                  : next_ + 1;
    }
    const std::size_t start = next_;
    if (next_ < text_.size() && isPunctuation(text_[next_])) return text_.substr(next_++, 1);
    while (next_ < text_.size() && !isSpace(text_[next_]) && !isPunctuation(text_[next_])) ++next_;
    return text_.substr(start, next_ - start);
  }

  bool isPlainName(std::string_view token) {
    return !token.empty() && !isPunctuation(token[0]) && !hasPrefix(token, "'") &&
           !hasPrefix(token, ":") && !hasPrefix(token, "->") && !parseInteger(heap_, token);
  }

  void scanNames() {
    std::string_view token = nextToken();
    for (; isPlainName(token); token = nextToken()) names_.push_back(token);
    if (token != "}" || names_.empty()) fail("{ } needs names inside it");
    extendItem();
  }

  void scanString() {
    while (next_ < text_.size() && text_[next_] != '"') next_ += text_[next_] == '\\' ? 2 : 1;
    if (next_++ >= text_.size()) fail(kUnclosedString);
    extendItem();
  }

  void extendItem() { item_ = {item_.data(), text_.data() + next_}; }

  Heap& heap_;
  std::string_view text_;
  std::size_t next_ = 0;
  std::string_view item_;
  std::optional<Value> integer_;
  std::vector<std::string_view> names_;
  std::vector<std::string_view> open_;
};

class Parser {
 public:
  Parser(Heap& heap, Names& names, const std::shared_ptr<const Source>& source, bool isUsers)
      : heap_(heap), names_(names), source_(source), isUsers_(isUsers), in_(heap, source->text) {}

  Quote* parse() {
    try {
      while (in_.advance()) addItem();
    } catch (Failure& failure) {
      if (isUsers_) failure.span = {source_, in_.token().offset, in_.token().length};
      throw;
    }
    return finishQuote({0, 1}, {0, static_cast<std::uint32_t>(source_->text.size())});
  }

 private:
  struct Start {
    std::size_t item;
    std::uint32_t line;
  };

  void addItem() {
    if (in_.item() == "]") {
      const Start start = starts_.back();
      const std::size_t slot = start.item - 1;
      starts_.pop_back();
      tokens_[slot].length = in_.token().offset + 1 - tokens_[slot].offset;
      items_[slot] = Value::of(finishQuote(start, tokens_[slot]));
      return;
    }
    // An opening bracket holds the place of its quote.
    items_.push_back(in_.item() == "[" ? Value{} : valueOfItem(in_.item()));
    tokens_.push_back(in_.token());
    if (in_.item() == "[") starts_.push_back({items_.size(), currentLine()});
  }

  std::uint32_t currentLine() {
    line_ += std::count(counted_, in_.item().data(), '\n');
    counted_ = in_.item().data();
    return line_;
  }

  Quote* finishQuote(Start start, Listing::Token whole) {
    Quote* quote = heap_.newQuote(std::span(items_).subspan(start.item));
    heap_.addRoutine(
        *quote,
        {source_, {tokens_.begin() + start.item, tokens_.end()}, whole, start.line, isUsers_});
    items_.resize(start.item);
    tokens_.resize(start.item);
    return quote;
  }

  Value valueOfItem(std::string_view item) {
    if (in_.integer()) return *in_.integer();
    if (item[0] == '"') return string(item.substr(1, item.size() - 2));
    if (item[0] == '{') return binder();
    if (hasPrefix(item, "'")) return symbol(item.substr(1));
    if (hasPrefix(item, ":")) return {Tag::Define, indexOf(names_.intern(item.substr(1)))};
    if (hasPrefix(item, "->")) return {Tag::Assign, indexOf(names_.internLocal(item.substr(2)))};
    return {Tag::Word, indexOf(names_.intern(item))};
  }

  Value string(std::string_view spelling) {
    std::string text;
    for (std::size_t i = 0; i < spelling.size(); ++i) {
      if (isUsers_ && spelling.substr(i).starts_with("\r\n")) continue;  // Saved on Windows.
      text += spelling[i] == '\\' ? unescape(spelling[++i]) : spelling[i];
    }
    const String* permanent = names_.findString(text);
    return Value::of(permanent != nullptr ? permanent : heap_.newString(text));
  }

  // Names are dearer to free, so a program's endless supply of symbols does not become names.
  Value symbol(std::string_view text) {
    const std::optional<NameId> name = isUsers_ ? names_.intern(text) : names_.find(text);
    return name ? names_.symbolOf(*name) : Value::of(Tag::Symbol, heap_.newString(text));
  }

  Value binder() {
    std::vector<NameId> names;
    for (const std::string_view name : in_.names()) names.push_back(names_.internLocal(name));
    return Value::of(Tag::Bind, heap_.newBinder(names));
  }

  Heap& heap_;
  Names& names_;
  const std::shared_ptr<const Source>& source_;
  const bool isUsers_;
  Scanner in_;

  // The items of all open quotes, and where those of each nested one start.
  std::vector<Value> items_;
  std::vector<Listing::Token> tokens_;
  std::vector<Start> starts_;

  std::uint32_t line_ = 1;
  const char* counted_ = source_->text.data();
};

}  // namespace

Quote* parse(Heap& heap, Names& names, const std::shared_ptr<const Source>& source,
             Provenance provenance) {
  if (source->text.size() > kMaxSourceBytes) throw MemoryRefused();
  heap.charge(source->text.size());
  return Parser(heap, names, source, provenance == Provenance::User).parse();
}

std::optional<Value> parseOnlyInteger(Heap& heap, std::string_view text) {
  Scanner in(heap, text);
  std::optional<Value> integer;
  for (bool isFirst = true; in.advance(); isFirst = false) {
    integer = isFirst ? in.integer() : std::nullopt;
  }
  return integer;
}

bool isUnfinished(std::string_view text) {
  Heap scratch(Owner::FirstUnit);
  try {
    parseOnlyInteger(scratch, text);
  } catch (const Failure& failure) {
    return failure.message == kUnclosedQuote || failure.message == kUnclosedString;
  }
  return false;
}

}  // namespace hotglass::omega
