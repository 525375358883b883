// Decides which arguments a kernel handles. The rest go to the C library.
//
// The kernels' argument reductions and exact sums need round-to-nearest. Otherwise, a scalar kernel
// runs in the host's floating-point environment. It tests its arguments first, with
// integer comparisons, and then computes no intermediate value that is infinite, invalid or
// subnormal. So it raises no exception but inexact, and flush-to-zero does not affect it, unless
// the result itself overflows or underflows. A vector kernel runs with traps disabled, so it
// computes every lane and discards those that it does not handle.
//
// A vector kernel may handle more arguments than the scalar one only where its result is the same
// as the C library's, such as sin(0).
//
// Like lanes.h, this is only for files that are compiled for fused multiply-add.
#pragma once

#include "lang/formula/math/lanes.h"

namespace hotglass::formula {
namespace {

// The powers of a smaller argument could underflow in a kernel's polynomial.
constexpr double kMinMagnitude = 0x1p-100;

constexpr double kInfinity = __builtin_inf();

template <class V>
struct Attempt {
  V value = V{};
  unsigned ordinaryLanes = 0;  // Those in which the value is right.
};

// Whether a kernel must return before it computes.
template <class V>
bool isRejectedScalar(unsigned ordinaryLanes) {
  return kLanes<V> == 1 && __builtin_expect(ordinaryLanes == 0, 0);
}

// Whether low <= |x| < high, or if kIsSigned, whether low <= x < high. Both limits are positive.
template <bool kIsSigned>
bool isBetween(double x, double low, double high) {
  // The upper bits suffice for most limits, which then fit in an instruction.
  constexpr int kShift = kIsSigned ? 32 : 31;
  if (static_cast<std::uint32_t>(bitsOf(low) | bitsOf(high)) == 0) {
    const auto getUpperBits = [](double a) {
      return static_cast<std::uint32_t>(bitsOf(a) >> kShift);
    };
    return getUpperBits(x) - getUpperBits(low) < getUpperBits(high) - getUpperBits(low);
  }
  return bitsOf(kIsSigned ? x : magnitude(x)) - bitsOf(low) < bitsOf(high) - bitsOf(low);
}

// The lanes with low <= x < high, for positive `low` and `high`.
template <class V>
unsigned findLanesBetween(V x, double low, double high) {
  if constexpr (kLanes<V> == 1) {
    return isBetween<true>(x, low, high);
  } else {
    return findLanesLess(x, high) & ~findLanesLess(x, low);
  }
}

// The lanes of a vector with 0 < |x| < low, whether or not subnormals are flushed.
template <class V>
unsigned findTinyLanes(V x, double low) {
  // Decrementing the bits of zero gives a NaN, which is not less than anything.
  return findLanesLess(fromBits(bitsOf(magnitude(x)) - 1), fromBits(bitsOf(low) - 1));
}

// The lanes with low <= |x| < high, and in a vector also those that are zero.
template <class V>
unsigned findLanesInRange(V x, double high, double low = kMinMagnitude) {
  if constexpr (kLanes<V> == 1) {
    return isBetween<false>(x, low, high);
  } else {
    return findLanesLess(magnitude(x), high) & ~findTinyLanes(x, low);
  }
}

// A cheaper findLanesInRange() for a function that rounds to a constant below kMinMagnitude.
template <class V>
unsigned findLanesBelow(V x, double high) {
  if constexpr (kLanes<V> == 1) {
    return findLanesInRange(x, high);
  } else {
    return findLanesLess(magnitude(x), high);
  }
}

}  // namespace
}  // namespace hotglass::formula
