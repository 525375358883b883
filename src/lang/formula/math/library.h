// The maths functions, for one double and for vectors of them.
//
// A function must give the same bits at every width, which the C library's vector versions do not.
// So it comes from algorithms.h where the processor has fused multiply-add, and otherwise from the
// C library, a lane at a time.
#pragma once

#include <optional>

#include "lang/formula/math/functions.h"
#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

// The function that an instruction on doubles stands for, if any.
std::optional<MathFunction> mathFunctionOf(Instruction instruction);

// MathLibrary::Kernels if this processor can run them.
MathLibrary getHostMathLibrary();

// Returns a C function of 1, 2, 4 or 8 lanes, as far as the processor has them. The scalar function
// is valid in any floating-point environment; the others need round-to-nearest and disabled traps.
void* getMathAddress(MathLibrary library, MathFunction function, int lanes = 1);

// A function of one argument ignores `second`.
double callMaths(MathLibrary library, MathFunction function, double first, double second);

}  // namespace hotglass::formula
