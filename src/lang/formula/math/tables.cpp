#include "lang/formula/math/tables.h"

#include <array>
#include <bit>

namespace hotglass::formula {
namespace {

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif
static_assert(1 + Quad(0x1p-112) != 1, "the tables need 113 bits");

// Enough for any of the series below to converge.
constexpr int kTerms = 40;

// Pi to 160 bits.
constexpr double kPi[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109};

constexpr Quad exponential(Quad x) {
  Quad sum = 1;
  for (int n = kTerms; n > 0; --n) sum = 1 + sum * x / n;
  return sum;
}

constexpr Quad sine(Quad x) {
  Quad sum = 1;
  for (int n = kTerms; n > 0; n -= 2) sum = 1 - sum * x * x / (n * (n + 1));
  return sum * x;
}

// 2 atanh((x - 1) / (x + 1)), for x from a half to 2.
constexpr Quad logarithm(Quad x) {
  const Quad z = (x - 1) / (x + 1);
  Quad sum = 0;
  for (int n = 2 * kTerms + 1; n > 0; n -= 2) sum = sum * z * z + Quad(1) / n;
  return 2 * z * sum;
}

constexpr Quad kQuadPi = Quad(kPi[0]) + kPi[1];
constexpr Quad kLn2 = logarithm(2);
constexpr Quad kLogOfPi = kLn2 + logarithm(kQuadPi / 2);

constexpr double roundToMultiple(Quad x, double unit) {
  return static_cast<std::int64_t>(x / unit + (x < 0 ? -0.5 : 0.5)) * unit;
}

constexpr Split<double> split(Quad x, double high) { return {high, static_cast<double>(x - high)}; }
constexpr Split<double> split(Quad x) { return split(x, static_cast<double>(x)); }

// Leaves room for any double's exponent as a factor.
constexpr Split<double> splitShort(Quad x) { return split(x, roundToMultiple(x, 0x1p-42)); }

constexpr void addExponentials(Tables& tables) {
  const Quad step = kLn2 / kExpSteps;
  tables.expStep = split(step);
  const Quad factor = exponential(step);
  Quad power = 1;
  for (Split<double>& entry : tables.powersOfTwo) {
    entry = split(power);
    entry.low /= entry.high;
    power *= factor;
  }
}

constexpr void addLogarithms(Tables& tables) {
  tables.shortLn2 = splitShort(kLn2);
  tables.log2OfE = split(1 / kLn2);
  tables.log10OfE = split(1 / (3 * kLn2 + logarithm(1.25)));

  constexpr std::uint64_t kWidth = std::uint64_t{1} << (kMantissaBits - kLogBits);
  for (int j = 0; j < kLogSteps; ++j) {
    const auto middle = std::bit_cast<double>(kLogStart + j * kWidth + kWidth / 2);
    tables.reciprocals[j] = roundToMultiple(1 / middle, middle < 1 ? 0x1p-7 : 0x1p-8);
    tables.logarithms[j] = splitShort(-logarithm(tables.reciprocals[j]));
  }
}

constexpr void addSines(Tables& tables) {
  constexpr int kHalfTurn = kSineSteps / 2;
  const double middle = roundToMultiple(kPi[1], 0x1p-78);
  tables.sineStep[0] = kPi[0] / kHalfTurn;
  tables.sineStep[1] = middle / kHalfTurn;
  tables.sineStep[2] = (kPi[1] - middle + kPi[2]) / kHalfTurn;

  // By symmetry, so that the zeros are exact.
  for (int j = 1; j <= kHalfTurn / 2; ++j) {
    const Quad value = sine(kQuadPi * j / kHalfTurn);
    tables.sines[j] = tables.sines[kHalfTurn - j] = split(value);
    tables.sines[kHalfTurn + j] = tables.sines[kSineSteps - j] = split(-value);
  }
}

constexpr void addTanhs(Tables& tables) {
  const Quad factor = exponential(Quad(2) / kTanhStepsPerUnit);
  Quad power = 1;
  for (Split<double>& entry : tables.tanhs) {
    entry = split((power - 1) / (power + 1));
    power *= factor;
  }
}

// Euler's series, whose terms at least halve for `x` up to 1.
constexpr Quad computeAtan(Quad x) {
  const Quad ratio = x * x / (1 + x * x);
  Quad sum = 1;
  for (int n = 3 * kTerms; n > 0; --n) sum = 1 + sum * ratio * (2 * n) / (2 * n + 1);
  return sum * x / (1 + x * x);
}

constexpr void addAtans(Tables& tables) {
  tables.halfPi = {kPi[0] / 2, kPi[1] / 2};
  for (int j = 0; j <= kAtanStepsPerUnit; ++j) {
    tables.atans[j] = split(computeAtan(Quad(j) / kAtanStepsPerUnit));
  }
}

// erf x = erf'(x) (x + 2 x^3 / 3 + 4 x^5 / 15 + ...), with erf'(x) = 2 exp(-x^2) / sqrt(pi).
constexpr void addErfs(Tables& tables) {
  Quad derivative = 2 / exponential(kLogOfPi / 2);
  const Quad decay = 1 / exponential(Quad(1) / (kErfStepsPerUnit * kErfStepsPerUnit));
  Quad factor = decay;  // decay^(2j + 1), the ratio of entry j + 1 to entry j.
  for (int j = 0; j < kErfTableSize; ++j) {
    const Quad x = Quad(j) / kErfStepsPerUnit;
    Quad sum = 1;
    for (int n = kTerms + j / 2; n > 0; --n) sum = 1 + sum * 2 * x * x / (2 * n + 1);
    tables.erfs[j] = split(derivative * x * sum);
    tables.erfDerivatives[j] = split(derivative);
    derivative *= factor;
    factor *= decay * decay;
  }
}

// (asin x - x) / x^3, for `square` = x^2 up to a quarter.
constexpr Quad computeAsinTail(Quad square) {
  Quad sum = 1;
  for (int n = kTerms; n > 1; --n) {
    sum = 1 + sum * square * (2 * n - 1) * (2 * n - 1) / (2 * n * (2 * n + 1));
  }
  return sum / 6;
}

// The polynomial that equals `function` at the Chebyshev nodes of the interval `midpoint` +-
// `radius`, which is close to minimax. The constant term is first.
template <int kCount, class Function>
constexpr std::array<Quad, kCount> interpolateFunction(Function function, Quad midpoint,
                                                       Quad radius) {
  Quad nodes[kCount]{};
  Quad coefficients[kCount]{};
  for (int i = 0; i < kCount; ++i) {
    nodes[i] = midpoint + radius * sine(Quad(kPi[0]) * (2 * i + 1 - kCount) / (2 * kCount));
    coefficients[i] = function(nodes[i]);
  }
  // Newton's divided differences, which are then expanded into the monomial basis.
  for (int order = 1; order < kCount; ++order) {
    for (int i = kCount - 1; i >= order; --i) {
      coefficients[i] = (coefficients[i] - coefficients[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  for (int node = kCount - 2; node >= 0; --node) {
    for (int i = node; i < kCount - 1; ++i) coefficients[i] -= nodes[node] * coefficients[i + 1];
  }
  return std::to_array(coefficients);
}

constexpr void addAsinCoefficients(Tables& tables) {
  const auto coefficients =
      interpolateFunction<kAsinCoefficientCount>(computeAsinTail, 0.125, 0.125);
  for (int i = 0; i < kAsinCoefficientCount; ++i) {
    tables.asinCoefficients[i] = static_cast<double>(coefficients[i]);
  }
}

constexpr Tables computeTables() {
  Tables tables{};
  addExponentials(tables);
  addLogarithms(tables);
  addSines(tables);
  addTanhs(tables);
  addAtans(tables);
  addErfs(tables);
  addAsinCoefficients(tables);
  return tables;
}

// Integrates y' = 2 x y - 2 / sqrt(pi) toward zero by Taylor series. In that direction an error
// decays as exp(x^2) does, so the initial value, 2 beyond the table's end, may be arbitrary.
constexpr void addScaledErfcs(SpecialTables& tables) {
  const Quad step = Quad(-1) / kErfcStepsPerUnit;
  const Quad erfSlope = 2 / exponential(kLogOfPi / 2);
  Quad value = 0;
  for (int j = kErfcTableSize + 2 * kErfcStepsPerUnit; j > 0; --j) {
    const Quad x = Quad(j) / kErfcStepsPerUnit;
    Quad previous = value;
    Quad term = (2 * x * value - erfSlope) * step;
    for (int n = 2; n <= kTerms; ++n) {
      value += term;
      const Quad next = 2 * step * (x * term + step * previous) / n;
      previous = term;
      term = next;
    }
    if (j <= kErfcTableSize) tables.scaledErfcs[j - 1] = split(value);
  }
}

// log x, for x of at least 1.
constexpr Quad computeLargeLog(Quad x) {
  const std::uint64_t exponent =
      std::bit_cast<std::uint64_t>(static_cast<double>(x)) >> kMantissaBits;
  const auto power = std::bit_cast<double>(exponent << kMantissaBits);
  return (exponent - kExponentBias) * kLn2 + logarithm(x / power);
}

constexpr Quad kStirlingConstant = (kLn2 + kLogOfPi - 1) / 2;

constexpr Quad computeStirlingHead(Quad x) {
  return (x - 0.5) * (computeLargeLog(x) - 1) + kStirlingConstant;
}

// Stirling's series at x + 64, where six terms give 85 bits, and the recurrence back to `x`.
constexpr Quad computeLogGamma(Quad x) {
  constexpr int kShift = 64;
  constexpr Quad kBernoulliNumbers[] = {Quad(1) / 6,   Quad(-1) / 30, Quad(1) / 42,
                                        Quad(-1) / 30, Quad(5) / 66,  Quad(-691) / 2730};
  Quad product = 1;
  for (int i = 0; i < kShift; ++i) product *= x + i;
  const Quad shifted = x + kShift;
  Quad series = 0;
  for (int k = std::size(kBernoulliNumbers); k > 0; --k) {
    series = series / (shifted * shifted) + kBernoulliNumbers[k - 1] / (2 * k * (2 * k - 1));
  }
  return computeStirlingHead(shifted) + series / shifted - computeLargeLog(product);
}

constexpr void addLogGammas(SpecialTables& tables) {
  constexpr std::uint64_t kWidth = std::uint64_t{1} << kLogGammaIntervalShift;
  for (int j = 0; j < kLogGammaIntervalCount; ++j) {
    const std::uint64_t startBits = std::bit_cast<std::uint64_t>(kLogGammaStart) + j * kWidth;
    const auto midpoint = std::bit_cast<double>(startBits + kWidth / 2);
    const auto computeQuotient = [&](Quad distance) {
      const Quad x = midpoint + distance;
      return computeLogGamma(x) / ((x - 1) * (x - 2));
    };
    const auto coefficients = interpolateFunction<2 + 2 * kLogGammaPairCount>(
        computeQuotient, 0, midpoint - std::bit_cast<double>(startBits));
    tables.logGammaValues[j] = split(coefficients[0]);
    tables.logGammaSlopes[j] = split(coefficients[1]);
    for (int pair = 0; pair < kLogGammaPairCount; ++pair) {
      tables.logGammaPairs[pair][j] = {static_cast<double>(coefficients[2 * pair + 2]),
                                       static_cast<double>(coefficients[2 * pair + 3])};
    }
  }
}

constexpr void addStirlingCoefficients(SpecialTables& tables) {
  const auto computeTail = [](Quad inverseSquare) {
    const Quad x = exponential(computeLargeLog(1 / inverseSquare) / 2);
    return (computeLogGamma(x) - computeStirlingHead(x)) * x;
  };
  const Quad radius = 0.5 / (kStirlingStart * kStirlingStart);
  const auto coefficients =
      interpolateFunction<kStirlingCoefficientCount>(computeTail, radius, radius);
  for (int i = 0; i < kStirlingCoefficientCount; ++i) {
    tables.stirlingCoefficients[i] = static_cast<double>(coefficients[i]);
  }
  tables.stirlingConstant = split(kStirlingConstant);
}

constexpr SpecialTables computeSpecialTables() {
  SpecialTables tables{};
  addScaledErfcs(tables);
  addLogGammas(tables);
  addStirlingCoefficients(tables);
  tables.inversePi = split(1 / kQuadPi);
  return tables;
}

}  // namespace

constexpr Tables kTables = computeTables();
constexpr SpecialTables kSpecialTables = computeSpecialTables();

}  // namespace hotglass::formula
