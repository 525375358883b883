// Chooses the rules for an instruction, and holds those for constants, floats and accesses.
#include <cmath>

#include "ir/arithmetic.h"
#include "ir/float_environment.h"
#include "ir/fold/folder.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

constexpr int kAddressDepth = 4;

template <std::floating_point T>
bool hasExactReciprocal(T value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5 && std::isnormal(value) &&
         std::isnormal(1 / value);
}

}  // namespace

std::optional<Value> fold(Builder& builder, const Inst& inst, Values inputs) {
  if (inputs.empty() || inst.op == FrameState) return std::nullopt;
  return Folder(builder, inst, inputs).fold();
}

// An instruction with fewer than three inputs repeats its first.
Folder::Folder(Builder& builder, const Inst& inst, Values inputs)
    : b_(builder),
      function_(builder.function()),
      inst_(inst),
      x_(inputs[0]),
      y_(inputs[inputs.size() > 1 ? 1 : 0]),
      z_(inputs[inputs.size() > 2 ? 2 : 0]) {}

Folder::Folded Folder::fold() {
  if (is(x_, Const)) {
    if (const Folded folded = foldConstants()) return folded;
    if (has(inst_.op, Commutative) && !is(y_, Const)) {
      return has(inst_.op, MayDeopt) ? b_.emit(inst_, {y_, x_, z_}) : b_.emit(inst_, {y_, x_});
    }
  }
  // The rules assume 64 bits. They apply to Int32 arithmetic once it is legalized.
  if (function_[x_].type == Type::Int32) return std::nullopt;
  switch (inst_.op) {
    case Add: return foldAdd();
    case Sub: return foldSub();
    case Neg: return foldNeg();
    case Mul: return foldMul();
    case And:
    case Or:
    case Xor: return foldLogic();
    case Shl:
    case Shr:
    case ShrU: return foldShift();
    case Extend: return foldExtend();
    case Compare: return foldCompare();
    case Select: return foldSelect();
    case Guard: return foldGuard();
    case Load:
    case Store: return foldAccess();
    case AddChecked:
    case SubChecked:
    case MulChecked: return foldChecked();
    default: return has(inst_.op, Partial) ? foldDivision() : foldFloat();
  }
}

// A vector constant has the same bits in each 64-bit lane, so it folds like a scalar.
Folder::Folded Folder::foldConstants() {
  if (!is(y_, Const) || !(is(z_, Const) || is(z_, FrameState))) return std::nullopt;
  const std::int64_t a = function_[x_].immediate;
  const std::int64_t b = function_[y_].immediate;
  const Type operandType = function_[x_].type;
  if (dependsOnFloatEnvironment(function_, inst_, operandType, a, b)) return std::nullopt;
  const auto bits = compute(inst_, operandType, a, b, function_[z_].immediate);
  return bits ? Folded(b_.constant(*bits, inst_.type)) : std::nullopt;
}

// Returns the number in every lane of the second input if that is constant, or else a NaN.
double Folder::getFloatOperand() const {
  const std::int64_t bits = constantOf(y_).value_or(-1);
  if (!isSinglePrecision(inst_.type, inst_.lane)) return std::bit_cast<double>(bits);
  const bool isUniform = !isVector(inst_.type) || bits == repeatLane(Width::U32, bits);
  return std::bit_cast<float>(static_cast<std::int32_t>(isUniform ? bits : -1));
}

// Only rewrites that give the same bits for every input, NaNs aside. x - 0 and x * 1 are x only in
// the default environment: both can flush a subnormal, and 0 - 0 is -0 when rounding down.
Folder::Folded Folder::foldFloat() {
  const auto isOnSameLanes = [&](Value value, Opcode op) {
    return is(value, op) && function_[value].lane == inst_.lane;
  };
  const auto emitOnLanes = [&](Opcode op, Values inputs) { return b_.emit(op, inst_.lane, inputs); };
  switch (inst_.op) {
    case FAdd:
      if (isOnSameLanes(y_, FNeg)) return emitOnLanes(FSub, {x_, left(y_)});
      if (isOnSameLanes(x_, FNeg)) return emitOnLanes(FSub, {y_, left(x_)});
      break;
    case FSub:
      if (constantOf(y_) == 0 && hasDefaultFloatEnvironment(function_)) return x_;
      if (isOnSameLanes(y_, FNeg)) return emitOnLanes(FAdd, {x_, left(y_)});
      break;
    case FMul:
      if (getFloatOperand() == 1 && hasDefaultFloatEnvironment(function_)) return x_;
      if (getFloatOperand() == 2) return emitOnLanes(FAdd, {x_, x_});
      break;
    case FDiv:
      if (const double divisor = getFloatOperand();
          isSinglePrecision(inst_.type, inst_.lane)
              ? hasExactReciprocal(static_cast<float>(divisor))
              : hasExactReciprocal(divisor)) {
        return emitOnLanes(FMul, {x_, b_.floatConstant(1 / divisor, inst_.type, inst_.lane)});
      }
      break;
    case FNeg:
      if (isOnSameLanes(x_, FNeg)) return left(x_);
      break;
    case FAbs:
      if (isOnSameLanes(x_, FNeg) || isOnSameLanes(x_, FAbs)) return emitOnLanes(FAbs, {left(x_)});
      break;
    case FloatBits:
      if (!is(x_, BitsToFloat) || function_[left(x_)].type != inst_.type) break;
      if (sizeOf(function_[x_].type) == sizeOf(inst_.type)) return left(x_);
      return emit(And, left(x_), UINT32_MAX);
    case BitsToFloat:
      if (is(x_, FloatBits) && function_[left(x_)].type == inst_.type) return left(x_);
      break;
    case VBitSelect:
    case VBlend:
      if (y_ == z_ || constantOf(x_) == -1) return y_;
      if (constantOf(x_) == 0) return z_;
      break;
    default: break;
  }
  return std::nullopt;
}

// [a + ((i + 1) << 3)]  =>  [a + (i << 3) + 8]
//
// Neighbouring accesses then share one base. A narrow store also needs no extension of its value.
Folder::Folded Folder::foldAccess() {
  Inst access = inst_;
  Value base = x_;
  const std::int64_t offset = offsetWithin(x_, kAddressDepth);
  if (offset != 0 && isOffset(wrappingAdd(offset, inst_.immediate))) {
    access.immediate = wrappingAdd(offset, inst_.immediate);
    base = withoutOffset(x_, kAddressDepth);
  }
  if (inst_.op == Load) return base == x_ ? Folded() : b_.append(access, {base});

  const std::uint64_t bits = maskOf(inst_.width());
  const bool isExtended = (is(y_, Extend) && maskOf(function_[y_].width()) >= bits) ||
                          (operandOf(y_, And).value_or(0) & bits) == bits;
  if (base == x_ && !isExtended) return std::nullopt;
  return b_.append(access, {base, isExtended ? left(y_) : y_});
}

std::uint64_t Folder::offsetWithin(Value address, int depth) const {
  if (depth == 0) return 0;
  if (is(address, Add)) {
    const std::int64_t operand = constantOf(right(address)).value_or(0);
    return (isOffset(operand) ? operand : 0) + offsetWithin(left(address), depth - 1) +
           offsetWithin(right(address), depth - 1);
  }
  if (!operandOf(address, Shl) && !operandOf(address, Mul)) return 0;
  const std::int64_t inner = offsetWithin(left(address), depth - 1);
  return compute(function_[address], inner, function_[right(address)].immediate).value_or(0);
}

Value Folder::withoutOffset(Value address, int depth) {
  if (offsetWithin(address, depth) == 0) return address;
  const Value rest = withoutOffset(left(address), depth - 1);
  const auto operand = operandOf(address, Add);
  if (operand && isOffset(*operand)) return rest;
  const Value other = withoutOffset(right(address), depth - 1);
  return b_.emit(function_[address].op, {rest, other});
}

}  // namespace hotglass::ir
