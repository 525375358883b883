#include "lang/formula/math/kernels.h"

#include "lang/formula/math/entry_points.h"

namespace hotglass::formula {

void* fusedKernel(MathFunction function, int lanes) {
#ifdef __x86_64__
  if (lanes == kMaxLanes) return eightLaneKernel(function);
#endif
  if (lanes == kLanes<Widest>) return findEntryPoint<Widest>(function);
  return lanes == kLanes<Two> ? findEntryPoint<Two>(function) : findEntryPoint<double>(function);
}

}  // namespace hotglass::formula
