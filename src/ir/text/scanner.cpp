#include "ir/text/scanner.h"

#include <charconv>

#include "hotglass/engine/function.hpp"
#include "support/format.h"

namespace hotglass::ir {
namespace {

constexpr std::string_view kPunctuation = ",:=()\n";
constexpr std::string_view kWordEnds = ",:=()\n \t\r#";

template <class Number, class... Base>
std::optional<Number> parseNumber(std::string_view word, Base... base) {
  Number number{};
  const auto [end, error] =
      std::from_chars(word.data(), word.data() + word.size(), number, base...);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

std::size_t getTokenLength(std::string_view rest) {
  if (rest.empty() || kPunctuation.contains(rest[0])) return 1;
  if (rest[0] != '"') return rest.find_first_of(kWordEnds);
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

std::optional<std::int64_t> parseInteger(std::string_view word) {
  if (word.starts_with("0x")) return parseNumber<std::uint64_t>(word.substr(2), 16);
  return parseNumber<std::int64_t>(word);
}

std::optional<double> parseFloat(std::string_view word) { return parseNumber<double>(word); }

Scanner::Scanner(std::shared_ptr<const Source> source)
    : source_(std::move(source)), text_(source_->text), token_(text_.substr(0, 0)) {
  take();
}

std::string_view Scanner::findTokenAfter(std::string_view token) const {
  std::size_t start = text_.find_first_not_of(" \t\r", getOffset(token) + token.size());
  if (start < text_.size() && text_[start] == '#') start = text_.find('\n', start);
  const std::string_view rest = text_.substr(std::min(start, text_.size()));
  return rest.substr(0, getTokenLength(rest));
}

std::string_view Scanner::take() {
  previous_ = token_;
  token_ = findTokenAfter(token_);
  return previous_;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(token_, formatted("expected '{}'", token));
}

void Scanner::expectEndOfLine() const {
  if (!isAtEndOfLine()) fail(token_, "expected the end of the line");
}

std::int64_t Scanner::takeInteger(std::int64_t min, std::int64_t max) {
  const std::optional<std::int64_t> value = parseInteger(token_);
  if (!value) fail(token_, "expected an integer");
  if (*value < min || *value > max) {
    fail(token_, formatted("expected an integer from {} to {}", min, max));
  }
  take();
  return *value;
}

std::string Scanner::takeString() {
  if (token_.size() < 2 || token_[0] != '"' || token_.back() != '"') {
    fail(token_, "expected a string");
  }
  const std::string_view contents = take().substr(1, previous_.size() - 2);
  std::string text;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (contents[i] != '\\') {
      text += contents[i];
      continue;
    }
    const std::string_view escape =
        contents.substr(i, contents.substr(i).starts_with("\\x") ? 4 : 2);
    constexpr std::string_view kLetters = "nt\\\"";
    constexpr std::string_view kCharacters = "\n\t\\\"";
    std::optional<std::uint8_t> byte;
    if (escape.size() == 4) byte = parseNumber<std::uint8_t>(escape.substr(2), 16);
    if (escape.size() == 2 && kLetters.contains(escape[1])) {
      byte = kCharacters[kLetters.find(escape[1])];
    }
    if (!byte) fail(escape, R"(expected \n, \t, \\, \" or \x and two hexadecimal digits)");
    text += static_cast<char>(*byte);
    i += escape.size() - 1;
  }
  return text;
}

Type Scanner::takeType() {
  Type type{};
  if (!lookUp(kTypeNames, token_, type) || !isData(type)) fail(token_, "expected a type");
  take();
  return type;
}

std::uint64_t Scanner::getPositionFrom(std::string_view first) const {
  const std::uint32_t end = getOffset(previous_) + previous_.size();
  return SourceRange{getOffset(first), end - getOffset(first)}.toPosition();
}

void Scanner::fail(std::string_view token, const std::string& message) const {
  throw ProgramError(message,
                     {source_, getOffset(token), static_cast<std::uint32_t>(token.size())});
}

}  // namespace hotglass::ir
