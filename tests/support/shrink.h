// Makes a failing case smaller by simplifying the choices that generated it, so every candidate is
// one that the generator could have made. The idea is from MacIver and Donaldson, "Test-Case
// Reduction via Test-Case Generation".
#pragma once

#include <chrono>

#include "support/function_ref.h"
#include "tests/support/random_source.h"

namespace hotglass::harness {

// Returns the simplest failing choices found within `timeout`. `generate` constructs a test case,
// and `fails` runs the most recently constructed one.
Choices shrink(Choices failing, FunctionRef<void(RandomSource&)> generate,
               FunctionRef<bool()> fails, std::chrono::seconds timeout);

}  // namespace hotglass::harness
