// The allocator's last steps: where to store spilled values, which slots they get, and in what
// order parallel moves happen.
#pragma once

#include "codegen/regalloc/liveness.h"

namespace hotglass::codegen {

// Until resolveMoves(), a slot is named by the value that it belongs to.
inline Location slotOf(ir::Value value) { return Location::inSlot(indexOf(value)); }

// One of the moves that all read before any writes, just before an instruction.
struct ParallelMove {
  Position position;
  Move move;
  bool isSpill;  // It only saves the value in its own slot, which could be done earlier instead.
  ir::BlockId block;
};

// Fills in the function's moves and slotBytes, and turns every slot's name into its offset.
//
// A cycle of moves is broken with the scratch register of its class. So a back end must copy from
// slot to slot through that of the other class.
void resolveMoves(MachineFunction& function, const Liveness& liveness,
                  const RegisterFile& registers, std::vector<ParallelMove>& moves);

}  // namespace hotglass::codegen
