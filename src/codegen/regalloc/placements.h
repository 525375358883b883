// The register allocator's results in terms of the IR, for people to read.
#pragma once

#include "codegen/codegen.h"
#include "codegen/machine_function.h"

namespace hotglass::codegen {

std::vector<Placement> listPlacements(MachineFunction& function);

}  // namespace hotglass::codegen
