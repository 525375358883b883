// Random Forth programs that terminate, and print everything that they compute.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/random_source.h"

namespace hotglass::forth {

// What every random program expects to have been interpreted.
extern const std::string_view kRandomPrelude;

struct RandomOptions {
  bool isPortable = false;  // Keeps to what Gforth 0.7 has.
  bool interprets = false;  // Uses the text interpreter between runs, and during them.
};

// Each stage has one definition on a line, and the word DRIVE is to run after it. The output does
// not depend on any address. It shows each exception that is caught as "!CODE ".
std::vector<std::string> generateStages(harness::RandomSource& random, RandomOptions options);

}  // namespace hotglass::forth
