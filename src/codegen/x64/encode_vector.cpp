// Bitwise and integer instructions on vectors, and conversions of their lanes. Only what
// canEncode() accepts gets here.
#include <bit>

#include "codegen/isel/expansion.h"
#include "codegen/x64/encoder.h"
#include "codegen/x64/float_mnemonic.h"

namespace hotglass::codegen::x64 {
namespace {

using enum ir::Opcode;
using ir::Type;
using Xbyak::Reg64;
using Xbyak::Xmm;

// The immediate of a shuffle of four elements: the source of each, from the lowest up.
constexpr std::uint8_t encodeShuffle(int first, int second, int third, int fourth) {
  return first | second << 2 | third << 4 | fourth << 6;
}

constexpr int kScratchIndex = 15;

// The register that holds half of a vector of `type`.
Xmm getHalfRegister(Type type, int number) {
  return registerFor(type == Type::Vec512 ? Type::Vec256 : Type::Vec128, number);
}

}  // namespace

Xmm Encoder::getVectorInput(int index) { return registerFor(inst_->type, input(index).reg); }

// `mnemonics` are for lanes of 1, 2, 4 and 8 bytes.
void Encoder::encodeByLane(std::initializer_list<FloatMnemonic> mnemonics) {
  const auto laneBytes = static_cast<unsigned>(sizeOf(irInst().width()));
  encodeFloatBinary(mnemonics.begin()[std::countr_zero(laneBytes)]);
}

#define HOTGLASS_LANES(name)                                                    \
  {HOTGLASS_PACKED(name##b), HOTGLASS_PACKED(name##w), HOTGLASS_PACKED(name##d), \
   HOTGLASS_PACKED(name##q)}
#define HOTGLASS_LANES_WITH_AVX512(name)                                        \
  {HOTGLASS_PACKED(name##b), HOTGLASS_PACKED(name##w), HOTGLASS_PACKED(name##d), \
   HOTGLASS_AVX_ONLY(name##q)}

bool Encoder::encodeVector() {
  switch (inst_->op) {
    case VAnd: encodeFloatBinary(HOTGLASS_PACKED(andpd)); break;
    case VOr: encodeFloatBinary(HOTGLASS_PACKED(orpd)); break;
    case VXor: encodeFloatBinary(HOTGLASS_PACKED(xorpd)); break;
    case VBlend: encodeBlend(); break;
    case VSplat: encodeSplat(); break;
    case VAdd: encodeByLane(HOTGLASS_LANES(padd)); break;
    case VSub: encodeByLane(HOTGLASS_LANES(psub)); break;
    case VMul: encodeVectorMultiply(); break;
    case VShl:
    case VShr:
    case VShrU: encodeVectorShift(); break;
    case VMin: encodeByLane(HOTGLASS_LANES_WITH_AVX512(pmins)); break;
    case VMinU: encodeByLane(HOTGLASS_LANES_WITH_AVX512(pminu)); break;
    case VMax: encodeByLane(HOTGLASS_LANES_WITH_AVX512(pmaxs)); break;
    case VMaxU: encodeByLane(HOTGLASS_LANES_WITH_AVX512(pmaxu)); break;
    case VEqual: encodeByLane(HOTGLASS_LANES(pcmpeq)); break;
    case VGreater: encodeByLane(HOTGLASS_LANES(pcmpgt)); break;
    case VByteSigns:
      HOTGLASS_SSE_OR_AVX(pmovmskb, integerResult().cvt32(),
                          registerFor(getUseType(0), input(0).reg));
      break;
    case VUpperHalf: encodeUpperHalf(); break;
    case VWiden: encodeWiden(); break;
    case VNarrow: encodeNarrow(); break;
    case VPromote:
      HOTGLASS_SSE_OR_AVX(cvtps2pd, floatResult(), getHalfRegister(inst_->type, input(0).reg));
      break;
    case VDemote: encodeDemote(); break;
    case VIntToFloat:
      isSinglePrecision() ? HOTGLASS_SSE_OR_AVX(cvtdq2ps, floatResult(), getVectorInput(0))
                          : a_.vcvtqq2pd(floatResult(), getVectorInput(0));
      break;
    case VFloatToInt:
      isSinglePrecision() ? HOTGLASS_SSE_OR_AVX(cvttps2dq, floatResult(), getVectorInput(0))
                          : a_.vcvttpd2qq(floatResult(), getVectorInput(0));
      break;
    default: return false;
  }
  return true;
}

void Encoder::encodeBlend() {
  if (hasAvx_) return a_.vblendvpd(floatResult(), getVectorInput(2), getVectorInput(1), getVectorInput(0));

  // other ^ ((chosen ^ other) & mask)
  a_.movaps(a_.xmm15, getVectorInput(1));
  a_.xorpd(a_.xmm15, getVectorInput(2));
  a_.andpd(a_.xmm15, getVectorInput(0));
  copy(floatResult(), input(2), inst_->type);
  a_.xorpd(floatResult(), a_.xmm15);
}

void Encoder::encodeSplat() {
  const Xmm result = floatResult();
  const Xmm low(result.getIdx());
  const int laneBytes = sizeOf(irInst().width());
  if (hasAvx_) {
    a_.vmovq(low, Reg64(input(0).reg));
    if (laneBytes == 1) return a_.vpbroadcastb(result, low);
    if (laneBytes == 2) return a_.vpbroadcastw(result, low);
    return laneBytes == 4 ? a_.vpbroadcastd(result, low) : a_.vpbroadcastq(result, low);
  }
  // Each step doubles the width of the low lane.
  a_.movq(low, Reg64(input(0).reg));
  if (laneBytes <= 1) a_.punpcklbw(low, low);
  if (laneBytes <= 2) a_.punpcklwd(low, low);
  if (laneBytes <= 4) a_.punpckldq(low, low);
  a_.punpcklqdq(low, low);
}

void Encoder::encodeVectorMultiply() {
  const int laneBytes = sizeOf(irInst().width());
  if (laneBytes == 2) return encodeFloatBinary(HOTGLASS_PACKED(pmullw));
  if (hasAvx_) {
    return encodeFloatBinary(laneBytes == 4 ? HOTGLASS_AVX_ONLY(pmulld) : HOTGLASS_AVX_ONLY(pmullq));
  }

  // SSE2 multiplies only the even 32-bit lanes. The result shares no register with an input.
  const Xmm result = floatResult();
  a_.pshufd(a_.xmm15, getVectorInput(0), encodeShuffle(1, 1, 3, 3));
  a_.pshufd(result, getVectorInput(1), encodeShuffle(1, 1, 3, 3));
  a_.pmuludq(a_.xmm15, result);
  a_.movaps(result, getVectorInput(0));
  a_.pmuludq(result, getVectorInput(1));
  a_.shufps(result, a_.xmm15, encodeShuffle(0, 2, 0, 2));
  a_.pshufd(result, result, encodeShuffle(0, 2, 1, 3));
}

void Encoder::encodeVectorShift() {
  const ir::Width lane = irInst().width();
  const int laneBytes = sizeOf(lane);
  const std::optional<int> count =
      findUniformCount(function_.ir, lane, function_.usesOf(*inst_)[1].value);
  if (!count) {
#define HOTGLASS_VARIABLE_SHIFTS(name) \
  {{}, HOTGLASS_AVX_ONLY(name##w), HOTGLASS_AVX_ONLY(name##d), HOTGLASS_AVX_ONLY(name##q)}
    if (inst_->op == VShl) return encodeByLane(HOTGLASS_VARIABLE_SHIFTS(psllv));
    if (inst_->op == VShr) return encodeByLane(HOTGLASS_VARIABLE_SHIFTS(psrav));
    return encodeByLane(HOTGLASS_VARIABLE_SHIFTS(psrlv));
  }

  const Xmm result = floatResult();
  const Xmm source = getVectorInput(0);
  const auto immediate = static_cast<std::uint8_t>(*count);
  if (!hasAvx_) copy(result, input(0), inst_->type);
#define HOTGLASS_SHIFT(name) \
  (hasAvx_ ? a_.v##name(result, source, immediate) : a_.name(result, immediate))
  if (inst_->op == VShl) {
    if (laneBytes == 2) return HOTGLASS_SHIFT(psllw);
    return laneBytes == 4 ? HOTGLASS_SHIFT(pslld) : HOTGLASS_SHIFT(psllq);
  }
  if (inst_->op == VShr) {
    if (laneBytes == 2) return HOTGLASS_SHIFT(psraw);
    return laneBytes == 4 ? HOTGLASS_SHIFT(psrad) : a_.vpsraq(result, source, immediate);
  }
  if (laneBytes == 2) return HOTGLASS_SHIFT(psrlw);
  laneBytes == 4 ? HOTGLASS_SHIFT(psrld) : HOTGLASS_SHIFT(psrlq);
}

void Encoder::encodeUpperHalf() {
  constexpr std::uint8_t kUpperTwice = encodeShuffle(2, 3, 2, 3);
  const int result = floatResult().getIdx();
  const int source = input(0).reg;
  if (inst_->type == Type::Vec512) {
    return a_.vshufi64x2(Xbyak::Zmm(result), Xbyak::Zmm(source), Xbyak::Zmm(source), kUpperTwice);
  }
  if (inst_->type == Type::Vec256) {
    return a_.vpermq(Xbyak::Ymm(result), Xbyak::Ymm(source), kUpperTwice);
  }
  HOTGLASS_SSE_OR_AVX(pshufd, Xmm(result), Xmm(source), kUpperTwice);
}

void Encoder::encodeWiden() {
  const Xmm result = floatResult();
  const ir::Width lane = irInst().width();
  if (!hasAvx_) {
    copy(result, input(0), inst_->type);
    a_.xorps(a_.xmm15, a_.xmm15);
    if (lane == ir::Width::U8) return a_.punpcklbw(result, a_.xmm15);
    return lane == ir::Width::U16 ? a_.punpcklwd(result, a_.xmm15) : a_.punpckldq(result, a_.xmm15);
  }
  const Xmm source = getHalfRegister(inst_->type, input(0).reg);
  switch (lane) {
    case ir::Width::U8: return a_.vpmovzxbw(result, source);
    case ir::Width::S8: return a_.vpmovsxbw(result, source);
    case ir::Width::U16: return a_.vpmovzxwd(result, source);
    case ir::Width::S16: return a_.vpmovsxwd(result, source);
    case ir::Width::U32: return a_.vpmovzxdq(result, source);
    default: return a_.vpmovsxdq(result, source);
  }
}

// Puts the lower half of the scratch register above the lower half of the result.
void Encoder::joinHalves() {
  const int result = floatResult().getIdx();
  if (inst_->type == Type::Vec512) {
    return a_.vinsertf64x4(Xbyak::Zmm(result), Xbyak::Zmm(result), a_.ymm15, 1);
  }
  if (inst_->type == Type::Vec256) {
    return a_.vinsertf128(Xbyak::Ymm(result), Xbyak::Ymm(result), a_.xmm15, 1);
  }
  hasAvx_ ? a_.vmovlhps(Xmm(result), Xmm(result), a_.xmm15) : a_.movlhps(Xmm(result), a_.xmm15);
}

// The second input goes to the scratch register first, because the result may share its register.
void Encoder::encodeNarrow() {
  const Xmm result = floatResult();
  const Xmm scratch = registerFor(inst_->type, kScratchIndex);
  const int laneBytes = sizeOf(irInst().width());
  const auto forEachInput = [&](auto encode) {
    encode(scratch, input(1));
    encode(result, input(0));
  };
  if (inst_->type == Type::Vec512) {
    forEachInput([&](const Xmm& target, const Place& source) {
      const Xbyak::Ymm half(target.getIdx());
      if (laneBytes == 1) return a_.vpmovwb(half, Xbyak::Zmm(source.reg));
      laneBytes == 2 ? a_.vpmovdw(half, Xbyak::Zmm(source.reg))
                     : a_.vpmovqd(half, Xbyak::Zmm(source.reg));
    });
    return joinHalves();
  }

  // Packing saturates, so each lane is first made the sign extension of its lower half.
  forEachInput([&](const Xmm& target, const Place& source) {
    copy(target, source, inst_->type);
    if (laneBytes == 1) {
      hasAvx_ ? a_.vpsllw(target, target, 8) : a_.psllw(target, 8);
      hasAvx_ ? a_.vpsraw(target, target, 8) : a_.psraw(target, 8);
    } else if (laneBytes == 2) {
      hasAvx_ ? a_.vpslld(target, target, 16) : a_.pslld(target, 16);
      hasAvx_ ? a_.vpsrad(target, target, 16) : a_.psrad(target, 16);
    }
  });
  if (laneBytes == 4) {
    constexpr std::uint8_t kEvenLanes = encodeShuffle(0, 2, 0, 2);
    hasAvx_ ? a_.vshufps(result, result, scratch, kEvenLanes) : a_.shufps(result, scratch, kEvenLanes);
  } else {
    const FloatMnemonic pack = laneBytes == 1 ? HOTGLASS_PACKED(packsswb) : HOTGLASS_PACKED(packssdw);
    hasAvx_ ? pack.avx(a_, result, result, scratch) : pack.sse(a_, result, scratch);
  }
  // Those instructions interleave the inputs' 128-bit halves.
  if (inst_->type == Type::Vec256) {
    const Xbyak::Ymm whole(result.getIdx());
    a_.vpermq(whole, whole, encodeShuffle(0, 2, 1, 3));
  }
}

void Encoder::encodeDemote() {
  HOTGLASS_SSE_OR_AVX(cvtpd2ps, getHalfRegister(inst_->type, kScratchIndex), getVectorInput(1));
  HOTGLASS_SSE_OR_AVX(cvtpd2ps, getHalfRegister(inst_->type, floatResult().getIdx()),
                      getVectorInput(0));
  joinHalves();
}

}  // namespace hotglass::codegen::x64
