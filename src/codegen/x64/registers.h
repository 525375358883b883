// The x86-64 registers, and what the two calling conventions do with them.
#pragma once

#include "codegen/isel/selector.h"

namespace hotglass::codegen::x64 {

// clang-format off
enum : Register {
  kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15
};
// clang-format on

// With rax always free, multiplication and division need no fixed operands.
inline constexpr Register kScratch = kRax;
inline constexpr Register kFloatScratch = floatRegister(15);
inline constexpr Register kContext = kR15;

inline constexpr RegisterSet kPreservedByC = setOf({kRbx, kRbp, kR12, kR13, kR14, kR15});

// The first six arguments are System V's. C's first result arrives in the scratch register, from
// where it can go anywhere.
inline constexpr CallRegisters kCallRegisters{
    .arguments = {kRdi, kRsi, kRdx, kRcx, kR8, kR9, kR10, kR11},
    .argumentCountOfC = 6,
    .resultsOfC = {kNoRegister, kRdx},
    .context = kContext};

// Where a computed call's target goes, in C and in native code: not among the arguments.
inline constexpr Register kCTarget = kR11;
inline constexpr Register kNativeTarget = kRbx;

// `reg` is an integer register.
constexpr std::uint8_t getDwarfNumber(Register reg) {
  constexpr std::uint8_t kFirstEight[] = {0, 2, 1, 3, 7, 6, 4, 5};
  return reg < kR8 ? kFirstEight[reg] : reg;
}
inline constexpr std::uint8_t kDwarfReturnAddress = 16;

}  // namespace hotglass::codegen::x64
