// The stages that each back end supplies, in the order that generate() runs them. The build picks
// the one folder that defines them, along with codegen.h's questions about the processor.
#pragma once

#include "codegen/codegen.h"
#include "codegen/emit/block_layout.h"

namespace hotglass::codegen {

// Whether the back end can encode `inst` at this CPU level. If not, it is expanded into other
// instructions. `hasUniformCount` says that a vector shift has one constant count for all lanes.
bool canEncode(const ir::Inst& inst, bool hasUniformCount, Cpu cpu);

void selectInstructions(MachineFunction& function, Cpu cpu);

// `few` leaves only as many as the largest instruction needs.
RegisterFile registerFileFor(ir::Convention convention, bool few);

MachineCode emit(MachineFunction& function, const BlockLayout& layout, const Options& options);

}  // namespace hotglass::codegen
