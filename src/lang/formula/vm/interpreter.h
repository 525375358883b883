// Runs a formula's bytecode. This defines what each operation means: constant folding calls it, and
// native code must give the same bits.
#pragma once

#include <bit>
#include <cstdlib>

#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

// Zero, or one more than the offset of the operator that divided an integer by zero.
using Fault = std::uint32_t;
inline constexpr Fault kNoFault = 0;
inline constexpr std::string_view kFaultMessage = "division by zero";

constexpr Fault faultAt(std::uint32_t offset) { return offset + 1; }
constexpr std::uint32_t offsetOf(Fault fault) { return fault - 1; }

struct Outcome {
  Word value = 0;
  Fault fault = kNoFault;
};

// Numbers that lie a fixed number of bytes apart, which may be zero or negative.
struct StridedColumns {
  const void* const* starts;
  const std::ptrdiff_t* strides;  // Null if every column is contiguous.
};

// One column for each result.
struct StridedOutputs {
  void* const* starts;
  const std::ptrdiff_t* strides;  // Null if every column is contiguous.
};

inline std::ptrdiff_t getStride(const std::ptrdiff_t* strides, std::size_t index) {
  return strides != nullptr ? strides[index] : std::ptrdiff_t{sizeof(Word)};
}

// Returns the last result. `row` holds a number of the program's domain for each variable. None of
// these functions can fail for lack of memory.
Outcome interpret(const Program& program, const void* row, std::size_t firstInstruction = 0);

// These read every variable before they write a result, and write none if there is a fault.
Fault interpretAll(const Program& program, const void* row, void* results);
Fault interpretAll(const Program& program, StridedColumns columns, std::size_t rowIndex,
                   StridedOutputs outputs);

// Raises to a positive power by squaring. Each order of multiplying rounds in its own way, so the
// interpreter and the lowering share this one.
template <class Value, class Multiply>
Value multiplyOut(Value base, std::uint64_t exponent, Multiply multiply) {
  Value power = base;
  for (std::uint64_t bit = std::bit_floor(exponent) >> 1; bit != 0; bit >>= 1) {
    power = multiply(power, power);
    if ((exponent & bit) != 0) power = multiply(power, base);
  }
  return power;
}

}  // namespace hotglass::formula
