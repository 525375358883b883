// The work spent interpreting a loop, in operations. A loop is optimized only once this is
// comparable to the cost of optimizing it.
#pragma once

#include <cstdint>

#include "lang/brainfuck/bytecode/bytecode.h"

namespace hotglass::brainfuck {

struct InterpreterCost {
  std::uint64_t work = 0;
  std::uint64_t chargedWork = 0;  // The part of `work` that has paid for earlier compilations.
  std::uint64_t size = 0;         // Operations in the loops that have run.

  std::uint64_t getUnchargedWork() const { return work - std::min(work, chargedWork); }
};

InterpreterCost computeInterpreterCost(const Loop& loop);

}  // namespace hotglass::brainfuck
