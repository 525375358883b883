// Register allocation for any target: one linear scan over the blocks, splitting as it goes.
//
// Assumes SSA form without critical edges, in an order where dominators come first and loops are
// together. A value stays in its register until that is needed, when the one whose next use is
// furthest away moves to its slot; it gets a second chance at that use (Traub, Holloway and
// Smith, "Quality and Speed in Linear-scan Register Allocation"). Loop headers choose their
// registers ahead, by pressure and by the weight of the uses inside (Braun and Hack, "Register
// Spilling and Live-Range Splitting for SSA-Form Programs"). Constants are rematerialized at each
// use.
//
// Guarantees that every operand's location meets its constraint. Costs what Liveness does, plus a
// search of each register's uses for each eviction.
#pragma once

#include "codegen/machine_function.h"

namespace hotglass::codegen {

void allocateRegisters(MachineFunction& function, const RegisterFile& registers);

}  // namespace hotglass::codegen
