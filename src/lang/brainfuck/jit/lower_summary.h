// Lowers a loop summary to IR.
#pragma once

#include "lang/brainfuck/jit/abstract_state.h"
#include "lang/brainfuck/jit/bounds_checks.h"

namespace hotglass::brainfuck {

// Appends the state after the summary to `applied`, and those where a precondition fails to
// `rejected`.
void lowerSummary(AbstractState state, const Loop& loop, const LoopSummary& summary,
                  const BoundsChecks& checks, AbstractStates& applied, AbstractStates& rejected);

}  // namespace hotglass::brainfuck
