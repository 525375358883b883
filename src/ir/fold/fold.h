// Algebraic rewrites, applied to each instruction as it is built.
#pragma once

#include <optional>

#include "hotglass/engine/builder.hpp"

namespace hotglass::ir {

// Returns a simpler equivalent of the instruction, built with `builder`, or nothing to keep it.
// An instruction that has no value and is not needed folds to kInvalid.
std::optional<Value> fold(Builder& builder, const Inst& inst, Values inputs);

// A test for zero, in its simplest form.
struct Truth {
  Value value;
  bool isInverted;
};
Truth truthOf(const Function& function, Value tested);

// The bits of an integer that may be set, judging by the last few instructions that computed it.
std::uint64_t possibleBits(const Function& function, Value value, int depth = 3);

// Whether a constant is small enough to be an access's offset.
constexpr bool isOffset(std::int64_t value) { return value >= INT32_MIN && value <= INT32_MAX; }

}  // namespace hotglass::ir
