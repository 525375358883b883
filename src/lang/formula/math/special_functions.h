// The kernels of erfc, tgamma and lgamma, built from the parts in algorithms.h.
//
// Like lanes.h, this is only for files that are compiled for fused multiply-add.
#pragma once

#include "lang/formula/math/algorithms.h"

namespace hotglass::formula {
namespace {

// An exponential that may be out of range is computed times or divided by kExpScale, so that only
// the final multiplication can overflow or underflow.
constexpr double kExpScale = 0x1p256;
constexpr int kExpScaleSteps = 256 * kExpSteps;

// y(x) = exp(x^2) erfc x, for 0 <= x <= kErfcLimit, by its Taylor series at a table point c. The
// derivatives follow from y' = 2 c y - 2 / sqrt(pi) and y(n + 1) = 2 c y(n) + 2 n y(n - 1).
template <class V>
Split<V> computeScaledErfc(V x) {
  const Steps<V> steps = stepsIn(x, kErfcStepsPerUnit);
  const V r = mulAdd(steps.count, -1. / kErfcStepsPerUnit, x);
  const V twiceC = steps.count * (2. / kErfcStepsPerUnit);
  const Split<V> value = lookUp(kSpecialTables.scaledErfcs, steps.bits - bitsOf(kRounder));

  const Split<double> erfSlope = kTables.erfDerivatives[0];
  const Split<V> product = exactProduct(twiceC, value.high);
  Split<V> slope = exactSum(broadcast<V>(-erfSlope.high), product.high);
  slope.low += mulAdd(twiceC, value.low, product.low - erfSlope.low);

  V previous = value.high;
  V current = roundSplit(slope) * r;  // The nth derivative times r^n.
  V series{};
  double factorial = 1;
#pragma GCC unroll 12
  for (int n = 1; n < 12; ++n) {
    const V next = mulAdd(twiceC * r, current, 2.0 * n * (r * r) * previous);
    previous = current;
    current = next;
    factorial *= n + 1;
    series = mulAdd(current, 1 / factorial, series);
  }

  const Split<V> tangent = mulAddExactly(slope.high, r, value.high);
  return {tangent.high, series + (mulAdd(slope.low, r, value.low) + tangent.low)};
}

// exp(-x^2) computeScaledErfc(|x|), or 2 minus that for a negative `x`.
template <class V>
Attempt<V> computeErfc(V x) {
  // Below 2^-60 the result is 1, and the series could underflow.
  const unsigned lanes = findLanesInRange(x, kInfinity, 0x1p-60);
  if (isRejectedScalar<V>(lanes)) return {};
  const V limit = selectIfLess(x, V{}, broadcast<V>(kErfLimit), broadcast<V>(kErfcLimit));
  const V size = selectIfLess(magnitude(x), limit, magnitude(x), limit);
  const Split<V> factor = computeScaledErfc(size);
  const Split<V> exponent = exactProduct(size, -size);
  const Split<V> power = computeScaledExp(kExpScaleSteps, exponent.high, exponent.low);

  const V signedPower = selectIfLess(x, V{}, -power.high, power.high);
  const V offset = selectIfLess(x, V{}, broadcast<V>(2 * kExpScale), V{});
  const Split<V> sum = mulAddExactly(signedPower, factor.high, offset);
  const V rest = mulAdd(power.low, roundSplit(factor), factor.low);
  return {(sum.high + mulAdd(signedPower, rest, sum.low)) * (1 / kExpScale), lanes};
}

// lgamma z for z = x, or for z = x + 1 where x < kLogGammaStart. `x` must be below kStirlingStart.
// The factors z - 1 and z - 2 keep the relative error small at the zeros.
template <class V>
Split<V> computeTabulatedLogGamma(V x) {
  constexpr std::uint64_t kWidth = std::uint64_t{1} << kLogGammaIntervalShift;
  const V one = broadcast<V>(1);
  const V shift = selectIfLess(x, broadcast<V>(kLogGammaStart), one, V{});
  const auto bits = bitsOf(x + shift);
  const auto interval =
      (bits - bitsOf(kLogGammaStart)) >> kLogGammaIntervalShift & (kLogGammaIntervalCount - 1);
  const V midpoint = fromBits((bits & -kWidth) + kWidth / 2);
  const V r = x - (midpoint - shift);

  V series{};
#pragma GCC unroll 8
  for (int index = kLogGammaPairCount - 1; index >= 0; --index) {
    const auto [even, odd] = lookUp(kSpecialTables.logGammaPairs[index], interval);
    series = mulAdd(r * r, series, mulAdd(odd, r, even));
  }
  const Split<V> value = lookUp(kSpecialTables.logGammaValues, interval);
  const Split<V> slope = lookUp(kSpecialTables.logGammaSlopes, interval);
  Split<V> quotient = mulAddExactly(slope.high, r, value.high);
  quotient.low = mulAdd(r * r, series, mulAdd(slope.low, r, value.low) + quotient.low);

  const V zMinusOne = x - (one - shift);
  const Split<V> factors = multiplySplit<V>({zMinusOne, V{}}, exactSum(-one, zMinusOne));
  return multiplySplit(factors, normalizeSplit(quotient));
}

// lgamma x, from kStirlingStart up.
template <class V>
Split<V> computeStirlingLogGamma(V x) {
  // Beyond this limit the series is negligible, and its powers could underflow.
  const V limit = broadcast<V>(0x1p60);
  const V inverse = 1.0 / selectIfLess(x, limit, x, limit);
  const V series = [&]<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
    return polynomial(inverse * inverse, kSpecialTables.stirlingCoefficients[kIndices]...);
  }(std::make_index_sequence<kStirlingCoefficientCount>());

  const Split<V> log = computeSplitLog(x);
  const Split<V> product =
      multiplySplit<V>(exactSum(x, broadcast<V>(-0.5)), {log.high - 1.0, log.low});
  const Split<double> constant = kSpecialTables.stirlingConstant;
  const Split<V> sum = exactSum(product.high, broadcast<V>(constant.high));
  return exactSum(sum.high, mulAdd(inverse, series, sum.low + (product.low + constant.low)));
}

// sin(pi x) / pi, for a positive `x`.
template <class V>
Split<V> computeSinPiOverPi(V x) {
  const V halfTurns = mulAdd(roundDown(0.5 * x), -2.0, x);
  const Steps<V> steps = stepsIn(halfTurns, 0.5 * kSineSteps);
  const V quarterTurns = 2.0 * mulAdd(steps.count, -2. / kSineSteps, halfTurns);
  Split<V> r = exactProduct(quarterTurns, broadcast<V>(kTables.halfPi.high));
  r.low = mulAdd(quarterTurns, kTables.halfPi.low, r.low);
  const ReducedAngle<V> angle{steps, r};
  const Split<V> sine = advance<-1>(lookUpSine(angle, 0), lookUpSine(angle, 1), r);
  const Split<double> inversePi = kSpecialTables.inversePi;
  return multiplySplit<V>(normalizeSplit(sine),
                          {broadcast<V>(inversePi.high), broadcast<V>(inversePi.low)});
}

template <class V>
struct LogGamma {
  Split<V> log;  // Of the gamma function's magnitude. The low part is a rounding error.
  V sign;        // Any number with the gamma function's sign.
};

// The lanes that are not poles, and in which lgamma neither overflows nor is just -log |x|.
template <class V>
unsigned findGammaLanes(V x) {
  const unsigned lanes = findLanesBetween(magnitude(x), kMinMagnitude, 0x1p1014);
  if (isRejectedScalar<V>(lanes)) return 0;
  return lanes & ~(findLanesLess(x, 0) & lanesWhere(roundDown(x) == x));
}

// Reduces `x` by gamma(x) = gamma(x + 1) / x and gamma(-x) = -pi / (x sin(pi x) gamma(x)). A step
// that no lane needs is skipped, which changes no lane's result.
template <class V>
LogGamma<V> computeLogGamma(V x) {
  const V size = magnitude(x);
  const unsigned tabulatedLanes = findLanesLess(size, kStirlingStart);
  Split<V> log{};
  if (tabulatedLanes != 0) log = normalizeSplit(computeTabulatedLogGamma(size));
  if (tabulatedLanes != kAllLanes<V>) {
    log = selectIfLess(size, broadcast<V>(kStirlingStart), log, computeStirlingLogGamma(size));
  }
  const V one = broadcast<V>(1);
  if (findLanesLess(x, kLogGammaStart) == 0) return {log, one};

  const V start = broadcast<V>(kLogGammaStart);
  Split<V> divisor{selectIfLess(size, start, size, one), V{}};
  if (findLanesLess(x, 0) != 0) {
    const V factor = -selectIfLess(size, start, one, size);
    divisor =
        selectIfLess(x, V{}, multiplySplit<V>(computeSinPiOverPi(size), {factor, V{}}), divisor);
  }
  const Split<V> divisorLog = computeSplitLog(magnitude(divisor.high));
  const Split<V> sum = addExactly(timesSignOf(x, log.high), -divisorLog.high);
  const V low = timesSignOf(x, log.low) - (divisorLog.low + divisor.low / divisor.high);
  return {exactSum(sum.high, sum.low + low), divisor.high};
}

template <class V>
Attempt<V> computeTgamma(V x) {
  unsigned lanes = findGammaLanes(x);
  if (isRejectedScalar<V>(lanes)) return {};
  const auto [log, sign] = computeLogGamma(x);
  // Beyond this limit the result is zero or infinite.
  lanes &= findLanesLess(magnitude(log.high), 750);
  if (isRejectedScalar<V>(lanes)) return {};
  const auto selectIfBelowOne = [&](double ifBelow, double otherwise) {
    return selectIfLess(log.high, V{}, broadcast<V>(ifBelow), broadcast<V>(otherwise));
  };
  const V extraSteps = selectIfBelowOne(kRounder + kExpScaleSteps, kRounder - kExpScaleSteps);
  const Split<V> power = computeScaledExp(bitsOf(extraSteps) - bitsOf(kRounder), log.high, log.low);
  const V scale = selectIfBelowOne(1 / kExpScale, kExpScale);
  return {timesSignOf(sign, mulAdd(power.high, power.low, power.high) * scale), lanes};
}

template <class V>
Attempt<V> computeLgamma(V x) {
  const unsigned lanes = findGammaLanes(x);
  if (isRejectedScalar<V>(lanes)) return {};
  const V value = computeLogGamma(x).log.high;
  // Near a negative zero of the function, the terms of the reflection formula cancel.
  const unsigned cancelledLanes = findLanesLess(x, 0) & findLanesLess(magnitude(value), 0x1p-6);
  return {value, lanes & ~cancelledLanes};
}

}  // namespace
}  // namespace hotglass::formula
