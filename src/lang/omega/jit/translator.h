// Translates a quote or a loop into one IR function, by abstract interpretation of its items.
//
// Each component depends only on those before it:
//
//   IrBuilder          tagged values, and the facts about them that hold on every path
//   AbstractState      the stack, locals and variables on the current path
//   FrameStateBuilder  the inlined frames, and the frame states that describe them
//   GuardBuilder       checks and speculation
//   BuiltinCall        the operands of a built-in, for its translate...() function
//   StackBuilder       the stack in memory
//   NameTranslator     lookups, locals and variables
//   Inliner            the inlining budget
//   CallTranslator     calls and conditionals
//   LoopTranslator     the header and phis of one loop
#pragma once

#include "lang/omega/jit/compilation.h"

namespace hotglass::omega {

// The function takes the stack from memory and leaves it there. If `start` is a loop's frame, the
// function is an OSR entry, and takes the address of that frame.
ir::Function translateEntry(Compilation& compilation, const Frame& start);

ir::Function translateSpecialization(Compilation& compilation, Specialization& specialization);

}  // namespace hotglass::omega
