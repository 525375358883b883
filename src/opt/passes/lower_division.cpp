// Division: turns division by a constant into multiplication, expands the floored forms, and gives
// divisibility tests a floating-point fast path.
//
// Assumes folded code. Guarantees that no Expanded opcode is left. Linear. Follows Granlund and
// Montgomery, "Division by Invariant Integers using Multiplication".
#include <map>
#include <ranges>

#include "ir/arithmetic.h"
#include "ir/float_environment.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

// floor(x * factor / 2^shift) is floor(x / divisor) for each x up to some bound.
struct Reciprocal {
  __uint128_t factor;
  int shift;
};

// Rounding 2^shift / divisor up adds an error to it, which must not add up to a whole step. The
// divisor is below 2^63, so some shift below 128 does.
Reciprocal reciprocalOf(std::uint64_t divisor, std::uint64_t bound, int leastShift) {
  for (int shift = leastShift;; ++shift) {
    const __uint128_t power = __uint128_t{1} << shift;
    const __uint128_t factor = (power + divisor - 1) / divisor;
    if ((factor * divisor - power) * bound < power) return {factor, shift};
  }
}

class Divider {
 public:
  Divider(Editor& editor, Value value)
      : editor_(editor),
        b_(editor.builder()),
        value_(value),
        op_(editor.function()[value].op),
        x_(editor.function().input(value, 0)),
        y_(editor.function().input(value, 1)) {}

  Value expand() {
    const std::int64_t divisor = editor_.function().constantOf(y_).value_or(0);
    const bool isUnsigned = op_ == DivU || op_ == RemU;
    if (divisor == 0 || divisor == INT64_MIN || (divisor < 0 && op_ != Div && op_ != Rem)) {
      return has(op_, Expanded) ? expandFloored() : value_;
    }
    const Range range = dividendRange();
    Value quotient = kInvalid<Value>;
    if (isUnsigned || range.isNonNegative()) {
      quotient =
          divideUnsigned(x_, std::abs(divisor), range.isNonNegative() ? range.high : UINT64_MAX);
    } else {
      quotient =
          has(op_, Expanded) ? divideFloored(divisor, range) : divideSigned(std::abs(divisor));
    }
    if (op_ == Div || op_ == DivU || op_ == DivFloor) {
      return divisor < 0 ? b_.emit(Neg, {quotient}) : quotient;
    }
    return b_.sub(x_, apply(Mul, quotient, std::abs(divisor)));
  }

 private:
  Range dividendRange() const {
    const Range estimate = estimateRange(editor_, x_);
    const bool isKnown = indexOf(value_) < editor_.dividendRanges.size();
    const Range range = isKnown ? estimate & editor_.dividendRanges[value_] : estimate;
    return range.isEmpty() ? estimate : range;
  }

  Value apply(Opcode op, Value a, std::int64_t constant) {
    return b_.emit(op, {a, b_.constant(constant)});
  }

  Value divideUnsigned(Value x, std::uint64_t divisor, std::uint64_t bound) {
    if (std::has_single_bit(divisor)) return apply(ShrU, x, std::countr_zero(divisor));
    if (bound <= UINT32_MAX) {
      const Reciprocal small = reciprocalOf(divisor, bound, std::bit_width(divisor));
      if (small.shift < 64 && small.factor * bound <= UINT64_MAX) {
        return apply(ShrU, apply(Mul, x, small.factor), small.shift);
      }
    }
    const Reciprocal reciprocal = reciprocalOf(divisor, bound, 64);
    const Value high = apply(MulHighU, x, reciprocal.factor);
    if (reciprocal.factor <= UINT64_MAX) return apply(ShrU, high, reciprocal.shift - 64);

    // The factor has 65 bits, so x is still to be added, in halves that cannot overflow.
    const Value half = b_.add(apply(ShrU, b_.sub(x, high), 1), high);
    return apply(ShrU, half, reciprocal.shift - 65);
  }

  // A shift rounds down, but Div rounds toward zero: a negative dividend needs a correction.
  Value divideSigned(std::uint64_t divisor) {
    if (divisor == 1) return x_;
    const Value sign = apply(Shr, x_, 63);
    if (std::has_single_bit(divisor)) {
      const int k = std::countr_zero(divisor);
      return apply(Shr, b_.add(x_, apply(ShrU, sign, 64 - k)), k);
    }
    const Reciprocal reciprocal = reciprocalOf(divisor, INT64_MAX, 64);
    Value high = apply(MulHigh, x_, reciprocal.factor);
    if (reciprocal.factor > INT64_MAX) high = b_.add(high, x_);
    return b_.sub(apply(Shr, high, reciprocal.shift - 64), sign);
  }

  // For a negative x, floor(x / d) is ~(~x / d), and ~x is not negative.
  Value divideFloored(std::uint64_t divisor, Range range) {
    const Value sign = apply(Shr, x_, 63);
    const std::uint64_t bound = std::max(range.high, ~range.low);
    return b_.bitXor(divideUnsigned(b_.bitXor(x_, sign), divisor, bound), sign);
  }

  // The quotient is one too high if there is a remainder whose sign is not the divisor's.
  Value expandFloored() {
    const Value quotient = b_.emit(Div, {x_, y_});
    const Value remainder = b_.sub(x_, b_.mul(quotient, y_));
    const bool isPositive = estimateRange(editor_, y_).isNonNegative();
    const Value borrow =
        isPositive ? apply(Shr, remainder, 63)
                   : b_.select(remainder, apply(Shr, b_.bitXor(remainder, y_), 63), b_.constant(0));
    return op_ == DivFloor ? b_.add(quotient, borrow) : b_.add(remainder, b_.bitAnd(borrow, y_));
  }

  Editor& editor_;
  Builder& b_;
  Value value_;
  Opcode op_;
  Value x_;
  Value y_;
};

bool isRemainder(const Inst& inst) { return inst.op == Rem || inst.op == RemU; }

// x % y  =>  x - trunc(float(x) / float(y)) * y,  if 0 <= x < 2^52 and 0 < y <= 2^52
//
// In that range both conversions are exact, and rounding never carries the quotient up to the next
// integer. Splits `block` at `remainder`, and returns the parameter that merges the two paths.
Value addFloatPath(Editor& editor, BlockId block, Value remainder) {
  constexpr std::int64_t kExactLimit = std::int64_t{1} << 52;
  Function& function = editor.function();
  Builder& b = editor.builder();
  const BlockId merge = b.createBlock();
  std::vector<Value>& insts = function[block].insts;
  const auto position = std::ranges::find(insts, remainder);
  function[merge].insts.assign(position + 1, insts.end());
  function[merge].successors = function[block].successors;
  insts.erase(position, insts.end());

  const Value x = function.input(remainder, 0);
  const Value y = function.input(remainder, 1);
  b.switchToBlock(block);
  b.setOrigin(function[remainder].origin);
  const BranchTargets isExact =
      b.branch(b.compare(Condition::Below, b.bitOr(x, b.add(y, -1)), kExactLimit),
               BranchProbability::Always);
  b.switchToBlock(isExact.ifTrue);
  const Value dividend = b.emit(IntToFloat, {x});
  const Value quotient = b.emit(FDiv, {dividend, b.emit(IntToFloat, {y})});
  b.jump(merge, {b.sub(x, b.mul(b.emit(FloatToInt, {quotient}), y))});
  b.switchToBlock(isExact.ifFalse);
  b.jump(merge, {b.emit(function[remainder].op, {x, y})});
  editor.note(EdgesChanged);
  return b.appendBlockParam(merge);
}

// The float divider has a higher throughput than the integer one, but the sequence has a longer
// latency. So it is used only in a function with loops, for a remainder that is only tested for 0.
void lowerDivisibilityTests(Editor& editor) {
  Function& function = editor.function();
  std::map<Value, std::vector<Value>> users;
  std::vector<std::pair<BlockId, Value>> remainders;
  editor.applyReplacements();
  for (const BlockId block : editor.blocks()) {
    for (const Value value : function[block].insts) {
      for (const Value input : function.inputs(value)) {
        if (isRemainder(function[input])) users[input].push_back(value);
      }
      if (isRemainder(function[value]) && function[value].type == Type::Int &&
          !function.isConstant(function.input(value, 1))) {
        remainders.emplace_back(block, value);
      }
    }
  }
  const auto isTest = [&](Value user) {
    const Opcode op = function[user].op;
    return op == Branch || op == FrameState ||
           (op == Compare && function.constantOf(function.input(user, 1)) == 0);
  };
  // In reverse order, a split moves no remainder that is yet to be visited.
  for (const auto& [block, remainder] : remainders | std::views::reverse) {
    if (!std::ranges::all_of(users[remainder], isTest)) continue;
    const Value result = addFloatPath(editor, block, remainder);
    for (const Value user : users[remainder]) {
      std::ranges::replace(function.inputs(user), remainder, result);
    }
  }
}

}  // namespace

void lowerDivisions(Editor& editor) {
  const Function& function = editor.function();
  const auto isDivision = [&](Value value) {
    return has(function[value].op, Partial) && function[value].op != DivWideU;
  };
  bool hasRemainder = false;
  for (const BlockId block : editor.blocks()) {
    if (std::ranges::none_of(function[block].insts, isDivision)) continue;
    editor.rewrite(block, [&](Value value) {
      const Value result = isDivision(value) ? Divider(editor, value).expand() : value;
      hasRemainder = hasRemainder || isRemainder(function[result]);
      return result;
    });
  }
  // In another environment, the float division could trap or round up.
  if (hasRemainder && hasDefaultFloatEnvironment(function) && editor.hasLoops()) {
    lowerDivisibilityTests(editor);
  }
}

}  // namespace hotglass::opt
