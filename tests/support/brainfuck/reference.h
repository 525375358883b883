// A naive interpreter, which the tiers are compared with.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lang/brainfuck/tape.h"

namespace hotglass::brainfuck {

struct Reference {
  enum class ExitStatus { Finished, LeftTape, StepLimitReached };

  // Runs the program on memory that is laid out like its tape, margins included.
  Reference(const Program& program, std::string_view input, std::size_t maxSteps);

  ExitStatus exitStatus = ExitStatus::Finished;
  bool stayedOnTape = true;
  std::string output;
  std::string tape;  // As dumped.
};

}  // namespace hotglass::brainfuck
