// Fast versions of the maths functions, for processors with fused multiply-add.
#pragma once

#include "lang/formula/math/functions.h"

namespace hotglass::formula {

// The function for 1, 2, 4 or 8 lanes, or null if it has no kernel. Only a processor that can run
// it may ask.
void* fusedKernel(MathFunction function, int lanes);

// The part of that which needs AVX-512.
void* eightLaneKernel(MathFunction function);

}  // namespace hotglass::formula
