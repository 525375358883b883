// Heuristics that select optimizations from a loop's structure and profile. None affects results.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/jit/idioms/vector_scan.h"
#include "lang/brainfuck/jit/lowering.h"

namespace hotglass::brainfuck {

ir::BranchProbability getEntryProbability(const Loop& loop);
ir::BranchProbability getRepeatProbability(const Loop& loop);

bool isWorthSearching(const Loop& loop, const Target& target);

// Whether the body is cheap to duplicate.
bool isSmall(const Loop& loop);

struct StridedLoopPlan {
  std::optional<VectorScan> vectorScan;
  int copies;  // Iterations peeled before `vectorScan`, or else the unroll factor.
};

// `rangeProducer` is the loop whose nonzero range `loop` skips first, or null.
StridedLoopPlan planStridedLoop(const Loop& loop, const Loop* rangeProducer, const Target& target);

// The body starts with a scan and ends with a loop of the opposite stride. The nonzero range of the
// latter lets the next iteration's scan skip cells.
struct CarriedScanRange {
  const Op* outwardScan;  // Enters the scan.
  const Loop* back;
};

// Returns nullopt unless `loop` has that structure and the profile shows a gain.
std::optional<CarriedScanRange> findCarriedScanRange(const Loop& loop, const Target& target);

// Returns the offsets of the cells to keep in registers across the back edge.
std::vector<std::int32_t> findCarriedCells(const Loop& loop, const Target& target);

// Returns the offsets that `loop` may write, or nullopt if it moves the pointer or is too large.
std::optional<std::vector<std::int32_t>> findChangedCells(const Loop& loop);

}  // namespace hotglass::brainfuck
