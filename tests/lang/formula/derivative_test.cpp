// Derivatives, against finite differences and between forward and reverse mode.
#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "lang/formula/syntax/builtins.h"
#include "support/format.h"
#include "tests/support/formula/random_formula.h"

namespace hotglass::formula {
namespace {

using Point = std::array<double, 3>;

constexpr std::string_view kVariables[] = {"x", "y", "z"};
constexpr Scope kScope{.variables = kVariables, .allowsResultList = true};
constexpr Scope kJacobianScope{
    .variables = kVariables, .allowsResultList = true, .jacobianVariables = kVariables};

const runtime::Options kCompiled;
const runtime::Options kInterpreted{runtime::JitMode::Off};

std::vector<double> evaluateAll(const Formula& formula, const Point& point) {
  std::vector<double> results(formula.program().resultCount);
  formula.evaluateAll(point.data(), results.data());
  return results;
}

double evaluateText(const std::string& text, const Point& point) {
  return evaluateAll(Formula(makeSpan(text), kScope, kCompiled), point)[0];
}

std::string nestDiff(std::string expression, int order) {
  std::string prefix;
  for (int index = 0; index < order; ++index) {
    prefix += "diff(";
    expression += ", x)";
  }
  return prefix + expression;
}

// The five-point central difference.
double estimateDerivative(const Formula& formula, const Point& point, std::size_t variableIndex) {
  constexpr double kStep = 0x1p-14;
  const auto evaluateAt = [&](int stepCount) {
    Point shifted = point;
    shifted[variableIndex] += stepCount * kStep;
    return evaluateAll(formula, shifted)[0];
  };
  return (8 * (evaluateAt(1) - evaluateAt(-1)) - (evaluateAt(2) - evaluateAt(-2))) / (12 * kStep);
}

// Checks both modes for `expression` and its first two derivatives with respect to x.
void expectFiniteDifferences(const std::string& definitions, const std::string& expression) {
  constexpr Point kPoints[] = {
      {0.3, 0.8, 1.9}, {1.7, 0.6, -0.4}, {-0.65, 2.3, 0.2}, {4.2, -1.1, 3.3}};
  int comparisonCount = 0;
  for (int order = 0; order < 3; ++order) {
    const std::string text = nestDiff(expression, order);
    SCOPED_TRACE(definitions + text);
    const Formula function(makeSpan(definitions + text), kScope, kInterpreted);
    const Formula forward(
        makeSpan(formatted("{0}[diff({1}, x), diff({1}, y), diff({1}, z)]", definitions, text)),
        kScope, kCompiled);
    const Formula reverse(makeSpan(definitions + text), kJacobianScope, kCompiled);
    for (const Point& point : kPoints) {
      for (std::size_t index = 0; index < point.size(); ++index) {
        const double expected = estimateDerivative(function, point, index);
        if (!std::isfinite(expected)) continue;
        const double tolerance =
            1e-7 * (1 + std::abs(expected) + std::abs(evaluateAll(function, point)[0]));
        EXPECT_NEAR(evaluateAll(forward, point)[index], expected, tolerance)
            << kVariables[index] << " at " << point[0];
        EXPECT_NEAR(evaluateAll(reverse, point)[index + 1], expected, tolerance)
            << kVariables[index] << " at " << point[0];
        ++comparisonCount;
      }
    }
  }
  EXPECT_GE(comparisonCount, 18) << expression;
}

TEST(Derivatives, OfEveryFunctionMatchFiniteDifferences) {
  const auto checkFunction = [](std::string_view name, std::size_t arity) {
    constexpr std::string_view kArguments[] = {"", "x", "x, y", "x, y, z"};
    expectFiniteDifferences("", formatted("{}({})", name, kArguments[arity]));
  };
  for (const MathInfo& function : kMathFunctions) checkFunction(function.name, function.arity);
  for (const Definition& function : kDefinitions) checkFunction(function.name, function.arity);
}

TEST(Derivatives, OfCompoundFormulasMatchFiniteDifferences) {
  for (const char* text :
       {"-x * y + z / x - x^5 + y^-2 + x^1 + x^0", "abs(x)^y + 2^x + abs(z)^2.5", "(7 * x) % y",
        "min(x * y, z, sin(x)) * max(x, y^2)", "copysign(x * z, y) * avg(x, y, z)",
        "x > 0 ? (y > 0.7 ? log(x * y) : sqrt(x) * z) : exp(x * z)", "(0 < x < y || z < 0) * x^3",
        "sqrt(max(x, 0)) + y", "x * diff(x > 1 ? sin(x * y) : cos(y * z), y)"}) {
    expectFiniteDifferences("", text);
  }
  expectFiniteDifferences("s = sqrt(x); t = s * y; x2 = x * x; ", "x > 0 ? t * s + x2 : x2 * z");
  expectFiniteDifferences("u = x * y; u = u * u + z; ", "if(x > 1 and u > 0, u / x, u * x)");
}

TEST(Derivatives, HaveTheDocumentedValueAtEachKink) {
  const std::pair<const char*, double> kCases[] = {{"abs(x)", 0},
                                                   {"hypot(x, y)", 0},
                                                   {"copysign(x, 1)", 0},
                                                   {"min(2 * x, x)", 2},
                                                   {"max(x, 0)", 1},
                                                   {"max(0, x)", 0},
                                                   {"fmax(3 * x, x)", 3},
                                                   {"clip(x, 0, 1)", 1},
                                                   {"fdim(x, 0)", 0},
                                                   {"floor(x)", 0},
                                                   {"rint(x + 0.5)", 0},
                                                   {"sign(x)", 0},
                                                   {"step(x)", 0},
                                                   {"heaviside(x, 1)", 0},
                                                   {"(x + 2) % 2", 1},
                                                   {"x > 0 ? x : 2 * x", 2},
                                                   {"sqrt(x)", INFINITY},
                                                   {"sqrt(x * x)", 0},
                                                   {"x^y", 0},
                                                   {"y^(x + 1)", 0}};
  for (const auto& [text, expected] : kCases) {
    EXPECT_EQ(evaluateText(nestDiff(text, 1), {}), expected) << text;
  }
}

TEST(Derivatives, NestToAHighOrder) {
  EXPECT_EQ(evaluateText(nestDiff("sin(x)", 101), {}), 1);
  EXPECT_EQ(evaluateText(nestDiff("x * exp(x)", 20), {}), 20);
  EXPECT_EQ(evaluateText(nestDiff("tanh(x)", 3), {}), -2);
  EXPECT_EQ(evaluateText(nestDiff("x^3", kMaxNesting - 1), {1}), 0);
}

TEST(Derivatives, HandleALongFormulaWithoutRecursion) {
  std::string text = "x";
  for (int index = 1; index < 100'000; ++index) text += " + x";
  EXPECT_EQ(evaluateText(nestDiff(text, 1), {}), 100'000);
  EXPECT_EQ(evaluateAll(Formula(makeSpan(text), kJacobianScope, kInterpreted), {})[1], 100'000);
}

TEST(Derivatives, ReportErrors) {
  const auto expectError = [](const std::string& text, const Scope& scope, const char* message) {
    EXPECT_THAT([&] { Formula(makeSpan(text), scope, kInterpreted); },
                testing::ThrowsMessage<ProgramError>(testing::HasSubstr(message)));
  };
  expectError("diff(x, 2 * x)", kScope, "must be a variable");
  expectError("x = 2; diff(x, x)", kScope, "must be a variable");
  expectError("diff(x)", kScope, "takes 2 arguments");
  expectError("diff(x, x)", {Domain::Integers, kVariables}, "not for integers");
  expectError("diff(mix(1, x), x)", makeTestScope(Domain::Doubles),
              "'mix' has no derivative for argument index 1");
  expectError("x", {.variables = {kVariables, 1}, .jacobianVariables = kVariables},
              "'y' is not a given variable");
  expectError(nestDiff("tan(x * sin(x))", 1000), kScope, "the derivatives need more than");
}

TEST(Derivatives, GradientIsAConstantMultipleOfTheFormula) {
  std::vector<std::string> names;
  std::string text = "1";
  for (int index = 0; index < 500; ++index) {
    names.push_back(formatted("v{}", index));
    text += formatted(" * sin({})", names.back());
  }
  const std::vector<std::string_view> variables(names.begin(), names.end());
  const Formula function(makeSpan(text), {.variables = variables}, kInterpreted);
  const Formula gradient(makeSpan(text), {.variables = variables, .jacobianVariables = variables},
                         kInterpreted);
  EXPECT_EQ(gradient.program().resultCount, 501U);
  EXPECT_LT(gradient.program().code.size(), 6 * function.program().code.size());
}

// A Jacobian of one result takes reverse mode, and one of three results takes forward mode.
TEST(Derivatives, ModesAgreeOnRandomFormulas) {
  constexpr Point kPoint{0.37, -1.21, 2.63};
  int nonzeroCount = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    harness::RandomSource random(seed);
    const auto [definitions, results] = generateResultList(random, Domain::Doubles);
    const std::string text = definitions + results.back();
    if (text.contains("mix") || text.contains("e308") || text.contains("e-324")) continue;
    const auto reverse = evaluateAll(Formula(makeSpan(text), kJacobianScope, kCompiled), kPoint);
    const auto forward =
        evaluateAll(Formula(makeSpan(definitions + "[0, 0, " + results.back() + "]"),
                            kJacobianScope, kInterpreted),
                    kPoint);
    for (std::size_t index = 0; index < kPoint.size(); ++index) {
      const double expected = forward[forward.size() - kPoint.size() + index];
      if (!std::isfinite(expected + reverse[0] + reverse[index + 1])) continue;
      EXPECT_NEAR(reverse[index + 1], expected,
                  1e-8 * (1 + std::abs(expected) + std::abs(reverse[0])))
          << text;
      nonzeroCount += expected != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(nonzeroCount, 500);
}

}  // namespace
}  // namespace hotglass::formula
