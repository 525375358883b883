// What each opcode computes from 64-bit inputs. The evaluator and constant folding both use this
// definition, so they cannot disagree.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "hotglass/engine/function.hpp"

namespace hotglass::ir {

// Inputs and results have the representation of a constant's immediate: a float is its bits, and a
// vector is any aligned 64 bits of it. `operandType` is the type of the first input. There is no
// result where the opcode is undefined, would deoptimize, moves data between the 64-bit words of a
// vector, or is not arithmetic.
std::optional<std::int64_t> compute(const Inst& inst, Type operandType, std::int64_t a,
                                    std::int64_t b = 0, std::int64_t c = 0);

// For an opcode whose inputs have type Int.
inline std::optional<std::int64_t> compute(const Inst& inst, std::int64_t a, std::int64_t b = 0,
                                           std::int64_t c = 0) {
  return compute(inst, Type::Int, a, b, c);
}

// Whether the floats in a value of `type` are singles, given the `lane` of its instruction.
constexpr bool isSinglePrecision(Type type, FloatLane lane) {
  return type == Type::Float32 || lane == FloatLane::F32;
}

// Returns the immediate of a constant of `type` that has `value` in each lane.
std::int64_t encodeFloat(double value, Type type, FloatLane lane = FloatLane::F64);

bool holds(Condition condition, std::int64_t a, std::int64_t b);
std::int64_t extend(Width width, std::int64_t value);

// The bits that an access of this width moves.
constexpr std::uint64_t maskOf(Width width) { return UINT64_MAX >> (64 - 8 * sizeOf(width)); }

// Returns the word that has the low bytes of `bits` in each `lane`.
constexpr std::int64_t repeatLane(Width lane, std::uint64_t bits) {
  return static_cast<std::int64_t>((bits & maskOf(lane)) * (UINT64_MAX / maskOf(lane)));
}

// Returns the unsigned width of `bytes` bytes, or Whole for 8.
constexpr Width getUnsignedWidth(int bytes) {
  if (bytes == 8) return Width::Whole;
  return bytes == 4 ? Width::U32 : bytes == 2 ? Width::U16 : Width::U8;
}

constexpr std::int64_t wrappingAdd(std::uint64_t a, std::uint64_t b) { return a + b; }
constexpr std::int64_t wrappingSub(std::uint64_t a, std::uint64_t b) { return a - b; }

// The number that gives 1 when multiplied by `odd`, in this width and in any narrower one.
template <std::unsigned_integral T>
constexpr T inverseOf(T odd) {
  // An odd number is its own inverse in three bits, and each Newton step doubles that.
  T inverse = odd;
  for (std::size_t bits = 3; bits < 8 * sizeof(T); bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace hotglass::ir
