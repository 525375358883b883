// Moves stack items between the AbstractState and memory.
#pragma once

#include "lang/forth/jit/ir_builder.h"

namespace hotglass::forth {

// Caches the top items of the data and float stacks, behind an underflow check.
void fetchItems(IrBuilder& b, int cellCount, int floatCount = 0);

// Pops the inputs of a callee, and returns the cells, then the floats, deepest first.
std::vector<Value> popArguments(IrBuilder& b, int cellCount, int floatCount);

// Checks that both stacks have kStackMargin free cells. Precedes each loop, call and return.
void emitStackCheck(IrBuilder& b);

// Across a call, the data stack pointer is an argument and a result, and Vm::fp is up to date.
Value spillStacks(IrBuilder& b);
void reloadStacks(IrBuilder& b, Value dataPointer);

// Stores all cached items and removes them from the cache.
void evictItems(IrBuilder& b);

// Depth 0 is the top return-stack item. An exposed return stack is accessed in memory.
Value getReturnItem(IrBuilder& b, int depth);
void pushReturnItem(IrBuilder& b, Value item);

// Returns the offset from Frame::returnBase of the item at `depth`. Depth -1 is the first free
// cell.
Cell computeReturnOffset(IrBuilder& b, Cell depth);

}  // namespace hotglass::forth
