// Seeded random functions that terminate, and whose every result is defined.
#pragma once

#include <array>
#include <cstdint>

#include "hotglass/engine/function.hpp"
#include "tests/support/random_source.h"

namespace hotglass::ir {

// All the memory that a random function touches.
using RandomBuffer = std::array<std::uint8_t, 1024>;

struct RandomOptions {
  Type widestVector = Type::Vec128;  // Void for none.
  bool rounds = false;               // Whether to use FRound and FMulAdd.
  bool uses32BitTypes = true;
  int statements = 40;
};

// The function takes the buffer's address and any integer. Its first result is an integer; one that
// calls itself has others too. It may deoptimize instead. It is not folded, and holds the buffer's
// address as a constant too, so each run must use the same `buffer`.
Function generateFunction(harness::RandomSource& random, RandomBuffer& buffer,
                          const RandomOptions& options);
Function generateFunction(std::uint64_t seed, RandomBuffer& buffer,
                          const RandomOptions& options = {});

RandomBuffer generateBufferContents(std::uint64_t seed);
std::int64_t generateArgument(std::uint64_t seed);

}  // namespace hotglass::ir
