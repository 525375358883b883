#include "opt/analysis/range.h"

#include <bit>

#include "ir/arithmetic.h"

namespace hotglass::opt {
namespace {

using namespace ir;
using enum Opcode;

constexpr Range kShiftCounts{0, 63};

// An interval of true results, which may not fit.
struct Wide {
  __int128_t low;
  __int128_t high;

  bool fits() const { return low >= INT64_MIN && high <= INT64_MAX; }
  Range truncated() const {
    return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
  }
  Range wrapped() const {
    const bool isWhole = high - low <= UINT64_MAX && !truncated().isEmpty();
    return isWhole ? truncated() : Range{};
  }
  Range clamped() const {
    return Wide{std::clamp<__int128_t>(low, INT64_MIN, INT64_MAX),
                std::clamp<__int128_t>(high, INT64_MIN, INT64_MAX)}
        .truncated();
  }
};

Wide wide(Opcode op, Range a, Range b) {
  const __int128_t low = a.low;
  const __int128_t high = a.high;
  if (op == Add || op == AddChecked) return {low + b.low, high + b.high};
  if (op == Sub || op == SubChecked) return {low - b.high, high - b.low};
  const auto [least, most] = std::minmax({low * b.low, low * b.high, high * b.low, high * b.high});
  return {least, most};
}

// The smallest range of the form [0, 2^k) or [-2^k, 2^k) around both, which logic cannot leave.
Range bitsAround(Range a, Range b) {
  const Range both = a | b;
  const std::uint64_t magnitude = std::max(both.high, ~both.low);
  const std::int64_t mask = (std::uint64_t{1} << std::bit_width(magnitude)) - 1;
  return {both.isNonNegative() ? 0 : ~mask, mask};
}

Range rangeOfAnd(Range a, Range b) {
  if (!a.isNonNegative() && !b.isNonNegative()) return bitsAround(a, b);
  return {0,
          std::min(a.isNonNegative() ? a.high : INT64_MAX, b.isNonNegative() ? b.high : INT64_MAX)};
}

Range rangeOfRightShift(Opcode op, Range a, Range count) {
  if (!kShiftCounts.contains(count)) count = kShiftCounts;
  if (op == Shr || a.isNonNegative()) {
    return {a.low >> (a.low < 0 ? count.low : count.high),
            a.high >> (a.high < 0 ? count.high : count.low)};
  }
  return count.low == 0 ? Range{} : Range{0, static_cast<std::int64_t>(UINT64_MAX >> count.low)};
}

Range rangeOfDivision(const Inst& inst, Range a, Range b) {
  if (b.low == 0 && b.high > 0) b.low = 1;
  if (b.low <= 0) return {};
  const Range remainders{0, a.isNonNegative() ? std::min(a.high, b.high - 1) : b.high - 1};
  switch (inst.op) {
    case Rem: return {a.isNonNegative() ? 0 : 1 - b.high, remainders.high};
    case RemU:
    case RemFloor: return remainders;
    case DivU:
      if (a.isNonNegative()) break;
      return b.low == 1 ? Range{} : Range{0, static_cast<std::int64_t>(UINT64_MAX / b.low)};
    default: break;
  }
  return {compute(inst, a.low, a.low < 0 ? b.low : b.high).value_or(INT64_MIN),
          compute(inst, a.high, a.high < 0 ? b.high : b.low).value_or(INT64_MAX)};
}

}  // namespace

Range rangeOf(Width width) {
  const std::uint64_t mask = maskOf(width);
  const std::int64_t half = mask / 2;
  return isSigned(width) ? Range{~half, half} : Range{0, static_cast<std::int64_t>(mask)};
}

Range rangeOf(const Inst& inst, Range a, Range b) {
  switch (inst.op) {
    case Add:
    case Sub:
    case Mul: return wide(inst.op, a, b).wrapped();
    case AddChecked:
    case SubChecked:
    case MulChecked: return wide(inst.op, a, b).clamped();
    case Neg: return wide(Sub, {0, 0}, a).wrapped();
    case And: return rangeOfAnd(a, b);
    case Or:
    case Xor: return bitsAround(a, b);
    case Shl:
      if (b.low < 0 || b.high >= kShiftCounts.high) return {};
      return wide(Mul, a, {std::int64_t{1} << b.low, std::int64_t{1} << b.high}).wrapped();
    case Shr:
    case ShrU: return rangeOfRightShift(inst.op, a, b);
    case Extend: return rangeOf(inst.width()).contains(a) ? a : rangeOf(inst.width());
    case Load: return rangeOf(inst.width());
    case LowestBit:
    case HighestBit: return a.contains(0) ? Range{} : kShiftCounts;
    case PopCount: return {0, 64};
    case Compare:
    case FCompare: return {0, 1};
    case Select: return a | b;
    case Div:
    case Rem:
    case DivU:
    case RemU:
    case DivFloor:
    case RemFloor: return rangeOfDivision(inst, a, b);
    default: return {};
  }
}

std::optional<Range> exactRangeOf(Opcode op, Range a, Range b) {
  const Wide result = wide(op, a, b);
  return result.fits() ? std::optional(result.truncated()) : std::nullopt;
}

Range narrowed(Range a, Condition condition, Range b) {
  using enum Condition;
  switch (condition) {
    case Equal: return a & b;
    case NotEqual:
      if (!b.isSingle()) return a;
      if (a == b) return Range::empty();
      return {a.low + (a.low == b.low ? 1 : 0), a.high - (a.high == b.low ? 1 : 0)};
    case Less: return b.high == INT64_MIN ? Range::empty() : a & Range{INT64_MIN, b.high - 1};
    case LessEqual: return a & Range{INT64_MIN, b.high};
    case Greater: return b.low == INT64_MAX ? Range::empty() : a & Range{b.low + 1, INT64_MAX};
    case GreaterEqual: return a & Range{b.low, INT64_MAX};
    case Below: return b.isNonNegative() ? a & Range{0, b.high - 1} : a;
    case BelowEqual: return b.isNonNegative() ? a & Range{0, b.high} : a;
    default:
      if (!a.isNonNegative() || !b.isNonNegative()) return a;
      return narrowed(a, condition == Above ? Greater : GreaterEqual, b);
  }
}

}  // namespace hotglass::opt
