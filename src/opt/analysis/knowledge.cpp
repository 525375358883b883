#include "opt/analysis/knowledge.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxFactsSearched = 12;

// The five ways that two integers can compare, signed and then unsigned.
enum Order : std::uint8_t {
  Same = 1 << 0,
  LessBelow = 1 << 1,
  LessAbove = 1 << 2,
  GreaterBelow = 1 << 3,
  GreaterAbove = 1 << 4,
  AnyOrder = (1 << 5) - 1,
};

// Conditions come in pairs, of which the second is the negation of the first.
std::uint8_t ordersOf(Condition condition) {
  constexpr std::uint8_t kOrders[] = {Same, LessBelow | LessAbove, GreaterBelow | GreaterAbove,
                                      LessBelow | GreaterBelow, LessAbove | GreaterAbove};
  const int index = static_cast<int>(condition);
  return kOrders[index / 2] ^ (index % 2 == 0 ? 0 : AnyOrder);
}

std::uint8_t mirror(std::uint8_t orders) {
  const auto swap = [&](Order from, Order to) { return (orders & from) != 0 ? to : 0; };
  return (orders & Same) | swap(LessBelow, GreaterAbove) | swap(GreaterAbove, LessBelow) |
         swap(LessAbove, GreaterBelow) | swap(GreaterBelow, LessAbove);
}

std::uint8_t ordersOf(Range a, Range b) {
  std::uint8_t orders = (a & b).isEmpty() ? 0 : Same;
  if (a.low < 0 && b.high >= 0) orders |= LessAbove;
  if (a.high >= 0 && b.low < 0) orders |= GreaterBelow;
  for (const Range sign : {Range{INT64_MIN, -1}, Range{0, INT64_MAX}}) {
    const Range x = a & sign;
    const Range y = b & sign;
    if (x.isEmpty() || y.isEmpty()) continue;
    if (x.low < y.high) orders |= LessBelow;
    if (x.high > y.low) orders |= GreaterAbove;
  }
  return orders;
}

}  // namespace

Knowledge::Knowledge(Function& function)
    : function_(function),
      zero_(function.floating(Const, Type::Int)),
      cells_(function.valueCount()) {}

Knowledge::Cell& Knowledge::change(Value value) {
  undo_.emplace_back(value, cells_[value]);
  return cells_[value];
}

void Knowledge::backtrack(std::size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back()) cells_[undo_.back().first] = undo_.back().second;
}

// An empty range means that the code cannot be reached, where anything may be believed.
void Knowledge::restrict(Value value, Range range, int depth) {
  const Range known = rangeOf(value);
  if (range.contains(known) || (range & known).isEmpty()) return;
  range = change(value).range = range & known;

  const Opcode op = function_[value].op;
  if (depth == 0 || (op != Add && op != AddChecked)) return;
  const Range before = opt::rangeOf({Sub}, range, rangeOf(function_.input(value, 1)));
  restrict(function_.input(value, 0), before, depth - 1);
}

void Knowledge::assume(Value tested, bool isTrue, int depth) {
  const Inst& inst = function_[tested];
  assume(tested, isTrue ? Condition::NotEqual : Condition::Equal, zero_);
  if (depth == 0 || (inst.op != Compare && inst.op != (isTrue ? And : Or))) return;
  const Value a = function_.input(tested, 0);
  const Value b = function_.input(tested, 1);
  if (inst.op == Compare)
    return assume(a, isTrue ? inst.condition() : negated(inst.condition()), b);
  assume(a, isTrue, depth - 1);
  assume(b, isTrue, depth - 1);
}

void Knowledge::assume(Value a, Condition condition, Value b) {
  restrict(a, narrowed(rangeOf(a), condition, rangeOf(b)));
  restrict(b, narrowed(rangeOf(b), mirrored(condition), rangeOf(a)));
  const Orders orders = ordersOf(condition);
  if (function_.isConstant(a) || (ordersOf(rangeOf(a), rangeOf(b)) & ~orders) == 0) return;
  const FactId fact = facts_.add({b, orders, cells_[a].latest});
  change(a).latest = fact;
}

Knowledge::Orders Knowledge::ordersByFacts(Value a, Value b, bool isMirrored) const {
  Orders orders = AnyOrder;
  FactId id = function_.isConstant(a) ? kInvalid<FactId> : cells_[a].latest;
  for (int i = 0; i < kMaxFactsSearched && id != kInvalid<FactId>; ++i, id = facts_[id].earlier) {
    if (facts_[id].other == b) orders &= facts_[id].orders;
  }
  return isMirrored ? mirror(orders) : orders;
}

std::optional<bool> Knowledge::decide(Value a, Condition condition, Value b) const {
  const Orders possible =
      ordersOf(rangeOf(a), rangeOf(b)) & ordersByFacts(a, b, false) & ordersByFacts(b, a, true);
  if ((possible & ~ordersOf(condition)) == 0) return true;
  if ((possible & ordersOf(condition)) == 0) return false;
  return std::nullopt;
}

}  // namespace hotglass::opt
