// Floating-point instructions and moves, in SSE2, or in AVX at any width.
#include "codegen/x64/encoder.h"
#include "codegen/x64/float_mnemonic.h"
#include "ir/arithmetic.h"

namespace hotglass::codegen::x64 {
namespace {

using ir::Condition;
using ir::Type;
using Xbyak::Reg64;
using Xbyak::Xmm;
using XOperand = Xbyak::Operand;

constexpr int kQuietRounding = 8;  // Added to a rounding mode, it suppresses the inexact flag.

Place constant(std::int64_t bits) { return {.kind = Place::Kind::Constant, .bits = bits}; }

}  // namespace

#define HOTGLASS_SCALAR(name) HOTGLASS_MNEMONIC(name, false, 0)

// Applies `create` to the name with the suffix for the instruction's type and lanes.
#define HOTGLASS_BY_FORMAT(create, name)                                         \
  (isVector(inst_->type) ? (isSinglePrecision() ? create(name##ps) : create(name##pd)) \
                         : (isSinglePrecision() ? create(name##ss) : create(name##sd)))
#define HOTGLASS_ARITHMETIC(name) HOTGLASS_MNEMONIC(name, isVector(inst_->type), 0)
#define HOTGLASS_COMPARISON(name) HOTGLASS_MNEMONIC(name, isVector(inst_->type), 1)

bool Encoder::isSinglePrecision() const { return ir::isSinglePrecision(inst_->type, irInst().lane); }

Type Encoder::getUseType(int index) const {
  return function_.typeOf(function_.usesOf(*inst_)[index].value);
}

Xmm Encoder::floatResult() const { return registerFor(inst_->type, integerResult().getIdx()); }

void Encoder::withFloat(const Place& place, Type type, WithOperand encode, int immediateBytes) {
  if (place.isRegister()) return encode(registerFor(type, place.reg));
  if (place.isMemory()) return encode(a_.ptr[place.address]);
  withPooled(place.bits, sizeOf(getSpillType(type)), encode, immediateBytes);
}

void Encoder::copy(const Xmm& target, const Place& source, Type type) {
  if (source.is(target)) return;
  if (source.isConstant() && source.bits == 0) {
    const Xmm low(target.getIdx());
    return hasAvx_ ? a_.vxorps(low, low, low) : a_.xorps(low, low);
  }
  const Xmm whole = registerFor(type, target.getIdx());
  withFloat(source, type, [&](const XOperand& operand) {
    if (source.isRegister())
      return hasAvx_ ? a_.vmovaps(whole, operand) : a_.movaps(whole, operand);
    if (isVector(type)) return hasAvx_ ? a_.vmovups(whole, operand) : a_.movups(whole, operand);
    if (type == Type::Float32) return HOTGLASS_SSE_OR_AVX(movss, whole, operand.getAddress());
    hasAvx_ ? a_.vmovsd(whole, operand.getAddress()) : a_.movsd(whole, operand);
  });
}

void Encoder::store(const Xbyak::RegExp& address, int source, Type type) {
  const Xmm value = registerFor(type, source);
  if (isVector(type))
    return hasAvx_ ? a_.vmovups(a_.ptr[address], value) : a_.movups(a_.ptr[address], value);
  if (type == Type::Float32) return HOTGLASS_SSE_OR_AVX(movss, a_.ptr[address], value);
  hasAvx_ ? a_.vmovsd(a_.ptr[address], value) : a_.movsd(a_.ptr[address], value);
}

void Encoder::encodeFloatBinary(const FloatMnemonic& mnemonic, Place left, Place right) {
  const Xmm result = floatResult();
  const Type read = mnemonic.isPacked ? std::max(inst_->type, Type::Vec128) : Type::Float;
  if (hasAvx_) {
    return withFloat(
        right, read,
        [&](const XOperand& operand) {
          mnemonic.avx(a_, result, registerFor(inst_->type, left.reg), operand);
        },
        mnemonic.immediateBytes);
  }

  // Only a commutative operation can find its result in its second input's register.
  if (right.is(result)) std::swap(left, right);
  // SSE needs a vector in memory to be aligned.
  if (right.isMemory() && mnemonic.isPacked) {
    copy(a_.xmm15, right, inst_->type);
    right = {.kind = Place::Kind::Register, .reg = a_.xmm15.getIdx()};
  }
  copy(result, left, inst_->type);
  withFloat(
      right, read, [&](const XOperand& operand) { mnemonic.sse(a_, result, operand); },
      mnemonic.immediateBytes);
}

void Encoder::encodeFloatBinary(const FloatMnemonic& mnemonic) {
  encodeFloatBinary(mnemonic, input(0), input(1));
}

bool Encoder::encodeFloat() {
  using enum ir::Opcode;
  const auto getSignBits = [&] { return ir::encodeFloat(-0.0, inst_->type, irInst().lane); };
  switch (inst_->op) {
    case FAdd: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, add)); break;
    case FSub: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, sub)); break;
    case FMul: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, mul)); break;
    case FDiv: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, div)); break;
    case FMin: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, min)); break;
    case FMax: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_ARITHMETIC, max)); break;
    case FMulAdd: encodeMultiplyAdd(); break;
    case FNeg: encodeFloatBinary(HOTGLASS_PACKED(xorpd), input(0), constant(getSignBits())); break;
    case FAbs: encodeFloatBinary(HOTGLASS_PACKED(andpd), input(0), constant(~getSignBits())); break;
    case FSqrt: encodeSquareRoot(); break;
    case FRound: encodeRound(); break;
    case FMask:
      switch (inst_->test.condition) {
        case Condition::Equal: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_COMPARISON, cmpeq)); break;
        case Condition::NotEqual: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_COMPARISON, cmpneq)); break;
        case Condition::Less: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_COMPARISON, cmplt)); break;
        default: encodeFloatBinary(HOTGLASS_BY_FORMAT(HOTGLASS_COMPARISON, cmple)); break;
      }
      break;
    case Select: encodeFloatSelect(); break;
    case Load: copy(floatResult(), input(0), inst_->type); break;
    case Store: store(input(0).address, input(1).reg, inst_->type); break;
    default: return encodeConversion();
  }
  return true;
}

// There is no conditional move for these registers.
void Encoder::encodeFloatSelect() {
  const Xmm result = floatResult();
  Flag flag = encodeTest();
  Place chosen = input(inst_->test.inputCount());
  Place other = input(inst_->test.inputCount() + 1);
  if (other.is(result)) {
    std::swap(chosen, other);
    flag = !flag;
  }
  const Label done = a_.newLabel();
  copy(result, chosen, inst_->type);
  a_.jump(flag, done);
  copy(result, other, inst_->type);
  a_.bind(done);
}

// A scalar instruction merges into its result, so this makes it depend only on its input.
void Encoder::encodeFloatUnary(const FloatMnemonic& mnemonic) {
  const Xmm result = floatResult();
  const Xmm source(input(0).reg);
  if (hasAvx_) return mnemonic.avx(a_, result, source, source);
  copy(result, input(0), Type::Float);
  mnemonic.sse(a_, result, result);
}

void Encoder::encodeSquareRoot() {
  if (!isVector(inst_->type)) {
    return encodeFloatUnary(isSinglePrecision() ? HOTGLASS_SCALAR(sqrtss) : HOTGLASS_SCALAR(sqrtsd));
  }
  const Xmm source = registerFor(inst_->type, input(0).reg);
  isSinglePrecision() ? HOTGLASS_SSE_OR_AVX(sqrtps, floatResult(), source)
                      : HOTGLASS_SSE_OR_AVX(sqrtpd, floatResult(), source);
}

void Encoder::encodeRound() {
  const Xmm result = floatResult();
  const Xmm source = registerFor(inst_->type, input(0).reg);
  const bool isSingle = isSinglePrecision();
  const auto mode =
      static_cast<std::uint8_t>(static_cast<int>(irInst().rounding()) | kQuietRounding);
  if (inst_->type == Type::Vec512) {
    return isSingle ? a_.vrndscaleps(result, source, mode) : a_.vrndscalepd(result, source, mode);
  }
  if (isVector(inst_->type)) {
    return isSingle ? a_.vroundps(result, source, mode) : a_.vroundpd(result, source, mode);
  }
  isSingle ? a_.vroundss(result, source, source, mode) : a_.vroundsd(result, source, source, mode);
}

// There is a form that overwrites the addend, and one that overwrites a factor.
void Encoder::encodeMultiplyAdd() {
  const Xmm result = floatResult();
  Place first = input(0);
  Place second = input(1);
  const Place addend = input(2);
  if (second.is(result)) std::swap(first, second);
  const auto getRegister = [&](const Place& place) { return registerFor(inst_->type, place.reg); };
  if (first.is(result)) {
    return HOTGLASS_BY_FORMAT(HOTGLASS_AVX_ONLY, fmadd213)
        .avx(a_, result, getRegister(second), getRegister(addend));
  }
  copy(result, addend, inst_->type);
  HOTGLASS_BY_FORMAT(HOTGLASS_AVX_ONLY, fmadd231)
      .avx(a_, result, getRegister(first), getRegister(second));
}

bool Encoder::encodeConversion() {
  using enum ir::Opcode;
  const auto getInteger = [&] { return Reg64(input(0).reg); };
  const auto getFloat = [&] { return Xmm(input(0).reg); };
  switch (inst_->op) {
    case IntToFloat: {
      // Clearing the result first ends its dependence on whatever it held.
      const Xmm result = floatResult();
      copy(result, constant(0), Type::Float);
      const FloatMnemonic mnemonic =
          isSinglePrecision() ? HOTGLASS_SCALAR(cvtsi2ss) : HOTGLASS_SCALAR(cvtsi2sd);
      hasAvx_ ? mnemonic.avx(a_, result, result, getInteger())
              : mnemonic.sse(a_, result, getInteger());
      break;
    }
    case FPromote:
    case FDemote: {
      const FloatMnemonic mnemonic =
          inst_->op == FPromote ? HOTGLASS_SCALAR(cvtss2sd) : HOTGLASS_SCALAR(cvtsd2ss);
      encodeFloatUnary(mnemonic);
      break;
    }
    case FloatToInt:
      getUseType(0) == Type::Float32 ? HOTGLASS_SSE_OR_AVX(cvttss2si, integerResult(), getFloat())
                                     : HOTGLASS_SSE_OR_AVX(cvttsd2si, integerResult(), getFloat());
      break;
    case FloatBits:
      getUseType(0) == Type::Float32
          ? HOTGLASS_SSE_OR_AVX(movd, integerResult().cvt32(), getFloat())
          : HOTGLASS_SSE_OR_AVX(movq, integerResult(), getFloat());
      break;
    case BitsToFloat: HOTGLASS_SSE_OR_AVX(movq, floatResult(), getInteger()); break;
    default: return false;
  }
  return true;
}

// Equality goes through a mask, because no one flag tells it from a NaN.
Flag Encoder::encodeFloatTest() {
  const Condition condition = inst_->test.condition;
  const Xmm left(input(0).reg);
  const bool isSingle = getUseType(0) == Type::Float32;
  if (condition == Condition::Greater || condition == Condition::GreaterEqual) {
    withFloat(input(1), Type::Float, [&](const XOperand& right) {
      isSingle ? HOTGLASS_SSE_OR_AVX(ucomiss, left, right) : HOTGLASS_SSE_OR_AVX(ucomisd, left, right);
    });
    return condition == Condition::Greater ? Flag::Above : Flag::AboveEqual;
  }
  if (!hasAvx_) a_.movaps(a_.xmm15, left);
  withFloat(
      input(1), Type::Float,
      [&](const XOperand& right) {
        const FloatMnemonic equal = isSingle ? HOTGLASS_SCALAR(cmpeqss) : HOTGLASS_SCALAR(cmpeqsd);
        hasAvx_ ? equal.avx(a_, a_.xmm15, left, right) : equal.sse(a_, a_.xmm15, right);
      },
      1);
  hasAvx_ ? a_.vmovd(a_.eax, a_.xmm15) : a_.movd(a_.eax, a_.xmm15);
  a_.test(a_.eax, a_.eax);
  return condition == Condition::Equal ? Flag::NotEqual : Flag::Equal;
}

}  // namespace hotglass::codegen::x64
