// A scan transfer moves a number to a distant cell one unit per iteration, scanning there and back:
// [->>[>>]<+<[<<]]. If an iteration writes no cell that it scans and returns to its start, all
// later iterations take the same path, so their additions become multiplications.
#pragma once

#include <optional>
#include <vector>

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/jit/abstract_state.h"
#include "support/function_ref.h"

namespace hotglass::brainfuck {

class ScanTransferIdiom {
 public:
  // Lowers an Enter, with the pointer at its cell.
  using LowerScan = FunctionRef<AbstractState(const Op& enter, AbstractState state)>;

  // Returns nullopt unless the body of `loop` consists of additions and scans in both directions.
  static std::optional<ScanTransferIdiom> match(const Loop& loop);

  // Lowers one iteration, and records the addresses that it accesses.
  AbstractState lowerIteration(AbstractState state, LowerScan lowerScan);

  // On the back edge of that iteration, applies all others but the last, unless a run-time check
  // fails.
  AbstractState lowerRemainingIterations(AbstractState state) const;

 private:
  // Two cells share a lane if their distance is a multiple of the GCD of the scans' strides.
  struct Step {
    const Op* op;
    std::int32_t lane;
    ir::Value address{};  // Of its cell, or where its scan starts.
    ir::Value end{};      // Where its scan ends.
  };

  bool findCounter();
  void forEachHazard(const AbstractState& state, FunctionRef<void(ir::Value)> visit) const;

  std::vector<Step> steps_;  // One for each operation of the body.
  std::size_t counter_ = 0;
  ir::Value startPointer_{};
};

}  // namespace hotglass::brainfuck
