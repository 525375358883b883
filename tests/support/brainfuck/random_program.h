// Random programs that are rich in loop idioms, and in loops that nearly are.
#pragma once

#include <string>

#include "tests/support/random_source.h"

namespace hotglass::brainfuck {

// The same program, with left and right exchanged.
std::string mirrorProgram(std::string text);

// Its brackets match, but it may never end.
std::string generateProgram(harness::RandomSource& random, int cellsEachSide);

}  // namespace hotglass::brainfuck
