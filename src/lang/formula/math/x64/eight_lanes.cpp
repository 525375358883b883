// The only file that is compiled for AVX-512.
#include "lang/formula/math/entry_points.h"
#include "lang/formula/math/kernels.h"

namespace hotglass::formula {

void* eightLaneKernel(MathFunction function) { return findEntryPoint<Eight>(function); }

}  // namespace hotglass::formula
