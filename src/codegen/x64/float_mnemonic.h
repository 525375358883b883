// Instructions on float and vector registers, as values that hold both of their encodings.
#pragma once

#include "codegen/x64/assembler.h"
#include "hotglass/engine/opcode.hpp"

namespace hotglass::codegen::x64 {

struct FloatMnemonic {
  void (*sse)(Assembler&, const Xbyak::Xmm&, const Xbyak::Operand&);  // Null if SSE2 lacks it.
  void (*avx)(Assembler&, const Xbyak::Xmm&, const Xbyak::Xmm&, const Xbyak::Operand&);
  bool isPacked;  // It reads a whole vector, even when only the low lane matters.
  int immediateBytes;
};

#define HOTGLASS_SSE_ENCODING(name) \
  [](Assembler& a, const Xbyak::Xmm& x, const Xbyak::Operand& y) { a.name(x, y); }
#define HOTGLASS_AVX_ENCODING(name)                                                    \
  [](Assembler& a, const Xbyak::Xmm& x, const Xbyak::Xmm& y, const Xbyak::Operand& z) { \
    a.v##name(x, y, z);                                                                \
  }

#define HOTGLASS_MNEMONIC(name, isPacked, immediateBytes) \
  FloatMnemonic { HOTGLASS_SSE_ENCODING(name), HOTGLASS_AVX_ENCODING(name), isPacked, immediateBytes }
#define HOTGLASS_PACKED(name) HOTGLASS_MNEMONIC(name, true, 0)
#define HOTGLASS_AVX_ONLY(name) FloatMnemonic { nullptr, HOTGLASS_AVX_ENCODING(name), true, 0 }

// For an instruction that has the same operands in both encodings. It needs an Encoder's members.
#define HOTGLASS_SSE_OR_AVX(name, ...) (hasAvx_ ? a_.v##name(__VA_ARGS__) : a_.name(__VA_ARGS__))

inline Xbyak::Xmm registerFor(ir::Type type, int number) {
  using Xbyak::Xmm;
  if (type == ir::Type::Vec512) return Xmm(Xbyak::Operand::ZMM, number);
  return type == ir::Type::Vec256 ? Xmm(Xbyak::Operand::YMM, number) : Xmm(number);
}

}  // namespace hotglass::codegen::x64
