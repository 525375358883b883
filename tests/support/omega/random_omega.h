// Generates omega programs that terminate, and that usually do some work before any failure.
#pragma once

#include <string>
#include <vector>

#include "tests/support/random_source.h"

namespace hotglass::omega {

struct RandomStep {
  std::string code;
  std::string hotWord;  // To optimize afterward, if any, as thousands more runs would.
};

std::vector<RandomStep> generateProgram(harness::RandomSource& random);

}  // namespace hotglass::omega
