// Each kernel splits its argument into an entry of a table and a small remainder, and sums a few
// terms of the remainder's Taylor series: the method of P. T. P. Tang, "Table-lookup algorithms for
// elementary functions and their error analysis" (1991). Leading terms are added without rounding
// error, so that a result is within 0.6 units in the last place, or 0.7 for asin and acos.
//
// A kernel handles only ordinary arguments, as domains.h describes. A lane's result does not depend
// on its neighbours.
//
// Like lanes.h, this is only for files that are compiled for fused multiply-add.
#pragma once

#include <cfloat>
#include <numbers>
#include <utility>

#include "lang/formula/math/domains.h"

namespace hotglass::formula {
namespace {

// exp of anything smaller is a normal number, and so is half of it.
constexpr double kExpLimit = 707;

// Beyond this, three parts of pi are too few to find the remainder.
constexpr double kSineLimit = 0x1p20;

// Adding this rounds to a whole number, which lands in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;

// For two arguments in this range, the rounding errors of their products and quotient are normal.
constexpr double kModerateLimit = 0x1p300;

// c0 + c1 x + c2 x^2 + ..., two terms at a time, which halves the chain of dependent operations.
template <class V, class... Rest>
V polynomial(V x, double c0, double c1, Rest... rest) {
  const V pair = mulAdd(x, c1, c0);
  if constexpr (sizeof...(rest) == 0) {
    return pair;
  } else if constexpr (sizeof...(rest) == 1) {
    return mulAdd(x * x, rest..., pair);
  } else {
    return mulAdd(x * x, polynomial(x, rest...), pair);
  }
}

// a + b and its rounding error. The last place of `a` must be no finer than that of `b`.
template <class V>
Split<V> exactSum(V a, V b) {
  const V sum = a + b;
  return {sum, a - sum + b};
}

// exactSum() for operands of any magnitudes: Knuth's TwoSum.
template <class V>
Split<V> addExactly(V a, V b) {
  const V sum = a + b;
  const V roundedB = sum - a;
  return {sum, (a - (sum - roundedB)) + (b - roundedB)};
}

// The same number with a low part that is the rounding error of its high part.
template <class V>
Split<V> normalizeSplit(Split<V> number) {
  return exactSum(number.high, number.low);
}

// a * b + c and its rounding error. `c` must be zero, or at least about twice the product.
template <class V>
Split<V> mulAddExactly(V a, V b, V c) {
  const V sum = mulAdd(a, b, c);
  return {sum, mulAdd(a, b, c - sum)};
}

template <class V>
Split<V> exactProduct(V a, V b) {
  const V product = a * b;
  return {product, mulAdd(a, b, -product)};
}

// The quotient to twice the precision. The low part of each operand must be a rounding error.
template <class V>
Split<V> divideSplit(Split<V> dividend, Split<V> divisor) {
  const V inverse = 1.0 / divisor.high;
  const V quotient = dividend.high * inverse;
  const V residual =
      mulAdd(-quotient, divisor.high, dividend.high) + mulAdd(-quotient, divisor.low, dividend.low);
  return {quotient, residual * inverse};
}

// The product to twice the precision. The low part of each operand must be a rounding error.
template <class V>
Split<V> multiplySplit(Split<V> a, Split<V> b) {
  const Split<V> product = exactProduct(a.high, b.high);
  return {product.high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, product.low))};
}

// The square root to twice the precision. The low part of `square` must be a rounding error.
template <class V>
Split<V> computeSplitRoot(Split<V> square) {
  const V root = squareRoot(square.high);
  // The constant keeps the divisor from being zero.
  return {root, (mulAdd(-root, root, square.high) + square.low) / mulAdd(root, 2.0, kMinMagnitude)};
}

template <class V>
V roundSplit(Split<V> number) {
  return number.high + number.low;
}

// The nearest whole number of steps.
template <class V>
struct Steps {
  V count;
  decltype(bitsOf(V{})) bits;  // Its low bits are the count's.
};

template <class V>
Steps<V> stepsIn(V x, double stepsPerUnit) {
  const V shifted = mulAdd(x, stepsPerUnit, kRounder);
  return {shifted - kRounder, bitsOf(shifted)};
}

// Exponentials.

template <class V>
Steps<V> expStepsIn(V x) {
  return stepsIn(x, kExpSteps * std::numbers::log2e);
}

// 2^(steps / 128), as high * (1 + low).
template <class Bits>
auto powerOfTwo(Bits steps) {
  auto power = lookUp(kTables.powersOfTwo, steps & (kExpSteps - 1));
  power.high = fromBits(bitsOf(power.high) + (steps >> kExpBits << kMantissaBits));
  return power;
}

// 2^(steps / 128) exp(r), as high * (1 + low), where |r| is at most half a step.
template <class Bits, class V>
Split<V> expandExp(Bits steps, V r) {
  const Split<V> power = powerOfTwo(steps);
  return {power.high,
          mulAdd(r * r, polynomial(r, 1. / 2, 1. / 6, 1. / 24, 1. / 120), r + power.low)};
}

// exp(x + tail) 2^(extraSteps / 128), as high * (1 + low). The tail is tiny or absent.
template <class V, class Bits, class... Tail>
Split<V> computeScaledExp(Bits extraSteps, V x, Tail... tail) {
  const Steps<V> steps = expStepsIn(x);
  const V head = (mulAdd(-steps.count, kTables.expStep.high, x) + ... + tail);
  return expandExp(steps.bits + extraSteps, mulAdd(-steps.count, kTables.expStep.low, head));
}

// exp(x + tail), where |x| < kExpLimit and the tail is tiny or absent.
template <class V, class... Tail>
V computeUncheckedExp(V x, Tail... tail) {
  const Split<V> power = computeScaledExp(0, x, tail...);
  return mulAdd(power.high, power.low, power.high);
}

template <class V, class... Tail>
Attempt<V> computeExp(V x, Tail... tail) {
  const unsigned lanes = findLanesBelow(x, kExpLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  return {computeUncheckedExp(x, tail...), lanes};
}

template <class V>
Attempt<V> computeExp2(V x) {
  constexpr double kLimit = 1 - DBL_MIN_EXP;
  const unsigned lanes = findLanesBelow(x, kLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const Steps<V> steps = stepsIn(x, kExpSteps);
  const V r = mulAdd(steps.count, -1. / kExpSteps, x) * std::numbers::ln2;
  const Split<V> power = expandExp(steps.bits, r);
  return {mulAdd(power.high, power.low, power.high), lanes};
}

// With p the table's power of two, exp(x) - 1 = (p - 1) + p r + p (exp(r) - 1 - r).
template <class V>
Attempt<V> computeExpm1(V x) {
  const unsigned lanes = findLanesInRange(x, kExpLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  // Below this the result rounds to -1, and p r could underflow.
  const V minimum = broadcast<V>(-40);
  const V clamped = selectIfLess(x, minimum, minimum, x);
  const Steps<V> steps = expStepsIn(clamped);
  const Split<V> r{mulAdd(-steps.count, kTables.expStep.high, clamped),
                   -steps.count * kTables.expStep.low};
  const V whole = roundSplit(r);
  const Split<V> power = powerOfTwo(steps.bits);
  const V series = polynomial(whole, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720);
  const V rest = mulAdd(whole * whole, series, mulAdd(power.low, whole, power.low + r.low));

  const Split<V> base = addExactly(power.high, broadcast<V>(-1));
  const Split<V> tangent = mulAddExactly(power.high, r.high, base.high);
  return {copySign(tangent.high + mulAdd(power.high, rest, tangent.low + base.low), x), lanes};
}

// Logarithms.

// log x = known + log(1 + r)
template <class V>
struct ReducedLog {
  Split<V> known;  // Includes r, the first term of the series.
  V r;
};

template <class V>
unsigned findPositiveNormalLanes(V x) {
  return findLanesBetween(x, DBL_MIN, kInfinity);
}

template <class V>
ReducedLog<V> reduceLog(V x) {
  constexpr std::uint64_t kBias = std::uint64_t{kExponentBias} << kMantissaBits;
  const auto distance = bitsOf(x) + (kBias - kLogStart);
  const auto biasedOctave = distance >> kMantissaBits;
  const auto interval = distance >> (kMantissaBits - kLogBits) & (kLogSteps - 1);
  const V mantissa = fromBits(bitsOf(x) + kBias - (biasedOctave << kMantissaBits));
  const V octave = fromBits(biasedOctave + bitsOf(kRounder)) - (kRounder + kExponentBias);

  const V r = mulAdd(mantissa, lookUp(kTables.reciprocals, interval), -1.0);
  const Split<V> entry = lookUp(kTables.logarithms, interval);
  Split<V> known = exactSum(mulAdd(octave, kTables.shortLn2.high, entry.high), r);
  known.low += mulAdd(octave, kTables.shortLn2.low, entry.low);
  return {known, r};
}

template <class V>
V lowPartOfLog(const ReducedLog<V>& log) {
  const V series = polynomial(log.r, -1. / 2, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7, -1. / 8);
  return mulAdd(log.r * log.r, series, log.known.low);
}

template <class V>
Attempt<V> computeLog(V x) {
  const unsigned lanes = findPositiveNormalLanes(x);
  if (isRejectedScalar<V>(lanes)) return {};
  const ReducedLog<V> log = reduceLog(x);
  return {log.known.high + lowPartOfLog(log), lanes};
}

template <class V>
Attempt<V> computeScaledLog(V x, const Split<double>& factor) {
  const unsigned lanes = findPositiveNormalLanes(x);
  if (isRejectedScalar<V>(lanes)) return {};
  const ReducedLog<V> log = reduceLog(x);
  const V low = mulAdd(lowPartOfLog(log), factor.high, log.known.high * factor.low);
  return {mulAdd(log.known.high, factor.high, low), lanes};
}

template <class V>
Attempt<V> computeLog2(V x) {
  return computeScaledLog(x, kTables.log2OfE);
}

template <class V>
Attempt<V> computeLog10(V x) {
  return computeScaledLog(x, kTables.log10OfE);
}

// log(1 + t), where t > -1 and t.low is much smaller than t.high.
template <class V>
V computeUncheckedLog1p(Split<V> t) {
  t = normalizeSplit(t);
  const Split<V> sum = addExactly(broadcast<V>(1), t.high);
  ReducedLog<V> log = reduceLog(sum.high);
  log.known.low += (sum.low + t.low) / sum.high;
  // Below this limit `t` is the reduced argument, and the quotient's error would not be negligible.
  const V limit = broadcast<V>(0x1p-9);
  log = {selectIfLess(magnitude(t.high), limit, t, log.known),
         selectIfLess(magnitude(t.high), limit, t.high, log.r)};
  return log.known.high + lowPartOfLog(log);
}

template <class V>
Attempt<V> computeLog1p(V x) {
  // Beyond this limit 1 / x could underflow.
  const unsigned lanes = findLanesInRange(x, 1) | findLanesBetween(x, 1, 0x1p1020);
  if (isRejectedScalar<V>(lanes)) return {};
  return {copySign(computeUncheckedLog1p<V>({x, V{}}), x), lanes};
}

// log x to about 68 bits, for a positive normal `x`. The series' second term is added exactly too.
template <class V>
Split<V> computeSplitLog(V x) {
  const auto [known, r] = reduceLog(x);
  const Split<V> second = exactProduct(r, -0.5 * r);
  const Split<V> sum = exactSum(known.high, second.high);
  const V series = polynomial(r, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7, -1. / 8, 1. / 9);
  return exactSum(sum.high, mulAdd(r * r * r, series, known.low + second.low + sum.low));
}

// exp(y log x). The exponential magnifies the logarithm's error up to 700 times.
template <class V>
Attempt<V> computePow(V x, V y) {
  const unsigned lanes = findPositiveNormalLanes(x);
  if (isRejectedScalar<V>(lanes)) return {};
  // Outside this range of `y` the result is 1, or computeExp() rejects the lane.
  if (kLanes<V> == 1 && findLanesInRange(y, 1 / kMinMagnitude) == 0) return {};
  const Split<V> log = computeSplitLog(x);
  const Split<V> exponent = exactProduct(y, log.high);
  const Attempt<V> result = computeExp(exponent.high, mulAdd(y, log.low, exponent.low));
  return {result.value, result.ordinaryLanes & lanes};
}

// exp(log(|x|) / 3) with the sign of `x`, which must be normal.
template <class V>
V computeUncheckedCbrt(V x) {
  const ReducedLog<V> log = reduceLog(magnitude(x));
  const V third = log.known.high * (1. / 3);
  const V tail = (mulAdd(third, -3.0, log.known.high) + lowPartOfLog(log)) * (1. / 3);
  return timesSignOf(x, computeUncheckedExp(third, tail));
}

template <class V>
Attempt<V> computeCbrt(V x) {
  const unsigned lanes = findPositiveNormalLanes(magnitude(x));
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(lanes)) {
      // The C library's result for a subnormal depends on the processor.
      if (findLanesInRange(x, DBL_MIN, DBL_TRUE_MIN) == 0 || x == 0) return {};
      return {computeUncheckedCbrt(x * 0x1p108) * 0x1p-36, 1};
    }
  }
  return {computeUncheckedCbrt(x), lanes};
}

// Circular and hyperbolic functions.

// f(c + r) from f(c) and f'(c), for a function whose second derivative is kCurvature times itself:
// f(c) cos r + f'(c) sin r, or the same with cosh and sinh.
template <int kCurvature, class V>
Split<V> advance(Split<V> value, Split<V> slope, Split<V> r) {
  const V whole = r.high + r.low;
  const V square = kCurvature * whole * whole;
  const V even = polynomial(square, 1. / 2, 1. / 24, 1. / 720);
  const V odd = polynomial(square, 1. / 6, 1. / 120, 1. / 5040);
  const V curve = mulAdd(slope.high * whole, odd, value.high * even);

  const V tangent = mulAdd(slope.high, r.high, value.high);
  const V tangentError = mulAdd(slope.high, r.high, value.high - tangent);
  const V lowParts = mulAdd(slope.high, r.low, mulAdd(slope.low, r.high, value.low));
  return {tangent, mulAdd(square, curve, tangentError + lowParts)};
}

// An angle as a whole number of table steps plus a remainder.
template <class V>
struct ReducedAngle {
  Steps<V> steps;
  Split<V> r;
};

// `x` must not be negative.
template <class V>
ReducedAngle<V> reduceAngle(V x) {
  const Steps<V> steps = stepsIn(x, kSineSteps / (2 * std::numbers::pi));
  Split<V> r =
      exactSum(mulAdd(-steps.count, kTables.sineStep[0], x), -steps.count * kTables.sineStep[1]);
  r.low = mulAdd(-steps.count, kTables.sineStep[2], r.low);
  return {steps, r};
}

// The sine of the table angle nearest to `angle`, plus `quarterTurns` times pi / 2.
template <class V>
Split<V> lookUpSine(const ReducedAngle<V>& angle, int quarterTurns) {
  const auto index = angle.steps.bits + quarterTurns * (kSineSteps / 4);
  return lookUp(kTables.sines, index & (kSineSteps - 1));
}

template <class V>
Attempt<V> computeSin(V x) {
  const unsigned lanes = findLanesInRange(x, kSineLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const ReducedAngle<V> angle = reduceAngle(magnitude(x));
  const Split<V> sine = advance<-1>(lookUpSine(angle, 0), lookUpSine(angle, 1), angle.r);
  return {timesSignOf(x, roundSplit(sine)), lanes};
}

template <class V>
Attempt<V> computeCos(V x) {
  const unsigned lanes = findLanesBelow(x, kSineLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const ReducedAngle<V> angle = reduceAngle(magnitude(x));
  return {roundSplit(advance<-1>(lookUpSine(angle, 1), lookUpSine(angle, 2), angle.r)), lanes};
}

template <class V>
Attempt<V> computeTan(V x) {
  const unsigned lanes = findLanesInRange(x, kSineLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const ReducedAngle<V> angle = reduceAngle(magnitude(x));
  const Split<V> tableSine = lookUpSine(angle, 0);
  const Split<V> tableCosine = lookUpSine(angle, 1);
  const Split<V> sine = advance<-1>(tableSine, tableCosine, angle.r);
  const Split<V> cosine = advance<-1>(tableCosine, {-tableSine.high, -tableSine.low}, angle.r);
  const Split<V> ratio =
      divideSplit(exactSum(sine.high, sine.low), exactSum(cosine.high, cosine.low));
  return {timesSignOf(x, roundSplit(ratio)), lanes};
}

template <class V, bool kIsSine>
Attempt<V> computeHyperbolic(V x) {
  const unsigned lanes = kIsSine ? findLanesInRange(x, kExpLimit) : findLanesBelow(x, kExpLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const V size = magnitude(x);
  const Steps<V> steps = expStepsIn(size);
  const Split<V> r{mulAdd(-steps.count, kTables.expStep.high, size),
                   -steps.count * kTables.expStep.low};
  const Split<V> rising = powerOfTwo(steps.bits - kExpSteps);  // Both halved.
  const Split<V> falling = powerOfTwo(-steps.bits - kExpSteps);
  const auto combined = [&](double sign) {
    Split<V> sum = exactSum(rising.high, sign * falling.high);
    // On its own, the product of `falling`'s parts could underflow.
    sum.low = mulAdd(sign * falling.high, falling.low, mulAdd(rising.high, rising.low, sum.low));
    return sum;
  };
  const V value = kIsSine ? timesSignOf(x, roundSplit(advance<1>(combined(-1), combined(1), r)))
                          : roundSplit(advance<1>(combined(1), combined(-1), r));
  return {value, lanes};
}

template <class V>
Attempt<V> computeSinh(V x) {
  return computeHyperbolic<V, true>(x);
}

template <class V>
Attempt<V> computeCosh(V x) {
  return computeHyperbolic<V, false>(x);
}

// With T = tanh c and t = tanh r, tanh(c + r) = T + (1 - T^2) q, where q = t / (1 + T t).
// Both t and q are close to r, so only their differences from it are computed.
template <class V>
Attempt<V> computeTanh(V x) {
  const unsigned lanes = findLanesInRange(x, kInfinity);
  if (isRejectedScalar<V>(lanes)) return {};
  const V limit = V{} + kTanhLimit;
  const V size = magnitude(x) < limit ? magnitude(x) : limit;
  const Steps<V> steps = stepsIn(size, kTanhStepsPerUnit);
  const V r = mulAdd(steps.count, -1. / kTanhStepsPerUnit, size);
  const Split<V> entry = lookUp(kTables.tanhs, steps.bits - bitsOf(kRounder));

  const V tMinusR = r * r * r * polynomial(r * r, -1. / 3, 2. / 15, -17. / 315, 62. / 2835);
  const V product = mulAdd(entry.high, tMinusR, entry.high * r);
  const V qMinusR = mulAdd(-r, product, tMinusR) / (1.0 + product);
  const V square = entry.high * entry.high;
  const Split<V> sum = exactSum(entry.high, r);
  const V rest = mulAdd(1.0 - square, qMinusR, mulAdd(-square, r, sum.low + entry.low));
  return {timesSignOf(x, sum.high + rest), lanes};
}

// Inverse circular functions.

// quarterTurns * pi / 2 + factor * angle, where `quarterTurns` is 0, 1 or 2 and `factor` is a power
// of two with either sign. Unless the first term is zero, it must be the larger.
template <class V>
V addQuarterTurns(V quarterTurns, V factor, Split<V> angle) {
  const Split<V> sum = exactSum(quarterTurns * kTables.halfPi.high, factor * angle.high);
  return sum.high + (sum.low + mulAdd(factor, angle.low, quarterTurns * kTables.halfPi.low));
}

// With t the table point nearest to n / d, atan(n / d) = atan t + atan((n - t d) / (d + t n)).
template <class V>
Attempt<V> computeAtan2(V y, V x) {
  constexpr double kLimit = 1 / kMinMagnitude;
  const unsigned lanes = findLanesInRange(y, kLimit) & findLanesInRange(x, kLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const auto selectIfSteep = [&](V ifSteep, V otherwise) {
    return selectIfLess(magnitude(x), magnitude(y), ifSteep, otherwise);
  };
  const V n = selectIfSteep(magnitude(x), magnitude(y));
  const V d = selectIfSteep(magnitude(y), magnitude(x));
  const Steps<V> steps = stepsIn(n / d, kAtanStepsPerUnit);
  const V t = steps.count * (1. / kAtanStepsPerUnit);
  const V divisor = mulAdd(t, n, d);
  const Split<V> r = divideSplit<V>({mulAdd(-t, d, n), V{}}, {divisor, mulAdd(t, n, d - divisor)});

  const Split<V> entry = lookUp(kTables.atans, steps.bits & (kAtanTableSize - 1));
  const V square = r.high * r.high;
  const V series = polynomial(square, -1. / 3, 1. / 5, -1. / 7, 1. / 9);
  Split<V> angle = exactSum(entry.high, r.high);
  angle.low += mulAdd(square * r.high, series, entry.low + r.low);

  const V one = broadcast<V>(1);
  const V sign = timesSignOf(x, one);
  const V value =
      addQuarterTurns(selectIfSteep(one, one - sign), selectIfSteep(-sign, sign), angle);
  return {timesSignOf(y, value), lanes & lanesWhere(d > 0)};
}

template <class V>
Attempt<V> computeAtan(V x) {
  return computeAtan2(x, broadcast<V>(1));
}

// `ifInner` where |x| < 1/2, and `otherwise` elsewhere.
template <class V>
V selectIfInner(V x, V ifInner, V otherwise) {
  return selectIfLess(magnitude(x), broadcast<V>(0.5), ifInner, otherwise);
}

// asin |x| where |x| < 1/2, and elsewhere asin sqrt((1 - |x|) / 2), which is acos(|x|) / 2.
template <class V>
Split<V> computeReducedAsin(V x) {
  const V outerSquare = mulAdd(magnitude(x), -0.5, 0.5);
  const V root = squareRoot(outerSquare);
  // The constant keeps the divisor from being zero at |x| = 1.
  const V rootError = mulAdd(-root, root, outerSquare) / mulAdd(root, 2.0, kMinMagnitude);
  const V square = selectIfInner(x, x * x, outerSquare);
  const V argument = selectIfInner(x, magnitude(x), root);
  const V series = [&]<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
    return polynomial(square, kTables.asinCoefficients[kIndices]...);
  }(std::make_index_sequence<kAsinCoefficientCount>());
  return {argument, mulAdd(argument * square, series, selectIfInner(x, V{}, rootError))};
}

constexpr double kAsinLimit = 1 + DBL_EPSILON;

template <class V>
Attempt<V> computeAsin(V x) {
  const unsigned lanes = findLanesInRange(x, kAsinLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const V one = broadcast<V>(1);
  const V value = addQuarterTurns(selectIfInner(x, V{}, one),
                                  selectIfInner(x, one, broadcast<V>(-2)), computeReducedAsin(x));
  return {timesSignOf(x, value), lanes};
}

template <class V>
Attempt<V> computeAcos(V x) {
  const unsigned lanes = findLanesBelow(x, kAsinLimit);
  if (isRejectedScalar<V>(lanes)) return {};
  const V one = broadcast<V>(1);
  const V sign = timesSignOf(x, one);
  return {addQuarterTurns(selectIfInner(x, one, one - sign), selectIfInner(x, -sign, sign + sign),
                          computeReducedAsin(x)),
          lanes};
}

// Inverse hyperbolic functions.

// log(2 x), which is asinh x and acosh x from kModerateLimit up. It rejects any other `x`.
inline Attempt<double> computeLargeInverseHyperbolic(double x) {
  if (findLanesBetween(x, kModerateLimit, kInfinity) == 0) return {};
  const ReducedLog<double> log = reduceLog(x);
  const Split<double> sum = exactSum(log.known.high, kTables.shortLn2.high);
  return {sum.high + (lowPartOfLog(log) + (sum.low + kTables.shortLn2.low)), 1};
}

// sqrt(x^2 + addend), where `addend` is 1 or -1.
template <class V>
Split<V> computeRootOfSquarePlus(V x, double addend) {
  const Split<V> square = exactProduct(x, x);
  const Split<V> sum = addExactly(square.high, broadcast<V>(addend));
  return computeSplitRoot(exactSum(sum.high, sum.low + square.low));
}

// log(1 + t), where t = |x| + (sqrt(x^2 + 1) - 1).
template <class V>
Attempt<V> computeAsinh(V x) {
  const unsigned lanes = findLanesInRange(x, kModerateLimit);
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(lanes)) {
      const Attempt<double> large = computeLargeInverseHyperbolic(magnitude(x));
      return {timesSignOf(x, large.value), large.ordinaryLanes};
    }
  }
  const Split<V> root = computeRootOfSquarePlus(x, 1);
  const Split<V> t = exactSum(magnitude(x), root.high - 1.0);
  return {timesSignOf(x, computeUncheckedLog1p<V>({t.high, t.low + root.low})), lanes};
}

// log(1 + t), where t = sqrt(x^2 - 1) + (x - 1).
template <class V>
Attempt<V> computeAcosh(V x) {
  const unsigned lanes = findLanesBetween(x, 1, kModerateLimit);
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(lanes)) return computeLargeInverseHyperbolic(x);
  }
  const Split<V> root = computeRootOfSquarePlus(x, -1);
  const Split<V> t = exactSum(root.high, x - 1.0);
  return {computeUncheckedLog1p<V>({t.high, t.low + root.low}), lanes};
}

// log(1 + t) / 2, where t = 2 |x| / (1 - |x|).
template <class V>
Attempt<V> computeAtanh(V x) {
  const unsigned lanes = findLanesInRange(x, 1);
  if (isRejectedScalar<V>(lanes)) return {};
  const V size = magnitude(x);
  const Split<V> t = divideSplit<V>({size + size, V{}}, exactSum(broadcast<V>(1), -size));
  return {timesSignOf(x, 0.5 * computeUncheckedLog1p(t)), lanes};
}

// The rest.

// erf(c + r) = erf c + erf'(c) r (1 + h(1) / 2! + h(2) / 3! + ...), where h(n) is (-r)^n times the
// nth Hermite polynomial at c.
template <class V>
Attempt<V> computeErf(V x) {
  const unsigned lanes = findLanesInRange(x, kInfinity);
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(lanes)) {
      // The C library's result for a tiny argument depends on the processor.
      if (findLanesInRange(x, kMinMagnitude, DBL_TRUE_MIN) == 0) return {};
      const Split<double> slope = kTables.erfDerivatives[0];
      return {mulAdd(x, slope.high - 1 + slope.low, x), 1};
    }
  }
  const V limit = broadcast<V>(kErfLimit);
  const V size = selectIfLess(magnitude(x), limit, magnitude(x), limit);
  const Steps<V> steps = stepsIn(size, kErfStepsPerUnit);
  const V r = mulAdd(steps.count, -1. / kErfStepsPerUnit, size);
  const Split<V> value = lookUp(kTables.erfs, steps.bits - bitsOf(kRounder));
  const Split<V> slope = lookUp(kTables.erfDerivatives, steps.bits - bitsOf(kRounder));

  const V first = steps.count * (-2. / kErfStepsPerUnit) * r;
  V previous = broadcast<V>(1);
  V current = first;
  V series = 0.5 * first;
  double factorial = 2;
#pragma GCC unroll 8
  for (int n = 1; n < 8; ++n) {
    const V next = mulAdd(first, current, -2.0 * n * (r * r) * previous);
    previous = current;
    current = next;
    factorial *= n + 2;
    series = mulAdd(current, 1 / factorial, series);
  }

  const V tangent = mulAdd(slope.high, r, value.high);
  const V tangentError = mulAdd(slope.high, r, value.high - tangent);
  const V rest = mulAdd(slope.high * r, series, mulAdd(slope.low, r, value.low) + tangentError);
  return {timesSignOf(x, tangent + rest), lanes};
}

// The plain formula, and one step of Newton's method on its exact error.
template <class V>
V computeUncheckedHypot(V x, V y) {
  const Split<V> xx = exactProduct(x, x);
  const Split<V> yy = exactProduct(y, y);
  const Split<V> sum =
      exactSum(xx.high > yy.high ? xx.high : yy.high, xx.high > yy.high ? yy.high : xx.high);
  const V root = squareRoot(sum.high);
  const V error = mulAdd(-root, root, sum.high) + (sum.low + (xx.low + yy.low));
  return root + error / (root + root);
}

// The C library's hypot rounds differently on each processor, so it gets only the exact cases: an
// argument that is zero, not finite, or negligible beside the other.
inline Attempt<double> computeScaledHypot(double x, double y) {
  constexpr std::uint64_t kNegligibleDistance = std::uint64_t{60} << kMantissaBits;
  const std::uint64_t xBits = bitsOf(magnitude(x));
  const std::uint64_t yBits = bitsOf(magnitude(y));
  if (xBits >= bitsOf(kInfinity) || yBits >= bitsOf(kInfinity) || x == 0 || y == 0) return {};
  if ((xBits > yBits ? xBits - yBits : yBits - xBits) > kNegligibleDistance) return {};
  const double scale = magnitude(x) > 1 ? 0x1p-600 : 0x1p700;
  return {computeUncheckedHypot(x * scale, y * scale) / scale, 1};
}

inline bool areModerate(double x, double y) {
  return isBetween<false>(x, 1 / kModerateLimit, kModerateLimit) &&
         isBetween<false>(y, 1 / kModerateLimit, kModerateLimit);
}

template <class V>
Attempt<V> computeHypot(V x, V y) {
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(areModerate(x, y))) return computeScaledHypot(x, y);
    return {computeUncheckedHypot(x, y), 1};
  } else {
    // If only the larger argument is moderate, scaling changes no bit or the other is negligible.
    constexpr double kLimit = kModerateLimit * kModerateLimit;
    return {computeUncheckedHypot(x, y), findLanesBetween(x * x + y * y, 1 / kLimit, kLimit)};
  }
}

// Exact. Rounding can only make the quotient one too large, which a negative remainder shows.
template <class V>
Attempt<V> computeFmod(V x, V y) {
  if constexpr (kLanes<V> == 1) {
    if (isRejectedScalar<V>(areModerate(x, y))) return {};
  }
  const V divisor = magnitude(y);
  const V quotient = roundDown(magnitude(x) / divisor);
  const V rest = mulAdd(-quotient, divisor, magnitude(x));
  unsigned lanes = findLanesLess(quotient, 0x1p52);
  if constexpr (kLanes < V >> 1) {
    lanes &= findLanesBetween(divisor, 1 / kModerateLimit, kInfinity) &
             ~findTinyLanes(x, 1 / kModerateLimit);
  }
  return {timesSignOf(x, rest < 0 ? rest + divisor : rest), lanes};
}

}  // namespace
}  // namespace hotglass::formula
