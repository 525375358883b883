// The AArch64 registers, and what the two calling conventions do with them.
#pragma once

#include "codegen/isel/selector.h"

namespace hotglass::codegen::arm64 {

constexpr Register x(int number) { return number; }
constexpr Register v(int number) { return floatRegister(number); }

constexpr RegisterSet setFrom(Register first, Register last) {
  return 2 * bitOf(last) - bitOf(first);
}

// The first of each class may be holding part of a cycle of moves. The second never is.
inline constexpr Register kScratch = x(16);
inline constexpr Register kAddressScratch = x(17);
inline constexpr Register kFloatScratch = v(31);
inline constexpr Register kCopyScratch = v(30);

inline constexpr Register kPlatform = x(18);  // A host may keep a shadow call stack in it.
inline constexpr Register kContext = x(28);
inline constexpr Register kFramePointer = x(29);
inline constexpr Register kLink = x(30);

// Which of the two this number means depends on the instruction.
inline constexpr Register kStackPointer = x(31);
inline constexpr Register kZero = x(31);

// C keeps only the low 64 bits of these vector registers.
inline constexpr RegisterSet kHalfPreservedByC = setFrom(v(8), v(15));
inline constexpr RegisterSet kPreservedByC = setFrom(x(19), x(28)) | kHalfPreservedByC;

inline constexpr CallRegisters kCallRegisters{
    .arguments = {x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)},
    .argumentCountOfC = 8,
    .resultsOfC = {x(0), x(1)},
    .context = kContext};

// Where a computed call's target goes: not among the arguments.
inline constexpr Register kCallTarget = x(8);

// What a 128-by-64 division works in.
inline constexpr RegisterSet kDivisionRegisters = setFrom(x(9), x(15));

constexpr std::uint8_t getDwarfNumber(Register reg) {
  constexpr int kDwarfFirstVector = 64;
  return reg < kFirstFloatRegister ? reg : reg - kFirstFloatRegister + kDwarfFirstVector;
}

}  // namespace hotglass::codegen::arm64
