// The kernels' tables and constants. The compiler computes them from their definitions.
#pragma once

#include <cstdint>

namespace hotglass::formula {

// A number to twice the precision of its parts: the unevaluated sum of both.
template <class V>
struct Split {
  V high;
  V low;
};

inline constexpr int kMantissaBits = 52;
inline constexpr int kExponentBias = 1023;

// exp steps by a 128th of an octave. Entry j is 2^(j / 128), with a low part that is relative to
// the high one.
inline constexpr int kExpBits = 7;
inline constexpr int kExpSteps = 1 << kExpBits;

// log cuts the octave around 1 into 128 intervals, by the leading bits of the mantissa. The first
// starts near the square root of a half, and one has 1 in its middle.
inline constexpr int kLogBits = 7;
inline constexpr int kLogSteps = 1 << kLogBits;
inline constexpr std::uint64_t kLogStart = 0x3FE6'B000'0000'0000;

// sin steps by a 256th of a turn, and tanh by a 32nd up to where it rounds to 1.
inline constexpr int kSineSteps = 256;
inline constexpr int kTanhStepsPerUnit = 32;
inline constexpr int kTanhLimit = 20;

// atan steps by a 64th up to 1. Its table is padded to a power of two, so an index can be masked.
inline constexpr int kAtanStepsPerUnit = 64;
inline constexpr int kAtanTableSize = 2 * kAtanStepsPerUnit;

// erf steps by a 32nd up to where it rounds to 1.
inline constexpr int kErfStepsPerUnit = 32;
inline constexpr int kErfLimit = 6;
inline constexpr int kErfTableSize = kErfLimit * kErfStepsPerUnit + 1;

// erfc steps by an 8th up to where it rounds to 0.
inline constexpr int kErfcStepsPerUnit = 8;
inline constexpr int kErfcLimit = 28;
inline constexpr int kErfcTableSize = kErfcLimit * kErfcStepsPerUnit + 1;

// lgamma has a polynomial for each 8th of the four octaves from kLogGammaStart to kStirlingStart.
inline constexpr double kLogGammaStart = 0.5;
inline constexpr double kStirlingStart = 8;
inline constexpr int kLogGammaIntervalShift = kMantissaBits - 3;
inline constexpr int kLogGammaIntervalCount = 32;
inline constexpr int kLogGammaPairCount = 5;

inline constexpr int kAsinCoefficientCount = 13;
inline constexpr int kStirlingCoefficientCount = 7;

struct alignas(16) Tables {
  Split<double> powersOfTwo[kExpSteps];
  Split<double> sines[kSineSteps];
  Split<double> tanhs[kTanhLimit * kTanhStepsPerUnit + 1];
  Split<double> atans[kAtanTableSize];
  Split<double> erfs[kErfTableSize];
  Split<double> erfDerivatives[kErfTableSize];

  // For each interval, roughly one over its middle: so roughly that a number of the interval times
  // this, minus one, is exact. And minus the logarithm of that.
  double reciprocals[kLogSteps];
  Split<double> logarithms[kLogSteps];

  // Its high part and those of `logarithms` end in zeros, so that they multiply and add exactly.
  Split<double> shortLn2;

  Split<double> expStep;
  Split<double> log2OfE;
  Split<double> log10OfE;

  // In three parts. The second is short, so that its product with a count of steps is exact.
  double sineStep[3];

  Split<double> halfPi;

  // The polynomial P with asin x = x + x^3 P(x^2) for x up to a half, constant term first.
  double asinCoefficients[kAsinCoefficientCount];
};

// The tables of special_functions.h. They are a separate constant expression, because compilers
// limit the steps of each.
struct alignas(16) SpecialTables {
  Split<double> scaledErfcs[kErfcTableSize];  // exp(x^2) erfc x

  // For each interval, the polynomial for lgamma(x) / ((x - 1) (x - 2)) in the distance from the
  // interval's midpoint. The coefficients from the third on are in pairs, so that one load gets
  // two.
  Split<double> logGammaValues[kLogGammaIntervalCount];
  Split<double> logGammaSlopes[kLogGammaIntervalCount];
  Split<double> logGammaPairs[kLogGammaPairCount][kLogGammaIntervalCount];

  // lgamma x = (x - 1/2) (log x - 1) + stirlingConstant + P(1 / x^2) / x, from kStirlingStart up.
  Split<double> stirlingConstant;
  double stirlingCoefficients[kStirlingCoefficientCount];

  Split<double> inversePi;
};

// Hidden, so that the kernel image addresses them without a global offset table.
[[gnu::visibility("hidden")]] extern const Tables kTables;
[[gnu::visibility("hidden")]] extern const SpecialTables kSpecialTables;

}  // namespace hotglass::formula
