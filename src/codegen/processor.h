// Facts about the processor that make no difference to the IR. Each back end supplies them.
#pragma once

#include "codegen/codegen.h"

namespace hotglass::codegen {

// Whether C functions that are called from compiled code may use fused multiply-add.
bool fusesMultiplyAdd(Cpu cpu);

// Whether every core sees code that is written to an address that has never held any, unasked.
bool fetchesNewCodeUnasked();

}  // namespace hotglass::codegen
