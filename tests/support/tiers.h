// The JIT configurations that tests run in. All must give the same result.
#pragma once

#include <string>
#include <vector>

#include "runtime/options.h"

namespace hotglass::harness {

struct Tier {
  std::string name;  // Letters only, so that it can name a test.
  runtime::Options options;
  std::vector<std::string> flags;  // `options` as command-line arguments.
};

// The interpreter comes first. The others verify each pass and the register allocation.
std::vector<Tier> getTiers();

}  // namespace hotglass::harness
