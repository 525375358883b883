// Translates the instructions that are neither branches nor calls of a word.
#pragma once

#include "lang/forth/jit/calling_convention.h"

namespace hotglass::forth {

// Translates any such instruction. It fetches the operands, and then calls the functions below.
void translateBuiltin(IrBuilder& b, const Instruction& instruction);

void translatePrimitive(IrBuilder& b, const Instruction& instruction);  // See vm/primitives.h.
void translateCatch(IrBuilder& b);
void translateThrow(IrBuilder& b, const Instruction& instruction);

}  // namespace hotglass::forth
