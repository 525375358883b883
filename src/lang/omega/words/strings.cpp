// The words for strings.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "lang/omega/syntax/parser.h"
#include "lang/omega/syntax/printer.h"
#include "lang/omega/tabs/tab.h"

namespace hotglass::omega::words {
namespace {

constexpr std::int64_t kMaxPadding = 4096;
constexpr std::size_t kMaxDigits = 20;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kNowhere = std::string_view::npos;

Value stringOf(Tab& tab, std::string_view text) {
  return Value::of(text.size() == 1 ? tab.names.stringOf(text[0]) : tab.heap.newString(text));
}

Value partOf(Tab& tab, Value string, std::size_t start, std::size_t length) {
  if (length == 1) return Value::of(tab.names.stringOf(string.text()[start]));
  return Value::of(tab.heap.slice(*string.string(), start, length));
}

template <class Integer>
Value digitsOf(Tab& tab, Integer number, int base) {
  char digits[kMaxDigits];
  return stringOf(tab, {digits, std::to_chars(digits, std::end(digits), number, base).ptr});
}

// The standard search tries each place where the first byte matches, which can be quadratic.
std::size_t search(std::string_view text, std::string_view sought, std::size_t start = 0) {
  constexpr std::size_t kShortText = 64;
  if (text.size() - start <= kShortText) return text.find(sought, start);
  const void* found = memmem(&text[start], text.size() - start, sought.data(), sought.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

// Visits the stretches of `text` around each occurrence of `separator`, which is not empty.
template <class Visit>
void forEachField(std::string_view text, std::string_view separator, Visit visit) {
  std::size_t start = 0;
  for (std::size_t end; (end = search(text, separator, start)) != kNowhere;) {
    visit(text.substr(start, end - start), false);
    start = end + separator.size();
  }
  visit(text.substr(start), true);
}

Value withCaseChanged(Tab& tab, std::string_view text, char firstLetter) {
  constexpr char kCaseBit = 'a' ^ 'A';
  const String* changed = tab.heap.newString(text.size());
  std::ranges::transform(text, changed->data, [=](char byte) {
    const bool isLetter = static_cast<unsigned char>(byte - firstLetter) <= 'z' - 'a';
    return static_cast<char>(byte ^ (isLetter * kCaseBit));
  });
  return Value::of(changed);
}

}  // namespace

Value toString(Tab& tab, Operands operands) {
  if (operands[0].tag == Tag::String) return operands[0];
  if (operands[0].tag == Tag::Small) return digitsOf(tab, operands[0].bits, 10);
  return stringOf(tab, sourceOf(tab.names, operands[0]));
}

Value type(Tab& tab, Operands operands) { return Value::of(tab.names.typeNameOf(operands[0].tag)); }

Value hex(Tab& tab, Operands operands) {
  return digitsOf(tab, static_cast<std::uint64_t>(operands[0].bits), 16);
}

Value character(Tab& tab, Operands operands) {
  return Value::of(tab.names.stringOf(static_cast<std::uint8_t>(operands[0].bits)));
}

Value toNumber(Tab& tab, Operands operands) {
  const std::optional<Value> number = parseOnlyInteger(tab.heap, operands[0].text());
  if (!number) fail("not a number:", operands[0].text());
  return *number;
}

Value slice(Tab& tab, Operands operands) {
  const std::int64_t size = lengthOf(operands[0]);
  const std::int64_t start = std::clamp<std::int64_t>(operands[1].bits, 0, size);
  const std::int64_t most = operands[2].bits < 0 ? size : operands[2].bits;
  return partOf(tab, operands[0], start, std::min(most, size - start));
}

Value pad(Tab& tab, Operands operands) {
  const std::string_view text = operands[0].text();
  const std::int64_t width = operands[1].bits;
  if (width > kMaxPadding || width < -kMaxPadding || std::abs(width) <= std::ssize(text)) {
    return operands[0];
  }
  const String* padded = tab.heap.newString(std::abs(width));
  std::fill_n(padded->data, padded->length, ' ');
  text.copy(padded->data + (width < 0 ? padded->length - text.size() : 0), text.size());
  return Value::of(padded);
}

Value find(Tab&, Operands operands) {
  return Value::small(static_cast<std::int64_t>(search(operands[0].text(), operands[1].text())));
}

Value startsWith(Tab&, Operands operands) {
  const std::string_view start = operands[1].text();
  return Value::truth(isSameText(operands[0].text().substr(0, start.size()), start));
}

Value endsWith(Tab&, Operands operands) {
  const std::string_view text = operands[0].text();
  const std::string_view end = operands[1].text();
  return Value::truth(text.size() >= end.size() &&
                      isSameText(text.substr(text.size() - end.size()), end));
}

Value split(Tab& tab, Operands operands) {
  if (operands[1].text().empty()) return Value::of(tab.heap.newQuote({operands, 1}));
  std::vector<Value>& fields = tab.scratchValues;
  fields.clear();
  forEachField(operands[0].text(), operands[1].text(),
               [&](std::string_view field, bool) { fields.push_back(stringOf(tab, field)); });
  return Value::of(tab.heap.newQuote(fields));
}

Value join(Tab& tab, Operands operands) {
  const std::string_view separator = operands[1].text();
  std::string& text = tab.scratchText;
  text.clear();
  for (const Value& item : operands[0].quote()->items()) {
    if (&item != operands[0].quote()->data) text += separator;
    appendPlain(text, tab.names, tab.names.takeOut(item));
    checkAffordable(text.size());
  }
  return stringOf(tab, text);
}

Value replace(Tab& tab, Operands operands) {
  if (operands[1].text().empty()) fail("replace needs something to look for");
  std::string& text = tab.scratchText;
  text.clear();
  forEachField(operands[0].text(), operands[1].text(), [&](std::string_view field, bool isLast) {
    text += field;
    if (!isLast) text += operands[2].text();
    checkAffordable(text.size());
  });
  return stringOf(tab, text);
}

Value upper(Tab& tab, Operands operands) { return withCaseChanged(tab, operands[0].text(), 'a'); }
Value lower(Tab& tab, Operands operands) { return withCaseChanged(tab, operands[0].text(), 'A'); }

Value trim(Tab& tab, Operands operands) {
  const std::string_view text = operands[0].text();
  const std::size_t end = text.find_last_not_of(kBlanks) + 1;
  const std::size_t start = std::min(text.find_first_not_of(kBlanks), end);
  return partOf(tab, operands[0], start, end - start);
}

}  // namespace hotglass::omega::words
