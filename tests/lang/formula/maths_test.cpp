// The maths functions against the C library's long double ones, and against themselves.
#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>
#include <set>
#include <type_traits>

#include "lang/formula/math/library.h"
#include "tests/support/formula/test_environments.h"
#include "tests/support/process.h"

namespace hotglass::formula {
namespace {

using TwoLanes = double __attribute__((vector_size(16)));

constexpr double kOddValues[] = {0,   -0.0,    1,        -1,        0.5,     2,
                                 -3,  709.7,   710.4,    -745,      20,      1e22,
                                 NAN, DBL_MAX, INFINITY, -INFINITY, DBL_MIN, 5e-324};

int sampleCount() { return harness::isEmulated() ? 500 : 10'000; }

long double call(long double (*function)(long double), double x, double /*y*/) {
  return function(x);
}
long double call(long double (*function)(long double, long double), double x, double y) {
  return function(x, y);
}

long double reference(MathFunction function, double x, double y) {
  switch (function) {
#define X(id, name, arity) \
  case MathFunction::id: return call(name##l, x, y);
    HOTGLASS_MATH_FUNCTIONS(X)
#undef X
  }
  return NAN;
}

// In units of the last place.
double errorOf(double result, long double exact) {
  const auto nearest = static_cast<double>(exact);
  if (std::isnan(nearest)) return std::isnan(result) ? 0 : INFINITY;
  if (std::signbit(result) != std::signbit(nearest)) return INFINITY;
  if (result == nearest) return 0;
  const int exponent = std::max(std::ilogb(exact), DBL_MIN_EXP - 1) - (DBL_MANT_DIG - 1);
  return static_cast<double>(std::abs(result - exact) / std::ldexp(1.0L, exponent));
}

template <class Number>
Number call(MathFunction function, MathLibrary library, Number x, Number y) {
  void* address = getMathAddress(library, function, std::is_same_v<Number, TwoLanes> ? 2 : 1);
  return infoOf(function).arity == 1 ? reinterpret_cast<Number (*)(Number)>(address)(x)
                                     : reinterpret_cast<Number (*)(Number, Number)>(address)(x, y);
}

// Favours the places where a kernel's terms cancel.
double sample(std::mt19937_64& random) {
  const double unit = std::ldexp(random() >> 11, -53);
  switch (random() % 7) {
    case 0: return 4 * unit;
    case 1: return 1 + (unit - 0.5) / 30;
    case 2: return (unit - 0.5) / 10;
    case 3: return (unit - 0.5) * 40;
    case 4: return (unit - 0.5) * 1400;
    case 5: return static_cast<double>(random() % 600'000) * (std::numbers::pi / 2);
    default: return std::ldexp(unit, static_cast<int>(random() % 200) - 100);
  }
}

void check(MathFunction function, MathLibrary library, double x, double y, double tolerance) {
  const double result = call(function, library, x, y);
  const double lane = call(function, library, TwoLanes{NAN, x}, TwoLanes{1, y})[1];
  const double error = errorOf(result, reference(function, x, y));
  if (!(error <= tolerance) || errorOf(lane, result) != 0) {
    ADD_FAILURE() << std::hexfloat << infoOf(function).name << "(" << x << ", " << y << ") is "
                  << result << ", and " << lane << " in a vector; the error is "
                  << std::defaultfloat << error;
  }
}

double getCLibraryTolerance(MathFunction function) {
  using enum MathFunction;
  return function == Erfc || function == Tgamma || function == Lgamma ? 9 : 4;
}

TEST(Maths, IsAccurateAndTheSameInVectors) {
  // The C library promises no better, and the hyperbolic kernels use it near overflow.
  const auto getTolerance = [](MathLibrary library, MathFunction function) {
    if (library == MathLibrary::C) return getCLibraryTolerance(function);
    // KernelsAreAccurateInEachRange has the bounds for the arguments that the kernel handles.
    if (function == MathFunction::Lgamma) return getCLibraryTolerance(function);
    return function == MathFunction::Sinh || function == MathFunction::Cosh ? 2.0 : 1.0;
  };
  for (const MathLibrary library : std::set{MathLibrary::C, getHostMathLibrary()}) {
    for (std::size_t index = 0; index < std::size(kMathFunctions); ++index) {
      const auto function = static_cast<MathFunction>(index);
      for (const double x : kOddValues) {
        for (const double y : kOddValues)
          check(function, library, x, y, getTolerance(library, function));
      }
      std::mt19937_64 random(index);
      for (int i = 0; i < sampleCount() && !HasFailure(); ++i) {
        const double x = sample(random);
        check(function, library, x, sample(random), getTolerance(library, function));
      }
    }
  }
}

// Calls `visit(function, x, y)` on special arguments, and on samples of every magnitude.
template <class Visit>
void forEachTestCall(Visit visit) {
  for (std::size_t index = 0; index < std::size(kMathFunctions); ++index) {
    const auto function = static_cast<MathFunction>(index);
    for (const double x : kOddValues) {
      for (const double y : kOddValues) visit(function, x, y);
    }
    std::mt19937_64 random(index);
    const auto drawArgument = [&] {
      const int exponent = random() % 3 == 0 ? static_cast<int>(random() % 2100) - 1080 : 0;
      return std::ldexp(sample(random), exponent);
    };
    for (int i = 0; i < sampleCount() && !testing::Test::HasFailure(); ++i) {
      const double x = drawArgument();
      visit(function, x, drawArgument());
    }
  }
}

TEST(Maths, RaisesOnlyTheExceptionsOfTheCLibrary) {
  forEachTestCall([](MathFunction function, double x, double y) {
    const auto getExceptions = [&](MathLibrary library) {
      return collectExceptions([&] { call(function, library, x, y); });
    };
    EXPECT_EQ(getExceptions(getHostMathLibrary()) & ~(getExceptions(MathLibrary::C) | FE_INEXACT),
              0)
        << std::hexfloat << infoOf(function).name << "(" << x << ", " << y << ")";
  });
}

TEST(Maths, IsAccurateInEveryFloatEnvironment) {
  forEachTestCall([](MathFunction function, double x, double y) {
    const long double exact = reference(function, x, y);
    const auto isFlushed = [](double value) { return std::fpclassify(value) == FP_SUBNORMAL; };
    const bool mayOverflow = std::abs(exact) >= DBL_MAX;
    if (mayOverflow || !std::isnormal(static_cast<double>(exact)) || isFlushed(x) || isFlushed(y))
      return;
    for (const auto& [name, environment] : getTestEnvironments()) {
      double result = 0;
      {
        const ScopedFloatEnvironment scope({}, environment);
        result = call(function, getHostMathLibrary(), x, y);
      }
      EXPECT_LE(errorOf(result, exact), getCLibraryTolerance(function) + 1)
          << std::hexfloat << infoOf(function).name << "(" << x << ", " << y << ") with " << name;
    }
  });
}

// Changing a function changes the digest, which must then be the same on x86-64 and AArch64.
TEST(Maths, HasTheSameBitsOnEveryProcessor) {
  if (getHostMathLibrary() != MathLibrary::Kernels) GTEST_SKIP() << "no fused multiply-add";
  std::uint64_t digest = 0;
  for (std::size_t index = 0; index < std::size(kMathFunctions); ++index) {
    const auto add = [&](double x, double y) {
      const double result = call(static_cast<MathFunction>(index), getHostMathLibrary(), x, y);
      digest = 31 * digest + (std::isnan(result) ? 1 : std::bit_cast<std::uint64_t>(result));
    };
    for (const double x : kOddValues) {
      for (const double y : kOddValues) add(x, y);
    }
    std::mt19937_64 random(index);
    for (int i = 0; i < 4000; ++i) {
      const double scale = i % 8 == 0 ? 0x1p700 : i % 8 == 1 ? 0x1p-1000 : 1;
      const double x = scale * sample(random);
      add(x, scale * sample(random));
    }
  }
  EXPECT_EQ(digest, 12770495274062267477U);
}

TEST(Maths, CbrtKernelIsExactOnCubes) {
  if (getHostMathLibrary() != MathLibrary::Kernels) GTEST_SKIP() << "no fused multiply-add";
  for (int i = -2000; i <= 2000; ++i) {
    const double root = i;
    ASSERT_EQ(callMaths(MathLibrary::Kernels, MathFunction::Cbrt, root * root * root, 0), root);
  }
}

TEST(Maths, KernelsAreAlmostCorrectlyRounded) {
  if (getHostMathLibrary() != MathLibrary::Kernels) GTEST_SKIP() << "no fused multiply-add";
  using enum MathFunction;
  for (const MathFunction function :
       {Exp, Log,  Log2, Log10, Pow,   Sin, Cos,   Sinh,  Cosh,  Tanh,  Hypot, Cbrt,
        Tan, Asin, Acos, Atan,  Atan2, Erf, Asinh, Acosh, Atanh, Expm1, Log1p, Exp2}) {
    std::mt19937_64 random(1);
    for (int i = 0; i < sampleCount() && !HasFailure(); ++i) {
      const double x = sample(random);
      // A result near the end of the range magnifies the error of pow's logarithm the most.
      const double y = function == Pow ? 700 / std::log(x) : sample(random);
      const bool overflows =
          (function == Sinh || function == Cosh || function == Expm1) && std::abs(x) > 700;
      const double tolerance = function == Asin || function == Acos ? 0.7 : 0.6;
      if (!overflows) check(function, getHostMathLibrary(), x, y, tolerance);
    }
  }
}

TEST(Maths, KernelsAreAccurateInEachRange) {
  if (getHostMathLibrary() != MathLibrary::Kernels) GTEST_SKIP() << "no fused multiply-add";
  using enum MathFunction;
  struct Range {
    MathFunction function;
    double start;
    double end;
    double tolerance = 0.6;
  };
  constexpr Range kRanges[] = {{Asinh, 0, 4},         {Asinh, 0, -1e308}, {Acosh, 1, 4},
                               {Acosh, 1, 1e308},     {Atanh, 0, 1},      {Atanh, -1, 0},
                               {Expm1, 0, 700},       {Expm1, 0, -700},   {Log1p, -1, 1},
                               {Log1p, 0, -1},        {Log1p, 0, 1e300},  {Exp2, 0, 1020},
                               {Exp2, 0, -1020},      {Erfc, 0, 26.5},    {Erfc, 0, -7},
                               {Erfc, 26.5, 29, 0.8}, {Tgamma, 0, 9},     {Tgamma, 8, 171.6},
                               {Tgamma, 0, -170},     {Tgamma, -3, -2},   {Tgamma, -170, -185, 0.8},
                               {Lgamma, 0, 9},        {Lgamma, 1, 0},     {Lgamma, 1, 2},
                               {Lgamma, 2, 1},        {Lgamma, 2, 3},     {Lgamma, 8, 1e305},
                               {Lgamma, 0, -2},       {Lgamma, -20, -1e9}};
  for (const auto& [function, start, end, tolerance] : kRanges) {
    std::mt19937_64 random(1);
    for (int i = 0; i < sampleCount() && !HasFailure(); ++i) {
      // Every second sample has a distance from `start` that is uniform in its logarithm.
      const int exponent = i % 2 == 0 ? 0 : static_cast<int>(random() % 60);
      const double fraction = std::ldexp(random() >> 11, -53 - exponent);
      check(function, MathLibrary::Kernels, start + (end - start) * fraction, 0, tolerance);
    }
  }
}

// The gamma kernels skip the steps that no lane needs.
TEST(Maths, GammaLanesAreIndependent) {
  for (const MathFunction function : {MathFunction::Tgamma, MathFunction::Lgamma}) {
    constexpr double kArguments[] = {-30.3, -2.457, -1, -0.3, 0, 0.3, 0.5, 1, 2, 7.9, 8, 30.3, 200};
    for (const double x : kArguments) {
      const double expected = call(function, getHostMathLibrary(), x, 0.0);
      for (const double other : kArguments) {
        const TwoLanes lanes = call(function, getHostMathLibrary(), TwoLanes{x, other}, TwoLanes{});
        EXPECT_EQ(errorOf(lanes[0], expected), 0)
            << infoOf(function).name << "(" << x << ") with " << other << " in the other lane";
      }
    }
  }
}

TEST(Maths, HasTheSpecialValuesOfC) {
  using enum MathFunction;
  struct SpecialValue {
    MathFunction function;
    double argument;
    double expected;
  };
  constexpr SpecialValue kSpecialValues[] = {{Asinh, -0.0, -0.0},
                                             {Asinh, -INFINITY, -INFINITY},
                                             {Acosh, 1, 0},
                                             {Acosh, 0.5, NAN},
                                             {Atanh, -0.0, -0.0},
                                             {Atanh, -1, -INFINITY},
                                             {Atanh, 2, NAN},
                                             {Expm1, -0.0, -0.0},
                                             {Expm1, -INFINITY, -1},
                                             {Expm1, -100, -1},
                                             {Log1p, -0.0, -0.0},
                                             {Log1p, -1, -INFINITY},
                                             {Log1p, -2, NAN},
                                             {Exp2, -INFINITY, 0},
                                             {Exp2, 1024, INFINITY},
                                             {Erfc, 0, 1},
                                             {Erfc, -INFINITY, 2},
                                             {Erfc, 30, 0},
                                             {Tgamma, -0.0, -INFINITY},
                                             {Tgamma, -2, NAN},
                                             {Tgamma, 172, INFINITY},
                                             {Tgamma, -200.5, -0.0},
                                             {Lgamma, 1, 0},
                                             {Lgamma, 2, 0},
                                             {Lgamma, -2, INFINITY},
                                             {Lgamma, -INFINITY, INFINITY}};
  const MathLibrary library = getHostMathLibrary();
  for (const auto& [function, x, expected] : kSpecialValues) {
    SCOPED_TRACE(testing::Message() << infoOf(function).name << "(" << x << ")");
    EXPECT_EQ(errorOf(call(function, library, x, 0.0), expected), 0);
    EXPECT_EQ(errorOf(call(function, library, TwoLanes{x, x}, TwoLanes{})[0], expected), 0);
  }
}

TEST(Maths, KernelsAreExactOnFactorialsAndPowersOfTwo) {
  if (getHostMathLibrary() != MathLibrary::Kernels) GTEST_SKIP() << "no fused multiply-add";
  double factorial = 1;
  for (int n = 1; n <= 22; ++n) {
    factorial *= n;
    EXPECT_EQ(callMaths(MathLibrary::Kernels, MathFunction::Tgamma, n + 1, 0), factorial);
  }
  for (int n = -1074; n <= 1023; ++n) {
    ASSERT_EQ(callMaths(MathLibrary::Kernels, MathFunction::Exp2, n, 0), std::ldexp(1.0, n));
  }
}

}  // namespace
}  // namespace hotglass::formula
