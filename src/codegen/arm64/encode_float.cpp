// Float and NEON instructions. A float is the low part of its register, and the rest is undefined.
#include "codegen/arm64/encoder.h"
#include "codegen/isel/expansion.h"
#include "ir/arithmetic.h"

namespace hotglass::codegen::arm64 {

using enum Mnemonic;
using ir::Condition;
using ir::Opcode;

Mnemonic Encoder::forType(Mnemonic scalar, Mnemonic vector) const {
  const Mnemonic mnemonic = isVector(inst_->type) ? vector : scalar;
  return ir::isSinglePrecision(inst_->type, irInst().lane) ? toSinglePrecision(mnemonic) : mnemonic;
}

Mnemonic Encoder::forOperandType(Mnemonic mnemonic) const {
  const ir::Type type = function_.typeOf(function_.usesOf(*inst_)[0].value);
  return type == ir::Type::Float32 ? toSinglePrecision(mnemonic) : mnemonic;
}

void Encoder::encodeOnAllInputs(Mnemonic mnemonic) {
  a_.op(mnemonic, result(), input(0), inst_->useCount > 1 ? input(1) : 0);
}

bool Encoder::encodeFloat() {
  switch (inst_->op) {
    case Opcode::FAdd: encodeOnAllInputs(forType(Fadd, VFadd)); break;
    case Opcode::FSub: encodeOnAllInputs(forType(Fsub, VFsub)); break;
    case Opcode::FMul: encodeOnAllInputs(forType(Fmul, VFmul)); break;
    case Opcode::FDiv: encodeOnAllInputs(forType(Fdiv, VFdiv)); break;
    case Opcode::FMulAdd: encodeMultiplyAdd(); break;
    case Opcode::FSqrt: encodeOnAllInputs(forType(Fsqrt, VFsqrt)); break;
    case Opcode::FNeg: encodeOnAllInputs(forType(Fneg, VFneg)); break;
    case Opcode::FAbs: encodeOnAllInputs(forType(Fabs, VFabs)); break;
    case Opcode::FRound: encodeRound(); break;
    case Opcode::FMask: encodeMask(); break;
    case Opcode::FPromote: encodeOnAllInputs(FcvtToDouble); break;
    case Opcode::FDemote: encodeOnAllInputs(FcvtToSingle); break;
    case Opcode::IntToFloat:
    case Opcode::VIntToFloat: encodeOnAllInputs(forType(Scvtf, VScvtf)); break;
    case Opcode::FloatToInt: encodeTruncation(); break;
    case Opcode::FloatBits: {
      const bool isSingle = function_.typeOf(function_.usesOf(*inst_)[0].value) == ir::Type::Float32;
      encodeOnAllInputs(isSingle ? FmovSingleToInteger : FmovToInteger);
      break;
    }
    case Opcode::BitsToFloat: encodeOnAllInputs(FmovFromInteger); break;
    default: return false;
  }
  return true;
}

bool Encoder::encodeVector() {
  const auto onLanes = [&](Mnemonic mnemonic) {
    a_.opOnLanes(mnemonic, result(), input(0), input(1), irInst().width());
  };
  switch (inst_->op) {
    case Opcode::VAnd: encodeOnAllInputs(VAnd); break;
    case Opcode::VOr: encodeOnAllInputs(VOrr); break;
    case Opcode::VXor: encodeOnAllInputs(VEor); break;
    case Opcode::VBitSelect:
    case Opcode::VBlend: encodeBlend(input(0), input(1), input(2)); break;
    case Opcode::VSplat: a_.splat(result(), input(0), irInst().width()); break;
    case Opcode::VAdd: onLanes(VAdd); break;
    case Opcode::VSub: onLanes(VSub); break;
    case Opcode::VEqual: onLanes(VCmeq); break;
    case Opcode::VGreater: onLanes(VCmgt); break;
    case Opcode::VGreaterU: onLanes(VCmhi); break;
    case Opcode::VMul: onLanes(VMul); break;
    case Opcode::VMin: onLanes(VSmin); break;
    case Opcode::VMinU: onLanes(VUmin); break;
    case Opcode::VMax: onLanes(VSmax); break;
    case Opcode::VMaxU: onLanes(VUmax); break;
    case Opcode::VShl:
    case Opcode::VShr:
    case Opcode::VShrU: encodeVectorShift(); break;
    case Opcode::VUpperHalf: encodeOnAllInputs(VDupUpper); break;
    case Opcode::VWiden:
      a_.shiftLanes(isSigned(irInst().width()) ? VSshll : VUshll, result(), input(0),
                    irInst().width(), 0);
      break;
    case Opcode::VNarrow: onLanes(VUzp1); break;
    case Opcode::VPromote: encodeOnAllInputs(VFcvtl); break;
    case Opcode::VDemote:
      a_.op(VFcvtn, kFloatScratch, input(0));
      a_.op(VFcvtn2, kFloatScratch, input(1));
      a_.copy(result(), kFloatScratch);
      break;
    case Opcode::VFloatToInt: encodeVectorTruncation(); break;
    case Opcode::VByteSigns: encodeByteSigns(); break;
    default: return false;
  }
  return true;
}

void Encoder::encodeRound() {
  switch (irInst().rounding()) {
    case ir::Rounding::NearestEven: return encodeOnAllInputs(forType(Frintn, VFrintn));
    case ir::Rounding::Down: return encodeOnAllInputs(forType(Frintm, VFrintm));
    case ir::Rounding::Up: return encodeOnAllInputs(forType(Frintp, VFrintp));
    case ir::Rounding::TowardZero: return encodeOnAllInputs(forType(Frintz, VFrintz));
  }
}

void Encoder::encodeMask() {
  const Condition condition = irInst().condition();
  if (isEquality(condition)) {
    encodeOnAllInputs(forType(Fcmeq, VFcmeq));
    if (condition == Condition::NotEqual) a_.op(VNot, result(), result());
    return;
  }
  const bool isStrict = condition == Condition::Less || condition == Condition::Greater;
  const int greater = condition == Condition::Less || condition == Condition::LessEqual ? 1 : 0;
  a_.op(isStrict ? forType(Fcmgt, VFcmgt) : forType(Fcmge, VFcmge), result(), input(greater),
        input(1 - greater));
}

// The processor gives 0 for a NaN and 2^63 - 1 for too large a number, where the IR has -2^63. No
// double is 2^63 - 1, so that result always means too large.
void Encoder::encodeTruncation() {
  encodeOnAllInputs(forOperandType(Fcvtzs));
  a_.op(forOperandType(Fcmp), 0, input(0), input(0));
  a_.orOverflowOfIncrement(result());
  a_.loadConstant(kScratch, INT64_MIN);
  a_.opIf(Csel, result(), kScratch, result(), Flag::Overflow);
}

// A lane keeps its converted value only if its magnitude is below the limit, which a NaN's is not.
void Encoder::encodeVectorTruncation() {
  const ir::FloatLane lane = irInst().lane;
  const double limit = lane == ir::FloatLane::F32 ? 0x1p31 : 0x1p63;
  a_.loadConstant(kCopyScratch, ir::encodeFloat(limit, inst_->type, lane), inst_->type);
  a_.op(forType(VFacgt, VFacgt), kCopyScratch, kCopyScratch, input(0));
  a_.op(forType(Fcvtzs, VFcvtzs), kFloatScratch, input(0));
  a_.loadConstant(result(), ir::encodeFloat(-0.0, inst_->type, lane), inst_->type);
  a_.op(VBit, result(), kFloatScratch, kCopyScratch);
}

// The vector form adds to its result.
void Encoder::encodeMultiplyAdd() {
  const Mnemonic mnemonic = forType(Fmadd, VFmla);
  if (!isVector(inst_->type)) return a_.op(mnemonic, result(), input(0), input(1), input(2));
  const bool overwritesFactor = result() == input(0) || result() == input(1);
  const Register sum = overwritesFactor ? kFloatScratch : result();
  a_.copy(sum, input(2));
  a_.op(mnemonic, sum, input(0), input(1));
  a_.copy(result(), sum);
}

void Encoder::encodeVectorShift() {
  const ir::Width lane = irInst().width();
  const bool isLeft = inst_->op == Opcode::VShl;
  const bool isArithmetic = inst_->op == Opcode::VShr;
  if (const auto count = findUniformCount(function_.ir, lane, function_.usesOf(*inst_)[1].value)) {
    const Mnemonic mnemonic = isLeft || count == 0 ? VShlImmediate : isArithmetic ? VSshr : VUshr;
    return a_.shiftLanes(mnemonic, result(), input(0), lane, *count);
  }
  if (!isLeft) a_.opOnLanes(VNeg, kFloatScratch, input(1), 0, lane);
  a_.opOnLanes(isArithmetic ? VSshl : VUshl, result(), input(0), isLeft ? input(1) : kFloatScratch,
               lane);
}

// There is an instruction to overwrite each of the three inputs.
void Encoder::encodeBlend(Register mask, Register chosen, Register other) {
  if (result() == other) return a_.op(VBit, result(), chosen, mask);
  if (result() == chosen) return a_.op(VBif, result(), other, mask);
  a_.copy(result(), mask);
  a_.op(VBsl, result(), chosen, other);
}

// Each byte keeps the bit that its place in a half stands for. Adding neighbours three times over
// then gathers each half in one byte.
void Encoder::encodeByteSigns() {
  constexpr auto kWeights = static_cast<std::int64_t>(0x8040201008040201);
  Register signs = input(0);
  if (function_.ir[function_.usesOf(*inst_)[0].value].op != Opcode::VEqual) {
    a_.op(VCmltZero, kFloatScratch, std::exchange(signs, kFloatScratch));
  }
  a_.loadConstant(kCopyScratch, kWeights, ir::Type::Vec128);
  a_.op(VAnd, kFloatScratch, signs, kCopyScratch);
  for (int round = 0; round < 3; ++round) a_.op(VAddp, kFloatScratch, kFloatScratch, kFloatScratch);
  a_.op(UmovHalfword, result(), kFloatScratch);
}

}  // namespace hotglass::codegen::arm64
