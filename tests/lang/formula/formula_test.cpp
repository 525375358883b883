// Formulas in every tier: listed cases, limits, and the stack machine.
#include "lang/formula/formula.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

#include "ir/text/text.h"
#include "lang/formula/stack_machine/stack_machine.h"
#include "lang/formula/syntax/lexer.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"
#include "support/streams.h"
#include "tests/support/formula/random_formula.h"
#include "tests/support/formula/test_environments.h"

namespace hotglass::formula {
namespace {

using codegen::Cpu;
using runtime::JitMode;

constexpr std::string_view kVariables[] = {"x", "y", "z"};

// The interpreter comes first.
const std::vector<runtime::Options>& getTiers() {
  static const auto kTiers = [] {
    std::vector<runtime::Options> all{{JitMode::Off}};
    const auto add = [&](Cpu cpu, bool fewRegisters) {
      all.push_back({.optimizer = {.verifyEachPass = true},
                     .codegen = {cpu, fewRegisters, /*checkAllocation=*/true}});
    };
    add(codegen::hostCpu(), false);
    add(codegen::hostCpu(), true);
    if (codegen::hostCpu() > Cpu::Avx2) add(Cpu::Avx2, false);
    add(Cpu::Baseline, false);
    return all;
  }();
  return kTiers;
}

std::string runCase(Domain domain, std::string_view line) {
  const std::size_t at = std::min(line.find(" @ "), line.size());
  std::vector<std::string_view> names;
  std::vector<Word> values;
  for (std::size_t start = at + 3; start < line.size();) {
    const std::size_t equals = line.find('=', start);
    const std::size_t end = std::min(line.find(' ', start), line.size());
    names.push_back(line.substr(start, equals - start));
    values.push_back(parseNumber(domain, line.substr(equals + 1, end - equals - 1)).value());
    start = end + 1;
  }

  const Span text = makeSpan(std::string(line.substr(0, at)));
  try {
    const Scope scope{domain, names};
    const Outcome outcome =
        compareTiers(text, scope, Rows(kRowsForEveryLoop, values), getTiers())[0];
    EXPECT_EQ(describe(domain, fold(text, scope, values)), describe(domain, outcome)) << "folded";
    return describe(domain, outcome);
  } catch (const ProgramError& error) {
    return formatted("{}: {}", locate(*text.source, error.span().offset).column, error.what());
  }
}

void runCases(Domain domain, std::string_view file) {
  Input cases(
      stringFeed(readFile(formatted("{}/tests/lang/formula/{}", HOTGLASS_SOURCE_DIR, file))));
  for (std::string line; cases.readLine(line);) {
    if (line.empty() || line[0] == '#') continue;
    SCOPED_TRACE(line);
    const std::size_t arrow = line.find(" => ");
    EXPECT_EQ(runCase(domain, line.substr(0, arrow)), line.substr(arrow + 4));
  }
}

TEST(Formula, ListedDoubles) { runCases(Domain::Doubles, "doubles.txt"); }
TEST(Formula, ListedIntegers) { runCases(Domain::Integers, "integers.txt"); }

// Vectors of integers go on only while all of their rows are exact, so these have one size.
Rows integerRows(int bits, std::mt19937_64& random) {
  const auto any = [&] { return static_cast<Word>(random()) >> (64 - bits); };
  Rows rows(kRowsForEveryLoop);
  for (auto& row : rows) row = {any(), any(), any() | 1};
  rows[rows.size() / 2] = {INT32_MIN, INT32_MAX, bits % 2};
  return rows;
}

TEST(Formula, IntegerBatchesAreExactAtEverySize) {
  std::mt19937_64 random(1);
  for (const char* text :
       {"x * 3600 - y * 60 + z", "x * y / z", "x * y % z", "x * y / 7 + x * z % -1000003",
        "x^3 / 3 + y / -1", "(x * y + z) / 49 - x % 8", "z != 0 ? max(x, -y) / z : abs(min(x, y))",
        "x * 1048576 + y", "x * 2097152 + y * 2097152 + z", "x * y - y * x + !(x * 0)"}) {
    for (const int bits : {2, 12, 17, 18, 26, 27, 28, 32, 33, 64}) {
      SCOPED_TRACE(formatted("{} on {} bits", text, bits));
      EXPECT_NO_THROW(compareTiers(makeSpan(text), {Domain::Integers, kVariables},
                                   integerRows(bits, random), getTiers()));
      const auto environments = getTestEnvironments();
      EXPECT_NO_THROW(compareTiers(makeSpan(text), {Domain::Integers, kVariables},
                                   integerRows(bits, random), getTiers(),
                                   environments[random() % environments.size()].environment));
    }
  }
}

TEST(Formula, RandomFormulasAgreeOnSmallIntegers) {
  for (int seed = 0; seed < 300; ++seed) {
    harness::RandomSource random(seed);
    std::mt19937_64 rowGenerator(seed);
    const std::string text = generateFormula(random, Domain::Integers);
    ASSERT_NO_THROW(compareTiers(makeSpan(text), makeTestScope(Domain::Integers),
                                 integerRows(2 + seed % 31, rowGenerator), getTiers()))
        << text;
  }
}

TEST(Formula, IntegerBatchesRaiseNoFloatExceptionThatAHostWouldTrap) {
  const runtime::Options options;
  const Formula formula(makeSpan("(x^16)^16 / y"), {Domain::Integers, kVariables}, options);
  const std::vector<Word> x(kRowsForEveryLoop, INT64_MAX / 3);
  std::vector<Word> y(x.size());
  const void* columns[] = {x.data(), y.data(), nullptr};
  std::feclearexcept(FE_ALL_EXCEPT);
  EXPECT_TRUE(formula.map(columns, x.size(), y.data()));
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

double callAndMap(const std::string& text, double x) {
  const runtime::Options options;
  const Formula formula(makeSpan(text), {.variables = kVariables}, options);
  const std::vector<double> column(9, x);
  std::vector<double> results(column.size());
  const void* columns[] = {column.data(), nullptr, nullptr};
  formula.map(columns, column.size(), results.data());
  const auto called = std::bit_cast<double>(formula.evaluate(&x).value);
  EXPECT_EQ(results, std::vector(column.size(), called));
  return called;
}

TEST(Formula, EveryVectorWidthHasTheScalarMaths) {
  const Rows rows = generateRows(0, Domain::Doubles, 8 * kRowsForEveryLoop);
  for (const MathInfo& maths : kMathFunctions) {
    const Span text = makeSpan(formatted("{}(x{})", maths.name, maths.arity == 2 ? ", y" : ""));
    for (const auto& [name, environment] : getTestEnvironments()) {
      EXPECT_NO_THROW(compareTiers(text, {.variables = kVariables}, rows, getTiers(), environment))
          << maths.name << " with " << name;
    }
  }
}

TEST(Formula, InlinedFunctionsMatchTheCLibrary) {
  struct Reference {
    const char* text;
    double (*compute)(double x, double y);
  };
  const Reference kReferences[] = {
      {"rint(x)", [](double x, double) { return std::rint(x); }},
      {"isnan(x)", [](double x, double) -> double { return std::isnan(x); }},
      {"isinf(x)", [](double x, double) -> double { return std::isinf(x); }},
      {"isfinite(x)", [](double x, double) -> double { return std::isfinite(x); }},
      {"signbit(x)", [](double x, double) -> double { return !std::isnan(x) && std::signbit(x); }},
      {"fdim(x, y)", [](double x, double y) { return std::fdim(x, y); }},
      {"nextafter(x, y)", [](double x, double y) { return std::nextafter(x, y); }},
      // C does not specify the result for two zeros of different signs.
      {"fmin(x, y) + 0", [](double x, double y) { return std::fmin(x, y) + 0; }},
      {"fmax(x, y) + 0", [](double x, double y) { return std::fmax(x, y) + 0; }}};
  const double kValues[] = {0,   -0.0,   0.5, -0.5,         1.5,        -2.5,     5e-324,
                            0.3, -1e308, NAN, 0x1p52 - 0.5, 0x1p52 + 1, INFINITY, -INFINITY};
  Rows rows;
  for (const double x : kValues) {
    for (const double y : kValues)
      rows.push_back({std::bit_cast<Word>(x), std::bit_cast<Word>(y), 0});
  }
  for (const auto& [text, compute] : kReferences) {
    const auto actual = compareTiers(makeSpan(text), {.variables = kVariables}, rows, getTiers());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto x = std::bit_cast<double>(rows[row][0]);
      const auto y = std::bit_cast<double>(rows[row][1]);
      ASSERT_EQ(describe(Domain::Doubles, actual[row]),
                formatNumber(Domain::Doubles, std::bit_cast<Word>(compute(x, y))))
          << text << " for " << x << ", " << y;
    }
  }
}

TEST(Formula, ResultListOverwritesItsOwnColumns) {
  std::mt19937_64 random(1);
  const std::string results[] = {"y", "z / 3 + d", "x", "x * y"};
  EXPECT_NO_THROW(compareResultList("d = x - y;", results, {Domain::Integers, kVariables},
                                    integerRows(12, random), getTiers()));
  EXPECT_NO_THROW(compareResultList("d = x - y;", results, {Domain::Doubles, kVariables},
                                    generateRows(0, Domain::Doubles, kRowsForEveryLoop),
                                    getTiers()));
}

TEST(Formula, ResultListSharesSubexpressions) {
  if (!codegen::hasBackend()) GTEST_SKIP() << "there is no back end";
  std::string lastIr;
  runtime::Options options;
  options.optimizer.afterPass = [&](std::string_view /*pass*/, const ir::Function& function) {
    lastIr = ir::toText(function);
  };
  const Formula formula(makeSpan("[erf(x * y) + 1, erf(x * y) * 2]"),
                        {.variables = kVariables, .allowsResultList = true}, options);
  EXPECT_NE(lastIr.find("erf"), lastIr.npos);
  EXPECT_EQ(lastIr.find("erf"), lastIr.rfind("erf")) << lastIr;
}

TEST(Formula, CommentEndsAtTheEndOfItsLine) {
  EXPECT_EQ(callAndMap("# first\nx # + 5\r\n + 1 #", 2), 3);
}

TEST(Formula, RewritesHoldInEveryFloatEnvironment) {
  Rows rows;
  for (const double x : {0.0, -0.0, 1e-310, -1e-310, 0.5, -0.49999999999999994, 2.5, 0x1p52 + 1}) {
    rows.push_back({std::bit_cast<Word>(x), 0, 0});
  }
  for (const char* text :
       {"x * 1", "x / 1", "x - 0", "x / 4", "min(x, 0)", "max(x, 1e-320)", "round(x)", "x^0 / 3",
        "(x ? 0.1 : 0.1) * 3", "(1 ? 1e-310 : x) > 0 ? log(x) : 2"}) {
    for (const auto& [name, environment] : getTestEnvironments()) {
      EXPECT_NO_THROW(
          compareTiers(makeSpan(text), {.variables = kVariables}, rows, getTiers(), environment))
          << text << " with " << name;
    }
  }
}

TEST(Formula, UnneededOperandsRaiseNoException) {
  const Rows rows(kRowsForEveryLoop,
                  {0, std::bit_cast<Word>(1e308), std::bit_cast<Word>(double{NAN})});
  for (const char* text :
       {"x ? 1 / x : 0", "x && y * y", "!x || z < 1", "x ? sqrt(-y) + 0.1 + 0.2 : 1",
        "0 < x < y^-3", "!x ? 1 : !x ? y + y : y / 3", "x ? exp(y) : min(z, y, 1)"}) {
    EXPECT_NO_THROW(compareTiers(makeSpan(text), {.variables = kVariables}, rows, getTiers(),
                                 makeTrappingEnvironment(FE_ALL_EXCEPT)))
        << text;
  }
}

TEST(Formula, ChainEqualsConjunctionOfItsLinks) {
  for (int seed = 0; seed < 80; ++seed) {
    harness::RandomSource random(seed);
    const Scope scope{seed % 2 == 0 ? Domain::Doubles : Domain::Integers, kVariables};
    const bool isEquality = random.drawOneIn(3);
    std::string left = "x";
    std::string chain = left;
    std::string conjunction = "1";
    for (int linkCount = 2 + random.drawBelow(3); linkCount > 0; --linkCount) {
      const char* symbol = isEquality ? random.chooseAmong({"==", "!="})
                                      : random.chooseAmong({"<", "<=", ">", ">="});
      const std::string right =
          random.chooseAmong({"x", "y", "-z", "1", "y % z", "z ^ y", "(x < y)"});
      chain += formatted(" {} {}", symbol, right);
      conjunction += formatted(" && {} {} {}", left, symbol, right);
      left = right;
    }
    const Rows rows = generateRows(seed, scope.domain, 40);
    const auto actual = compareTiers(makeSpan(chain), scope, rows, getTiers());
    const auto expected = compareTiers(makeSpan(conjunction), scope, rows, {});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      ASSERT_EQ(actual[row].fault == kNoFault, expected[row].fault == kNoFault) << chain;
      ASSERT_EQ(actual[row].value, expected[row].value) << chain;
    }
  }
}

TEST(Formula, RunsAHundredThousandTerms) {
  EXPECT_EQ(callAndMap(repeated("x + ", 99'999) + "x", 2), 200'000);
}

TEST(Formula, NestsUpToTheLimit) {
  const std::size_t n = kMaxNesting;
  EXPECT_EQ(callAndMap(repeated("x + (", n) + "1" + repeated(")", n), 2), 2 * n + 1);
  EXPECT_EQ(callAndMap(repeated("-", n) + "x", 2), 2);
  EXPECT_EQ(callAndMap(repeated("x < 0 ? 1 : ", n) + "x", 2), 2);
  EXPECT_EQ(callAndMap(repeated("x <= ", n) + "x", 2), 1);
}

TEST(Formula, RefusesDeeperNesting) {
  for (const char* opening :
       {"(", "-", "!", "x^", "abs(", "not ", "~", "if(x, 1, ", "x ? 1 : ", "x ? "}) {
    try {
      callAndMap(repeated(opening, kMaxNesting + 1) + "x", 2);
      ADD_FAILURE() << opening;
    } catch (const ProgramError& error) {
      EXPECT_STREQ(error.what(), "the nesting is deeper than the limit of 10000 levels");
    }
  }
}

TEST(Formula, LeavesHugeFramesToTheInterpreter) {
  std::string text;
  for (std::size_t i = 1; i <= kMaxNesting; ++i) text += formatted("x * {} + (", i);
  text += "0" + repeated(")", kMaxNesting);
  const runtime::Options options;
  EXPECT_FALSE(Formula(makeSpan(text), {.variables = kVariables}, options).rowCode());
  EXPECT_EQ(callAndMap(text, 2), kMaxNesting * (kMaxNesting + 1));
}

TEST(StackMachine, EmitsTheTextbookBytes) {
  const StackMachine machine(makeSpan("(258 - x) * x + x"), true);
  const std::vector<std::uint8_t> expected{0x48, 0xc7, 0xc0, 0x02, 0x01, 0x00, 0x00, 0x50,  // 258
                                           0x57, 0x59, 0x58, 0x48, 0x29, 0xc8, 0x50,        // - x
                                           0x57, 0x59, 0x58, 0x48, 0x0f, 0xaf, 0xc1, 0x50,  // * x
                                           0x57, 0x59, 0x58, 0x48, 0x01, 0xc8, 0x50,        // + x
                                           0x58, 0xc3};
  EXPECT_EQ(std::vector(machine.code().begin(), machine.code().end()), expected);
  EXPECT_EQ(machine.maxDepth(), 2U);
}

TEST(StackMachine, CodeAndTreeAgree) {
  for (const bool runsCode : {false, true}) {
    EXPECT_EQ(StackMachine(makeSpan("10 - (x - 3) * 2"), runsCode).call(20), -24);
    EXPECT_EQ(StackMachine(makeSpan("2147483647 * 2147483647 * x"), runsCode).call(4),
              -17179869180);
    EXPECT_EQ(StackMachine(makeSpan(repeated("x + ", 200'000) + "1"), runsCode).call(2), 400'001);
  }
}

TEST(StackMachine, RefusesTheRestOfTheLanguage) {
  for (const char* text : {"2147483648", "-x", "+x", "x / 2", "x ** 2", "y", "abs(x)", "1.5", ""}) {
    EXPECT_THROW(StackMachine(makeSpan(text), true), ProgramError) << text;
  }
}

}  // namespace
}  // namespace hotglass::formula
