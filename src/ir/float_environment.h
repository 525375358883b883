// What the optimizer may assume about the floating-point environment.
//
// A Convention::Native function runs in the default environment. A Convention::C function runs in
// its caller's, which may have any rounding mode, flush-to-zero or traps.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "ir/arithmetic.h"

namespace hotglass::ir {

inline bool hasDefaultFloatEnvironment(const Function& function) {
  return function.convention == Convention::Native;
}

// Whether executing `op` speculatively in `function` could add a floating-point trap.
inline bool mayTrapOnFloats(const Function& function, Opcode op) {
  switch (op) {
    case Opcode::FAdd:
    case Opcode::FSub:
    case Opcode::FMul:
    case Opcode::FDiv:
    case Opcode::FMulAdd:
    case Opcode::FMin:
    case Opcode::FMax:
    case Opcode::FSqrt:
    case Opcode::FRound:
    case Opcode::FCompare:
    case Opcode::FMask:
    case Opcode::IntToFloat:
    case Opcode::FloatToInt:
    case Opcode::UIntToFloat:
    case Opcode::FloatToUInt:
    case Opcode::FPromote:
    case Opcode::FDemote:
    case Opcode::VPromote:
    case Opcode::VDemote:
    case Opcode::VIntToFloat:
    case Opcode::VFloatToInt:
    case Opcode::CallPure: return !hasDefaultFloatEnvironment(function);
    default: return false;
  }
}

// Whether the result of `inst` in `function` for the input bits `a` and `b` of `operandType` may
// depend on the environment at run time, in which case it must not be constant-folded.
inline bool dependsOnFloatEnvironment(const Function& function, const Inst& inst, Type operandType,
                                      std::int64_t a, std::int64_t b) {
  using enum Opcode;
  const Opcode op = inst.op;
  if (!mayTrapOnFloats(function, op)) return false;
  const auto isSubnormal = [&](std::uint64_t bits) {
    if (!isSinglePrecision(operandType, inst.lane)) {
      return std::fpclassify(std::bit_cast<double>(bits)) == FP_SUBNORMAL;
    }
    const auto [low, high] = std::bit_cast<std::array<float, 2>>(bits);
    return std::fpclassify(low) == FP_SUBNORMAL || std::fpclassify(high) == FP_SUBNORMAL;
  };
  const bool ignoresRoundingMode =
      op == FRound || op == FCompare || op == FMask || op == FloatToInt || op == FPromote;
  return !ignoresRoundingMode || isSubnormal(a) || isSubnormal(b);
}

}  // namespace hotglass::ir
