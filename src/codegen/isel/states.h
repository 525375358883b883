// Turns a FrameState instruction into operands before register allocation, and into tables after
// it.
#pragma once

#include "codegen/codegen.h"
#include "codegen/machine_function.h"

namespace hotglass::codegen {

// Adds the operands of the instruction's state, if it has one. They come after its uses.
void addStateOperands(MachineFunction& function, MachineInst& inst);

// Appends the frames of the instruction's state to the tables. The caller sets the site's offset.
Safepoint describeSafepoint(MachineFunction& function, const MachineInst& inst, MachineCode& code);

}  // namespace hotglass::codegen
