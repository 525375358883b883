// Emits calls and returns under the conventions that tiering_manager.h describes.
#pragma once

#include "lang/forth/jit/stacks.h"

namespace hotglass::forth {

// Returns the result types of a register entry or a service: the cells, then the floats.
std::vector<Type> getResultTypes(StackEffect data, StackEffect floats);

// Emits the poll and the stack checks that must precede a call with the stacks in memory.
void emitCallChecks(IrBuilder& b);

// As emitCallChecks(), and checks that `xt` is in the range of execution tokens.
void emitIndirectCallChecks(IrBuilder& b, Value xt);

// Calls the stack entry of `xt`. Returns its data stack pointer, which is null if it threw.
// `catchRecord` has the fields of a CatchRecord if the caller is CATCH.
Value emitStackEntryCall(IrBuilder& b, Value xt, ir::Values catchRecord = {});

// As emitStackEntryCall(), then propagates a throw and reloads the stacks.
void emitStackCall(IrBuilder& b, Value xt);

// Runs `xt` in a nested interpreter, and returns the new data stack pointer.
Value emitNestedInterpreter(IrBuilder& b, Value dataPointer, Value xt, Value callerState);

// As emitNestedInterpreter(), and spills and reloads the stacks.
void emitInterpreterCall(IrBuilder& b, Value xt);

// Returns from the function.
void emitReturn(IrBuilder& b);

// Returns from an OSR entry. The interpreter continues at `next`.
void emitOsrExit(IrBuilder& b, Position next);

}  // namespace hotglass::forth
