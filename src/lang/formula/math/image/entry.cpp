// The entry point of the kernel image, which kernel_image.h describes. It may refer to no library.
#include "lang/formula/math/algorithms.h"
#include "lang/formula/math/functions.h"
#include "lang/formula/math/special_functions.h"

namespace hotglass::formula {
namespace {

template <Attempt<double> (*kKernel)(double)>
Attempt<double> callKernel(double x, double /*y*/) {
  return kKernel(x);
}

template <Attempt<double> (*kKernel)(double, double)>
Attempt<double> callKernel(double x, double y) {
  return kKernel(x, y);
}

template <int kArity>
using Kernel =
    std::conditional_t<kArity == 1, Attempt<double>(double), Attempt<double>(double, double)>;

}  // namespace

extern "C" [[gnu::flatten, gnu::section(".entry")]] double evaluateKernel(long function, double x,
                                                                          double y) {
  Attempt<double> attempt;
  if (isRoundingToNearest()) {
    switch (static_cast<MathFunction>(function)) {
#define X(id, name, arity)                                                        \
  case MathFunction::id:                                                          \
    attempt = callKernel<static_cast<Kernel<arity>*>(compute##id<double>)>(x, y); \
    break;
      HOTGLASS_KERNEL_FUNCTIONS(X)
#undef X
      default: break;
    }
  }
  return attempt.ordinaryLanes != 0 ? attempt.value : __builtin_nan("");
}

}  // namespace hotglass::formula
