// The rules for integer arithmetic, logic and shifts.
#include "ir/arithmetic.h"
#include "ir/fold/folder.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

constexpr int kCountMask = 63;

bool isPowerOfTwo(std::uint64_t value) { return std::has_single_bit(value); }
int logarithm(std::uint64_t power) { return std::countr_zero(power); }

}  // namespace

std::uint64_t possibleBits(const Function& function, Value value, int depth) {
  const Inst& inst = function[value];
  const auto input = [&](int index) {
    const Value operand = function.input(value, index);
    return depth > 0 || function.isConstant(operand) ? possibleBits(function, operand, depth - 1)
                                                     : UINT64_MAX;
  };
  switch (inst.op) {
    case Const: return inst.immediate;
    case Compare:
    case FCompare: return 1;
    case PopCount: return 127;
    case And: return input(0) & input(1);
    case Or:
    case Xor: return input(0) | input(1);
    case Select: return input(1) | input(2);
    case Load:
    case Extend: return isSigned(inst.width()) ? UINT64_MAX : maskOf(inst.width());
    case VByteSigns: return UINT64_MAX >> (64 - sizeOf(function[function.input(value, 0)].type));
    case Shl:
    case Shr:
    case ShrU:
      if (!function.isConstant(function.input(value, 1))) return UINT64_MAX;
      return compute(inst, input(0), input(1)).value_or(-1);
    default: return UINT64_MAX;
  }
}

Folder::Folded Folder::foldAdd() {
  if (const auto c = constantOf(y_)) {
    if (*c == 0) return x_;
    // Neighbours in an array go on sharing its large address.
    const auto inner = operandOf(x_, Add);
    if (inner && isOffset(*inner) == isOffset(*c)) {
      return emit(Add, left(x_), wrappingAdd(*inner, *c));
    }
    if (is(x_, Sub) && is(left(x_), Const)) return b_.sub(b_.add(left(x_), y_), right(x_));
    return std::nullopt;
  }
  if (is(y_, Neg)) return b_.sub(x_, left(y_));
  if (is(x_, Neg)) return b_.sub(y_, left(x_));
  if (is(x_, Sub) && right(x_) == y_) return left(x_);
  if (is(y_, Sub) && right(y_) == x_) return left(y_);
  return std::nullopt;
}

Folder::Folded Folder::foldSub() {
  if (const auto c = constantOf(y_)) return emit(Add, x_, wrappingSub(0, *c));
  if (constantOf(x_) == 0) return negate(y_);
  if (is(y_, Neg)) return b_.add(x_, left(y_));
  const Sum a = asSum(x_);
  const Sum b = asSum(y_);
  if (a.rest == b.rest) return constant(wrappingSub(a.constant, b.constant));
  if (is(x_, Const) && b.rest != y_) return b_.sub(b_.sub(x_, right(y_)), b.rest);
  if (is(x_, Add) && (left(x_) == y_ || right(x_) == y_)) {
    return left(x_) == y_ ? right(x_) : left(x_);
  }
  if (is(y_, Sub) && left(y_) == x_) return right(y_);
  return std::nullopt;
}

Folder::Folded Folder::foldNeg() {
  if (is(x_, Neg)) return left(x_);
  if (is(x_, Sub)) return b_.sub(right(x_), left(x_));
  return std::nullopt;
}

Folder::Folded Folder::foldMul() {
  const auto c = constantOf(y_);
  if (!c) return std::nullopt;
  if (*c == 0) return y_;
  if (*c == -1) return negate(x_);
  if (operandOf(x_, Mul) || operandOf(x_, Shl)) {
    return b_.mul(left(x_), b_.emit(function_[x_].op, {y_, right(x_)}));
  }
  if (isPowerOfTwo(*c)) return emit(Shl, x_, logarithm(*c));
  return std::nullopt;
}

// Only what becomes one instruction. The optimizer expands the rest when it knows more.
Folder::Folded Folder::foldDivision() {
  if (inst_.op == DivWideU) return constantOf(y_) == 0 ? b_.emit(DivU, {x_, z_}) : Folded();
  const auto c = constantOf(y_);
  if (!c) return std::nullopt;
  const bool isRemainder = inst_.op == Rem || inst_.op == RemU || inst_.op == RemFloor;
  const bool isUnsigned = inst_.op == DivU || inst_.op == RemU;
  if (*c == 1 || (*c == -1 && !isUnsigned)) return isRemainder ? constant(0) : b_.mul(x_, y_);
  if (!isPowerOfTwo(*c) || !(isUnsigned || (has(inst_.op, Expanded) && *c > 0))) {
    return std::nullopt;
  }
  if (isRemainder) return emit(And, x_, wrappingSub(*c, 1));
  return emit(isUnsigned ? ShrU : Shr, x_, logarithm(*c));
}

Folder::Folded Folder::foldChecked() {
  if (inst_.op == SubChecked && x_ == y_) return constant(0);
  const auto c = constantOf(y_);
  if (!c) return std::nullopt;
  if (*c == (inst_.op == MulChecked ? 1 : 0)) return x_;
  if (*c == 0) return y_;
  Inst sum = inst_;
  sum.op = AddChecked;
  if (inst_.op == SubChecked && *c != INT64_MIN) return b_.emit(sum, {x_, constant(-*c), z_});
  if (inst_.op == MulChecked && *c == 2) return b_.emit(sum, {x_, x_, z_});
  return std::nullopt;
}

Folder::Folded Folder::foldLogic() {
  const Opcode op = inst_.op;
  if (x_ == y_) return op == Xor ? constant(0) : x_;
  if (const Folded folded = foldLogicOfFlags()) return folded;
  if (const Folded folded = op == Or ? foldRotation() : std::nullopt) return folded;
  const auto c = constantOf(y_);
  if (!c) return std::nullopt;
  if (operandOf(x_, op)) return b_.emit(op, {left(x_), b_.emit(op, {right(x_), y_})});
  if (op == And) return foldMask(*c);
  if (*c == 0) return x_;
  if (op == Or && (possibleBits(function_, x_) & ~*c) == 0) return y_;
  return std::nullopt;
}

// (a >>> n) | (a << -n)  =>  a rotated by n. Counts are taken modulo 64, so this holds for 0 too.
Folder::Folded Folder::foldRotation() {
  const auto [down, up] = is(x_, ShrU) ? std::pair(x_, y_) : std::pair(y_, x_);
  if (!is(down, ShrU) || !is(up, Shl) || left(down) != left(up)) return std::nullopt;
  const auto isNegationOf = [&](Value negative, Value count) {
    if (is(negative, Const) && is(count, Const))
      return (wrappingAdd(*constantOf(negative), *constantOf(count)) & kCountMask) == 0;
    if (is(negative, Neg)) return left(negative) == count;
    return is(negative, Sub) && constantOf(left(negative)) == 64 && right(negative) == count;
  };
  if (!isNegationOf(right(up), right(down)) && !isNegationOf(right(down), right(up)))
    return std::nullopt;
  return b_.emit(Rotate, {left(down), right(down)});
}

Folder::Folded Folder::foldMask(std::uint64_t mask) {
  const std::uint64_t possible = possibleBits(function_, x_);
  if ((possible & mask) == 0) return constant(0);
  if ((possible & ~mask) == 0) return x_;
  if (is(x_, Extend) && mask <= maskOf(function_[x_].width())) return b_.bitAnd(left(x_), y_);

  // ((a & 255) + c) & 255  =>  (a + c) & 255, since carries only go up.
  if (isPowerOfTwo(mask + 1) && operandOf(x_, Add) &&
      (operandOf(left(x_), And).value_or(0) & mask) == mask) {
    return b_.bitAnd(b_.add(left(left(x_)), right(x_)), y_);
  }
  return std::nullopt;
}

Folder::Folded Folder::foldShift() {
  const Opcode op = inst_.op;
  if (constantOf(x_) == 0) return x_;
  if ((operandOf(y_, And).value_or(0) & kCountMask) == kCountMask) {
    return b_.emit(op, {x_, left(y_)});
  }
  const auto count = constantOf(y_);
  if (!count) return std::nullopt;
  if (*count == 0) return x_;
  if (*count != (*count & kCountMask)) return emit(op, x_, *count & kCountMask);
  if (const auto inner = operandOf(x_, op)) {
    const std::int64_t total = (*inner & kCountMask) + *count;
    if (total > kCountMask && op != Shr) return constant(0);
    return emit(op, left(x_), std::min<std::int64_t>(total, kCountMask));
  }
  if (op == Shl && operandOf(x_, Mul)) return b_.mul(left(x_), b_.emit(Shl, {right(x_), y_}));
  if (op == ShrU && operandOf(x_, Shl) == count) return emit(And, left(x_), UINT64_MAX >> *count);
  if (op == Shr && isFlag(x_)) return x_;
  if (op != Shl && possibleBits(function_, x_) >> *count == 0) return constant(0);
  return std::nullopt;
}

Folder::Folded Folder::foldExtend() {
  const Width width = inst_.width();
  const std::uint64_t mask = maskOf(width);
  if (width == Width::Whole || !isSigned(width)) return emit(And, x_, mask);
  if (possibleBits(function_, x_) <= mask / 2) return x_;
  if (is(x_, Load) || is(x_, Extend)) {
    const Width inner = function_[x_].width();
    if (isSigned(inner) && sizeOf(inner) <= sizeOf(width)) return x_;
  }
  if ((operandOf(x_, And).value_or(0) & mask) == mask) return b_.emit(inst_, {left(x_)});
  return std::nullopt;
}

}  // namespace hotglass::ir
