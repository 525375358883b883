// Solves the recurrence of one path through a loop.
//
// Let an iteration map the cells x to M(x). If each cell's step M(x) - x is invariant, k iterations
// add k times the step. Equations that are needed for this, or to keep other equations invariant,
// become preconditions of the summary; a typical one is that a temporary cell is zero.
#pragma once

#include <optional>

#include "lang/brainfuck/loop_summary/loop_summary.h"
#include "lang/brainfuck/loop_summary/symbolic_state.h"

namespace hotglass::brainfuck {

// `iteration` starts with the loop's test, and has no net pointer movement.
std::optional<LoopSummary> solveIterations(SymbolicState iteration, std::uint32_t cellMask);

// `period` is `periodMinusOne` iterations of a summary and one of another path. `limit` is the
// remaining trip count; the path condition may assume that it exceeds `periodMinusOne`.
std::optional<LoopSummary> solvePeriods(SymbolicState period, const Polynomial& limit,
                                        const Polynomial& periodMinusOne, std::uint32_t cellMask);

}  // namespace hotglass::brainfuck
