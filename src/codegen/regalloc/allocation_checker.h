// Proves an allocation right, by running the function on symbols: each register and slot holds the
// name of a value, and every operand must find its own name where the allocator said it would be.
// The idea is that of regalloc2's checker. It shares nothing with the allocator but its output.
#pragma once

#include "codegen/machine_function.h"

namespace hotglass::codegen {

// Throws std::logic_error at the first fault.
void checkAllocation(MachineFunction& function, const RegisterFile& registers);

}  // namespace hotglass::codegen
