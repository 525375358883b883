// The words for the stack as a whole, for lists, and for whatever has a length.
#include <algorithm>

#include "lang/omega/heap/integers.h"
#include "lang/omega/tabs/tab.h"

namespace hotglass::omega::words {
namespace {

std::span<const Value> itemsOfNonEmpty(Value list) {
  if (list.quote()->length == 0) fail("that list is empty");
  return list.quote()->items();
}

std::int64_t positionIn(const Names& names, const Quote& list, Value sought) {
  const std::span<const Value> items = list.items();
  const bool isText = sought.tag == Tag::String || sought.tag == Tag::Symbol;
  const std::string_view text = isText ? sought.text() : "";
  const auto isEqual = [&](const Value& item) {
    if (item.tag == sought.tag) return isSameText(item.text(), text);
    return isName(item.tag) && areEqual(names.takeOut(item), sought);
  };
  const auto isIdentical = [&](const Value& item) {
    return item.bits == sought.bits && item.tag == sought.tag;  // Tags seldom differ.
  };
  const auto found = isText ? std::ranges::find_if(items, isEqual)
                            : std::find_if(items.begin(), items.end(), isIdentical);
  return found == items.end() ? -1 : found - items.begin();
}

// Sorts by each byte in which the numbers differ, lowest first.
void radixSort(std::vector<std::uint64_t>& keys, std::uint64_t largest) {
  constexpr int kDigitBits = 8;
  constexpr std::size_t kDigits = 1 << kDigitBits;
  std::vector<std::uint64_t> sorted(keys.size());
  for (int shift = 0; shift < static_cast<int>(std::bit_width(largest)); shift += kDigitBits) {
    std::array<std::size_t, kDigits> starts{};
    for (const std::uint64_t key : keys) ++starts[(key >> shift) % kDigits];
    std::size_t total = 0;
    for (std::size_t& start : starts) total += std::exchange(start, total);
    for (const std::uint64_t key : keys) sorted[starts[(key >> shift) % kDigits]++] = key;
    keys.swap(sorted);
  }
}

void sortSmalls(std::span<Value> items) {
  constexpr std::size_t kFewItems = 48;
  if (items.size() <= kFewItems) return (void)std::ranges::sort(items, {}, &Value::bits);

  const auto [least, greatest] = std::ranges::minmax(items, {}, &Value::bits);
  const auto base = static_cast<std::uint64_t>(least.bits);
  std::vector<std::uint64_t> keys(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) keys[i] = items[i].bits - base;
  radixSort(keys, greatest.bits - base);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].bits = keys[i] + base;
}

}  // namespace

Value pick(Tab& tab, Operands operands) {
  const std::int64_t below = operands[0].bits;
  if (below < 0) fail("pick needs 0 or more");
  if (below >= tab.stack.depth()) failUnderflow("pick");
  tab.stack.push(tab.stack.top[-1 - below]);
  return kNothing;
}

Value depth(Tab& tab, Operands) {
  tab.stack.push(Value::small(tab.stack.depth()));
  return kNothing;
}

Value empty(Tab& tab, Operands) {
  tab.stack.assign({});
  return kNothing;
}

Value range(Tab& tab, Operands operands) {
  const std::int64_t first = operands[0].bits;
  const std::int64_t end = operands[1].bits;
  if (end < first || static_cast<std::uint64_t>(end) - first > kMaxRange) {
    fail("that range is too big");
  }
  return Value::of(tab.heap.newRange(first, end));
}

Value list(Tab& tab, Operands operands) {
  const std::int64_t count = operands[0].bits;
  if (count < 0) return kNothing;
  tab.stack.require(count, "list");
  tab.packStack(tab.stack.top - count);
  return kNothing;
}

Value spread(Tab& tab, Operands operands) {
  tab.stack.reserve(lengthOf(operands[0]));
  for (const Value item : operands[0].quote()->items()) *tab.stack.top++ = tab.names.takeOut(item);
  return kNothing;
}

Value append(Tab& tab, Operands operands) {
  return Value::of(tab.heap.append(*operands[0].quote(), operands[1]));
}

Value first(Tab& tab, Operands operands) {
  return tab.names.takeOut(itemsOfNonEmpty(operands[0]).front());
}

Value last(Tab& tab, Operands operands) {
  return tab.names.takeOut(itemsOfNonEmpty(operands[0]).back());
}

Value rest(Tab& tab, Operands operands) {
  Quote& list = *operands[0].quote();
  const std::size_t dropped = std::min<std::size_t>(list.length, 1);
  return Value::of(tab.heap.slice(list, dropped, list.length - dropped));
}

Value index(Tab& tab, Operands operands) {
  return Value::small(positionIn(tab.names, *operands[0].quote(), operands[1]));
}

Value has(Tab& tab, Operands operands) { return Value::truth(index(tab, operands).bits >= 0); }

Value sort(Tab& tab, Operands operands) {
  const Quote* list = tab.heap.newQuote(operands[0].quote()->items());
  const std::span<Value> items = list->items();
  const auto allAre = [&](Tag tag) {
    return std::ranges::count(items, tag, &Value::tag) == std::ssize(items);
  };
  if (allAre(Tag::Small)) {
    sortSmalls(items);
  } else if (allAre(Tag::String)) {
    std::ranges::sort(items, {}, &Value::text);
  } else if (std::ranges::all_of(items, isInteger, &Value::tag)) {
    std::ranges::sort(items, [](Value a, Value b) { return compareIntegers(a, b) < 0; });
  } else {
    fail("sort needs a list of numbers or a list of strings");
  }
  return Value::of(list);
}

Value length(Tab&, Operands operands) {
  const Tag tag = operands[0].tag;
  if (tag != Tag::String && tag != Tag::Quote) fail("len needs a string or a list");
  return Value::small(lengthOf(operands[0]));
}

Value at(Tab& tab, Operands operands) {
  const Value whole = operands[0];
  const std::int64_t position = operands[1].bits;
  const bool hasItems = whole.tag == Tag::String || whole.tag == Tag::Quote;
  if (!hasItems || position < 0 || position >= lengthOf(whole)) {
    fail("that position is outside the list");
  }
  return whole.tag == Tag::Quote ? tab.names.takeOut(whole.quote()->data[position])
                                 : Value::small(static_cast<std::uint8_t>(whole.text()[position]));
}

Value concatenate(Tab& tab, Operands operands) {
  const Value head = operands[0];
  const Value tail = operands[1];
  if (head.tag == Tag::String && tail.tag == Tag::String) {
    return Value::of(tab.heap.concatenate(*head.string(), *tail.string()));
  }
  if (head.tag != Tag::Quote || tail.tag != Tag::Quote) fail("cat needs two strings or two lists");
  return Value::of(tab.heap.concatenate(*head.quote(), *tail.quote()));
}

Value reverse(Tab& tab, Operands operands) {
  const Value whole = operands[0];
  if (whole.tag == Tag::String) {
    const String* reversed = tab.heap.newString(whole.text().size());
    std::ranges::reverse_copy(whole.text(), reversed->data);
    return Value::of(reversed);
  }
  if (whole.tag != Tag::Quote) fail("reverse needs a list or a string");
  const Quote* reversed = tab.heap.newQuote(whole.quote()->length);
  std::ranges::reverse_copy(whole.quote()->items(), reversed->data);
  return Value::of(reversed);
}

}  // namespace hotglass::omega::words
