// Generates a random JIT configuration.
#pragma once

#include "tests/support/random_source.h"
#include "tests/support/tiers.h"

namespace hotglass::harness {

// The tier's name is its flags. Its CPU level is at most the host's.
Tier generateTier(RandomSource& random);

}  // namespace hotglass::harness
