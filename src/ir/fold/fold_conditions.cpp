// The rules for comparisons and their users. A boolean is 1 or 0, and a flag is -1 or 0.
#include "ir/arithmetic.h"
#include "ir/fold/folder.h"

namespace hotglass::ir {
namespace {

using enum Opcode;
using enum Condition;

bool isEquality(Condition condition) { return condition == Equal || condition == NotEqual; }

}  // namespace

Truth truthOf(const Function& function, Value tested) {
  Truth truth{tested, false};
  for (;; truth.value = function.input(truth.value, 0)) {
    const Inst& inst = function[truth.value];
    if (inst.op == Neg) continue;
    if (inst.op != Compare || !isEquality(inst.condition()) ||
        function.constantOf(function.input(truth.value, 1)) != 0) {
      return truth;
    }
    truth.isInverted ^= inst.condition() == Equal;
  }
}

Value Folder::oneIf(Value tested, bool isInverted) {
  return b_.compare(isInverted ? Equal : NotEqual, tested, 0);
}

Folder::Folded Folder::foldCompare() {
  const Condition condition = inst_.condition();
  if (const auto c = constantOf(y_)) return foldCompareWithConstant(*c);
  if (is(x_, Const)) return b_.compare(mirrored(condition), y_, x_);
  const Sum a = asSum(x_);
  const Sum b = asSum(y_);
  if (x_ == y_ || (a.rest == b.rest && isEquality(condition))) {
    return constant(holds(condition, a.constant, b.constant) ? 1 : 0);
  }
  return std::nullopt;
}

Folder::Folded Folder::foldCompareWithConstant(std::int64_t c) {
  const Condition condition = inst_.condition();

  // Of a value that is one of two constants, a comparison only asks which.
  const auto choose = [&](Value tested, std::int64_t ifTrue, std::int64_t ifFalse) {
    const bool first = holds(condition, ifTrue, c);
    return first == holds(condition, ifFalse, c) ? constant(first ? 1 : 0) : oneIf(tested, !first);
  };
  if (is(x_, Select) && is(right(x_), Const) && is(function_.input(x_, 2), Const)) {
    return choose(left(x_), function_[right(x_)].immediate,
                  function_[function_.input(x_, 2)].immediate);
  }
  if (isEquality(condition) && c != 0 && operandOf(x_, Add) == c)
    return b_.compare(condition, left(x_), 0);
  if (isFlag(x_)) return choose(left(x_), -1, 0);
  if (c != 0 || !isEquality(condition)) {
    if (isBoolean(x_)) return choose(x_, 1, 0);
    const bool asksIfZero = (c == 0 && condition >= Below) ||
                            (c == 1 && (condition == Below || condition == AboveEqual));
    return asksIfZero ? choose(x_, 1, 0) : Folded();
  }

  if (condition == NotEqual && isBoolean(x_)) return x_;
  const Inst inner = function_[x_];
  if (inner.op == Compare || (inner.op == FCompare && isEquality(inner.condition()))) {
    return b_.emit(inner.op, negated(inner.condition()), {left(x_), right(x_)});
  }
  if (operandOf(x_, Rem) || operandOf(x_, RemFloor))
    return foldDivisibility(function_[right(x_)].immediate);
  if (inner.op == Neg) return b_.compare(condition, left(x_), y_);
  if (inner.op == Sub || inner.op == Xor) return b_.compare(condition, left(x_), right(x_));
  return std::nullopt;
}

// x % d == 0  =>  x * inverse + most <=u 2 * most,  for an odd d
//
// Multiplying by the inverse of d modulo 2^64 maps its multiples, and only those, to their
// quotients, which are between -most and most.
Folder::Folded Folder::foldDivisibility(std::int64_t divisor) {
  const Condition condition = inst_.condition();
  if (divisor < 2) return std::nullopt;
  if (std::has_single_bit<std::uint64_t>(divisor)) {
    return b_.compare(condition, emit(And, left(x_), divisor - 1), y_);
  }
  if (divisor % 2 == 0) return std::nullopt;
  const auto inverse = inverseOf<std::uint64_t>(divisor);
  const std::int64_t most = INT64_MAX / divisor;
  const Value shifted = b_.add(emit(Mul, left(x_), inverse), most);
  return b_.compare(condition == Equal ? BelowEqual : Above, shifted, 2 * most);
}

Folder::Folded Folder::foldLogicOfFlags() {
  const auto c = constantOf(y_);
  if (inst_.op == Xor && c == 1 && isBoolean(x_)) return oneIf(x_, true);
  if (!isFlag(x_)) return std::nullopt;
  if (isFlag(y_)) return negate(b_.emit(inst_.op, {left(x_), left(y_)}));
  if (inst_.op == Xor && c == -1) return negate(oneIf(left(x_), true));
  if (inst_.op == And && isBoolean(y_)) return b_.bitAnd(left(x_), y_);
  return std::nullopt;
}

Folder::Folded Folder::foldSelect() {
  if (const auto c = constantOf(x_)) return *c != 0 ? y_ : z_;
  if (y_ == z_) return y_;
  const Truth truth = truthOf(function_, x_);
  if (truth.value != x_) {
    return truth.isInverted ? b_.select(truth.value, z_, y_) : b_.select(truth.value, y_, z_);
  }
  if (is(y_, Select) && left(y_) == x_) return b_.select(x_, right(y_), z_);
  if (inst_.type != Type::Int) return std::nullopt;

  // c ? a + 1 : a  =>  a + (c != 0), and the like.
  const bool areConstants = is(y_, Const) && is(z_, Const);
  const Sum a = areConstants
                    ? Sum{z_, wrappingSub(function_[y_].immediate, function_[z_].immediate)}
                    : asSum(y_);
  if (a.rest == z_ && a.constant == 1) return b_.add(z_, oneIf(x_, false));
  if (a.rest == z_ && a.constant == -1) {
    return constantOf(y_) == 0 ? oneIf(x_, true) : b_.sub(z_, oneIf(x_, false));
  }
  return std::nullopt;
}

Folder::Folded Folder::foldGuard() {
  if (constantOf(x_).value_or(0) != 0) return kInvalid<Value>;
  const Truth truth = truthOf(function_, x_);
  if (!truth.isInverted && truth.value != x_) return b_.emit(inst_, {truth.value, y_});

  // Apart, each half can prove a later guard needless, or be proved so itself.
  if (is(x_, And) && (is(left(x_), Compare) || is(right(x_), Compare)) && isBoolean(left(x_)) &&
      isBoolean(right(x_))) {
    b_.append(inst_, {left(x_), y_});
    return b_.append(inst_, {right(x_), y_});
  }
  return std::nullopt;
}

}  // namespace hotglass::ir
