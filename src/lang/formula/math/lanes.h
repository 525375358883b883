// Lets one template compute on a double, or on a vector of them, with the same roundings.
//
// Only for files that are compiled for fused multiply-add. All of it has internal linkage, so that
// the linker cannot pick such a copy of a function for code that runs on any processor.
#pragma once

#include <cstdint>
#include <type_traits>

#ifdef __aarch64__
#include "lang/formula/math/arm64/vectors.h"
#else
#include "lang/formula/math/x64/vectors.h"
#endif

namespace hotglass::formula {
namespace {

template <class V>
constexpr int kLanes = sizeof(V) / sizeof(std::uint64_t);

// The mask with a bit for each lane.
template <class V>
constexpr unsigned kAllLanes = (1U << kLanes<V>)-1;

inline std::uint64_t bitsOf(double a) { return __builtin_bit_cast(std::uint64_t, a); }
inline TwoWords bitsOf(Two a) { return __builtin_bit_cast(TwoWords, a); }
inline double fromBits(std::uint64_t a) { return __builtin_bit_cast(double, a); }
inline Two fromBits(TwoWords a) { return __builtin_bit_cast(Two, a); }

inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

// a * b + c, rounded once. Any of them may be a plain double.
template <class A, class B, class C>
auto mulAdd(A a, B b, C c) {
  const decltype(a * b + c) zero{};
  return fused(a - zero, b - zero, c - zero);
}

inline double squareRoot(double a) { return squareRoot(Two{a, a})[0]; }
inline double roundDown(double a) { return roundDown(Two{a, a})[0]; }

inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

inline double magnitude(double a) { return __builtin_fabs(a); }
template <class V>
V magnitude(V a) {
  return fromBits(bitsOf(a) & ~kSignBit);
}

// `a`, negated if `sign` is negative.
template <class V>
V timesSignOf(V sign, V a) {
  return fromBits(bitsOf(a) ^ (bitsOf(sign) & kSignBit));
}
inline double timesSignOf(double sign, double a) {
  return timesSignOf(Two{sign, sign}, Two{a, a})[0];
}

template <class V>
V copySign(V a, V sign) {
  return timesSignOf(sign, magnitude(a));
}

// The lanes in which a comparison holds, a bit for each.
template <class Comparison>
unsigned lanesWhere(Comparison holds) {
  if constexpr (sizeof holds >= sizeof(Two)) {
    return signsOf(
        __builtin_bit_cast(std::conditional_t<sizeof holds == sizeof(Two), Two, Widest>, holds));
  } else {
    return holds;
  }
}

template <class V>
unsigned findLanesLess(V a, double b) {
  return lanesWhere(a < b);
}

// `ifLess` in each lane where a < b, and `otherwise` in the rest. The scalar form does not branch.
template <class V>
V selectIfLess(V a, V b, V ifLess, V otherwise) {
  return a < b ? ifLess : otherwise;
}
// AArch64 has a scalar select instruction. There, clang would also widen the operations that follow
// a vector select, and the unused lane would raise exceptions.
#ifndef __aarch64__
inline double selectIfLess(double a, double b, double ifLess, double otherwise) {
  return selectIfLess(Two{a, a}, Two{b, b}, Two{ifLess, ifLess}, Two{otherwise, otherwise})[0];
}
#endif

template <class V>
Split<V> selectIfLess(V a, V b, Split<V> ifLess, Split<V> otherwise) {
  return {selectIfLess(a, b, ifLess.high, otherwise.high),
          selectIfLess(a, b, ifLess.low, otherwise.low)};
}

template <class V>
V broadcast(double value) {
  return value - V{};
}

inline double lookUp(const double* table, std::uint64_t i) { return table[i]; }
inline Two lookUp(const double* table, TwoWords i) { return Two{table[i[0]], table[i[1]]}; }
inline Split<double> lookUp(const Split<double>* table, std::uint64_t i) { return table[i]; }

}  // namespace
}  // namespace hotglass::formula
