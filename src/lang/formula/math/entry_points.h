// The kernels as C functions that accept any argument, by falling back to the C library.
//
// Like lanes.h, this is only for files that are compiled for fused multiply-add.
#pragma once

#include <cmath>

#include "lang/formula/math/algorithms.h"
#include "lang/formula/math/functions.h"
#include "lang/formula/math/special_functions.h"

namespace hotglass::formula {
namespace {

// Valid in any floating-point environment.
template <auto kKernel, auto kFallback, class... Doubles>
[[gnu::flatten, gnu::noinline]] double evaluateScalar(Doubles... arguments) {
  if (isRoundingToNearest()) [[likely]] {
    const Attempt<double> attempt = kKernel(arguments...);
    if (attempt.ordinaryLanes != 0) [[likely]] {
      return attempt.value;
    }
  }
  return kFallback(arguments...);
}

// Recomputes the lanes of `value` that are not in `ordinaryLanes`.
template <auto kScalarFunction, class V, class... Vectors>
[[gnu::noinline]] V recomputeLanes(unsigned ordinaryLanes, V value, Vectors... arguments) {
  for (int lane = 0; lane < kLanes<V>; ++lane) {
    if ((ordinaryLanes >> lane & 1) == 0) value[lane] = kScalarFunction(arguments[lane]...);
  }
  return value;
}

// Requires round-to-nearest and disabled traps.
template <auto kKernel, auto kScalarFunction, class V, class... Vectors>
[[gnu::flatten]] V evaluateVector(Vectors... arguments) {
  const Attempt<V> attempt = kKernel(arguments...);
  if (attempt.ordinaryLanes == kAllLanes<V>) [[likely]] {
    return attempt.value;
  }
  return recomputeLanes<kScalarFunction>(attempt.ordinaryLanes, attempt.value, arguments...);
}

template <class V, int kArity>
struct EntryPoint {
  // The type of the function that takes one or two `Number`s and returns a `Result`.
  template <class Result, class Number>
  using Function = std::conditional_t<kArity == 1, Result(Number), Result(Number, Number)>;

  template <Function<Attempt<V>, V>* kKernel, Function<Attempt<double>, double>* kScalarKernel,
            Function<double, double>* kFallback>
  static void* getAddress() {
    constexpr Function<double, double>* kScalar = evaluateScalar<kScalarKernel, kFallback>;
    if constexpr (kLanes<V> == 1) {
      return reinterpret_cast<void*>(kScalar);
    } else {
      Function<V, V>* const vector = evaluateVector<kKernel, kScalar, V>;
      return reinterpret_cast<void*>(vector);
    }
  }
};

// Returns `function` for arguments of type V, or null if it has no kernel.
template <class V>
void* findEntryPoint(MathFunction function) {
  switch (function) {
#define X(id, name, arity) \
  case MathFunction::id:   \
    return EntryPoint<V, arity>::template getAddress<compute##id<V>, compute##id<double>, ::name>();
    HOTGLASS_KERNEL_FUNCTIONS(X)
#undef X
    default: return nullptr;
  }
}

}  // namespace
}  // namespace hotglass::formula
