// Formulas through the shared library, as C and C++ programs see them.
#include <gmock/gmock.h>

#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <hotglass/hotglass.hpp>
#include <numeric>
#include <thread>

#include "tests/support/process.h"

namespace hotglass {
namespace {

using testing::ElementsAre;

class FormulaApi : public testing::TestWithParam<hg_jit> {};
INSTANTIATE_TEST_SUITE_P(Tiers, FormulaApi, testing::Values(HG_JIT_AUTO, HG_JIT_OFF));

TEST_P(FormulaApi, MapsAnyLengthAtAnyAlignmentInPlace) {
  const Formula formula("sin(x) + 2 * x", {"unused", "x"}, {.jit = GetParam()});
  constexpr double kUntouched = -7;
  for (const std::size_t rows : {0, 1, 2, 3, 4, 5, 9, 255, 256, 271, 1001}) {
    std::vector<double> values(rows + 1, kUntouched);
    std::iota(values.begin(), values.end() - 1, 0.5);
    std::vector<char> bytes(1 + values.size() * sizeof(double));
    std::memcpy(&bytes[1], values.data(), bytes.size() - 1);

    auto* misaligned = reinterpret_cast<double*>(&bytes[1]);
    const double* columns[] = {nullptr, misaligned};
    hg_formula_map(formula.get(), columns, rows, misaligned);

    for (std::size_t row = 0; row < rows; ++row) values[row] = formula({0, values[row]});
    EXPECT_EQ(std::memcmp(&bytes[1], values.data(), bytes.size() - 1), 0) << rows << " rows";
  }
}

TEST_P(FormulaApi, MapsStridedColumns) {
  struct Item {
    double price;
    char tag;
  };
  std::vector<Item> items(700);
  std::vector<double> counts(items.size());
  std::iota(counts.begin(), counts.end(), 0);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = {counts[i] + 1, 't'};

  const double fee = 0.5;
  const Formula formula("price * last + fee - count", {"price", "last", "fee", "count"},
                        {.jit = GetParam()});
  constexpr std::ptrdiff_t kBackwards = -std::ptrdiff_t{sizeof(double)};
  formula.map(
      {{&items[0].price, sizeof(Item)}, {&counts.back(), kBackwards}, {&fee, 0}, {counts.data()}},
      items.size(), {&items[0].price, sizeof(Item)});
  for (std::size_t i = 0; i < items.size(); ++i) {
    ASSERT_EQ(items[i].price, (counts[i] + 1) * (counts.back() - counts[i]) + fee - counts[i]);
    ASSERT_EQ(items[i].tag, 't');
  }
}

TEST_P(FormulaApi, CallsTheHostExactlyWhenCWould) {
  std::vector<double> seen;
  const auto note = [&](Formula::Values arguments) { return seen.emplace_back(arguments[0]); };
  const auto digits = [](Formula::Values all) {
    return std::accumulate(all.begin(), all.end(), 0.0,
                           [](double a, double b) { return 10 * a + b; });
  };
  const Formula formula(
      "(x ? note(1) : note(2)) + (x && note(3)) + (x || note(4)) + 0 * note(5) * note(5) + "
      "sin(1, 2, 3, 4, 5, 6, 7, 8, sin(0, 0, 0, 0, 0, 0, 0, 0, pi)) + none()",
      {"x"},
      {.constants = {{"pi", 9}},
       .functions = {{"note", 1, note}, {"sin", 9, digits}, {"none", 0, digits}},
       .jit = GetParam()});
  EXPECT_EQ(formula({7}), 3 + 123456789);
  EXPECT_THAT(seen, ElementsAre(1, 3, 5, 5));

  seen.clear();
  std::vector<double> xs{0, 1};
  formula.map({xs}, xs);
  EXPECT_THAT(seen, ElementsAre(2, 4, 5, 5, 1, 3, 5, 5));
  EXPECT_THAT(xs, ElementsAre(3 + 123456789, 3 + 123456789));
}

TEST_P(FormulaApi, EvaluatesChainOperandsOnceAndLazily) {
  std::vector<double> calls;
  const auto record = [&](Formula::Values arguments) { return calls.emplace_back(arguments[0]); };
  const Formula formula("f(1) < f(x) < f(5) < f(9)", {"x"},
                        {.functions = {{"f", 1, record}}, .jit = GetParam()});
  std::vector<double> column{0, 3, 7};
  formula.map({column}, column);
  EXPECT_THAT(column, ElementsAre(0, 1, 0));
  EXPECT_THAT(calls, ElementsAre(1, 0, 1, 3, 5, 9, 1, 7, 5));
}

TEST_P(FormulaApi, PassesOnWhatTheHostThrows) {
  const auto check = [](Formula::Values arguments) {
    return arguments[0] < 0 ? throw std::range_error("negative") : arguments[0];
  };
  const Formula formula("check(x)", {"x"}, {.functions = {{"check", 1, check}}, .jit = GetParam()});
  EXPECT_THROW(formula({-1}), std::range_error);
  EXPECT_EQ(formula({1}), 1);
}

TEST_P(FormulaApi, StopsAtAnIntegerDivisionByZero) {
  const IntFormula formula("12 / n", {"n"}, {.jit = GetParam()});
  std::vector<std::int64_t> ns(600, 4);
  ns[300] = 0;
  hg_error error{};
  std::vector<std::int64_t> out(2 * ns.size(), -1);
  const std::int64_t* columns[] = {ns.data()};
  const std::ptrdiff_t strides[] = {sizeof(std::int64_t)};
  EXPECT_EQ(hg_int_formula_map_strided(formula.get(), columns, strides, ns.size(), out.data(),
                                       2 * sizeof(std::int64_t), &error),
            300U);
  EXPECT_EQ(std::count(out.begin(), out.end(), 3), 300);
  EXPECT_EQ(error.offset, 3U);
  EXPECT_STREQ(error.message, "division by zero");

  EXPECT_THROW(formula.map({ns}, ns), Error);
  EXPECT_THAT(std::span(ns).subspan(299, 3), ElementsAre(3, 0, 4));
  EXPECT_THROW(formula({0}), Error);
  if (const hg_int_formula_fn function = formula.function()) {
    EXPECT_EQ(function(&ns[300], out.data()), 4U);
    EXPECT_EQ(function(&ns[301], &out[1]), 0U);
    EXPECT_EQ(out[1], 3);
  }
}

TEST_P(FormulaApi, WritesEveryResultOfAList) {
  const Formula formula("[u + 1, u * 2]", {"u"}, {.jit = GetParam(), .allowResultList = true});
  EXPECT_THAT(formula.evaluateAll({3}), ElementsAre(4, 6));
  if (const hg_formula_list_fn function = formula.functionAll()) {
    double values[] = {5, 0};
    function(values, values);
    EXPECT_THAT(values, ElementsAre(6, 10));
  }

  std::vector<double> column(700);
  std::iota(column.begin(), column.end(), 0);
  std::vector<double> doubled(column.size());
  std::vector<double> pairs(2 * column.size());
  formula.mapAll({column}, {column, doubled});
  formula.mapAll({{column.data()}}, column.size(),
                 {{&pairs[0], 2 * sizeof(double)}, {&pairs[1], 2 * sizeof(double)}});
  for (std::size_t row = 0; row < column.size(); ++row) {
    ASSERT_EQ(doubled[row], 2 * row);
    ASSERT_EQ(pairs[2 * row], row + 2);
    ASSERT_EQ(pairs[2 * row + 1], 2 * (row + 1));
  }
  EXPECT_THROW(formula.mapAll({column}, {column}), std::invalid_argument);
  EXPECT_THAT(Formula("u + 1", {"u"}, {.jit = GetParam()}).evaluateAll({3}), ElementsAre(4));
}

TEST_P(FormulaApi, RefusesSingleResultCallsOfAList) {
  EXPECT_THROW(Formula("[1, 2]"), Error);

  const Formula doubles("[1, 2]", {}, {.jit = GetParam(), .allowResultList = true});
  EXPECT_THROW(doubles(), std::invalid_argument);
  EXPECT_EQ(doubles.function(), nullptr);
  EXPECT_TRUE(std::isnan(hg_formula_eval(doubles.get(), nullptr)));
  double out[] = {7, 7, 7};
  hg_formula_map(doubles.get(), nullptr, 1, out);
  hg_formula_map_strided(doubles.get(), nullptr, nullptr, 1, &out[2], sizeof(double));
  EXPECT_THAT(out, ElementsAre(testing::IsNan(), 7, testing::IsNan()));

  const IntFormula integers("[1, 2]", {}, {.jit = GetParam(), .allowResultList = true});
  EXPECT_THAT(integers.evaluateAll(), ElementsAre(1, 2));
  EXPECT_EQ(integers.function(), nullptr);
  std::int64_t result = 7;
  hg_error error{};
  EXPECT_FALSE(hg_int_formula_eval(integers.get(), nullptr, &result, &error));
  EXPECT_THAT(error.message, testing::HasSubstr("list of results"));
  EXPECT_EQ(hg_int_formula_map(integers.get(), nullptr, 1, &result, nullptr), 0U);
  EXPECT_EQ(hg_int_formula_map_strided(integers.get(), nullptr, nullptr, 1, &result, 8, nullptr),
            0U);
  EXPECT_EQ(result, 7);
}

TEST_P(FormulaApi, AppendsTheJacobianToTheResults) {
  const Formula gradient("a * b^2 + c", {"a", "b", "c"},
                         {.jit = GetParam(), .jacobian = {"b", "a"}});
  EXPECT_THAT(gradient.evaluateAll({2, 3, 4}), ElementsAre(22, 12, 9));
  EXPECT_THROW(gradient({2, 3, 4}), std::invalid_argument);
  const Formula jacobian("[a * b, a - b]", {"a", "b"},
                         {.jit = GetParam(), .allowResultList = true, .jacobian = {"a", "b"}});
  EXPECT_THAT(jacobian.evaluateAll({2, 3}), ElementsAre(6, -1, 3, 2, 1, -1));
  EXPECT_THROW(IntFormula("a", {"a"}, {.jacobian = {"a"}}), Error);
}

TEST_P(FormulaApi, UsesTheDerivativesOfHostFunctions) {
  std::vector<double> calls;
  const auto cube = [&](Formula::Values in) { return calls.emplace_back(in[0]) * in[0] * in[0]; };
  const Formula::Options options{
      .functions = {{"f", 1, cube, {"df"}},
                    {"df", 1, [](Formula::Values in) { return 3 * in[0] * in[0]; }, {"ddf"}},
                    {"ddf", 1, [](Formula::Values in) { return 6 * in[0]; }},
                    {"g", 2, cube, {"", "f"}}},
      .jit = GetParam()};
  const Formula formula("f(1) + diff(diff(x > 0 ? f(2 * x) : ddf(5) * x, x), x) + 0 * f(7)", {"x"},
                        options);
  EXPECT_EQ(formula({3}), 1 + 48 * 3);
  EXPECT_EQ(formula({-3}), 1);
  EXPECT_THAT(calls, ElementsAre(1, 6, 7, 1, 7));
  EXPECT_THROW(Formula("diff(ddf(x), x)", {"x"}, options), Error);
  EXPECT_THAT([&] { return Formula("diff(g(1, x), x)", {"x"}, options); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("of arity 2")));
}

TEST(Formulas, HaveNoNativeCodeWithTheJitOff) {
  EXPECT_EQ(Formula("1", {}, {.jit = HG_JIT_OFF}).function(), nullptr);
}

TEST(Formulas, ListTheirVariables) {
  const Formula formula("t = b * pi; t + a + b + given", {"spare", "given"},
                        {.findVariables = true});
  EXPECT_THAT(formula.variables(), ElementsAre("spare", "given", "b", "a"));
  EXPECT_FALSE(formula.uses(0));
  EXPECT_TRUE(formula.uses(3));
  EXPECT_EQ(formula({0, 1, 0, 2}), 3);
  EXPECT_EQ(hg_formula_variable_name(formula.get(), 4), nullptr);
}

TEST(Formulas, FindVariablesAmongAvailableNames) {
  const Formula::Options options{.availableNames = std::vector<std::string>{"unused", "mass", "e"}};
  const Formula formula("min(e * mass, inf) + given", {"given"}, options);
  EXPECT_THAT(formula.variables(), ElementsAre("given", "e", "mass"));
  EXPECT_EQ(formula({1, 2, 3}), 7);
  EXPECT_THAT([&] { return Formula("mas", {}, options); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("did you mean mass?")));
}

TEST(Formulas, FindKeywordsAndConstantsAsVariablesWithoutAvailableNames) {
  EXPECT_THAT(Formula("not - inf * true + pi", {}, {.findVariables = true}).variables(),
              ElementsAre("not", "inf", "true"));
  const Formula::Options options{.findVariables = true,
                                 .availableNames = std::vector<std::string>()};
  EXPECT_THAT(Formula("not -x * inf * true", {}, options).variables(), ElementsAre("x"));
}

TEST(Formulas, HostFunctionsHideKeywords) {
  const auto addOne = [](Formula::Values arguments) { return arguments[0] + 1; };
  const Formula formula(
      "not(1) * if(2) * mod(3) * ln(4)", {},
      {.functions = {
           {"not", 1, addOne}, {"if", 1, addOne}, {"mod", 1, addOne}, {"ln", 1, addOne}}});
  EXPECT_EQ(formula(), 120);
}

TEST(Formulas, RefuseBadArguments) {
  hg_error error{};
  EXPECT_EQ(hg_formula_compile("\xEF\xBB\xBF"
                               "1 +\r\n rate",
                               nullptr, 0, &error),
            nullptr);
  EXPECT_EQ(error.offset, 9U);
  EXPECT_STREQ(error.message, "unknown name 'rate'");
  EXPECT_EQ(hg_formula_compile(nullptr, nullptr, 0, &error), nullptr);
  EXPECT_STREQ(error.message, "the text is NULL");
  EXPECT_EQ(hg_formula_compile("1", nullptr, 1, nullptr), nullptr);
  hg_formula_free(nullptr);

  const Formula sum("a + b", {"a", "b"});
  std::vector<double> two(2);
  std::vector<double> three(3);
  EXPECT_THROW(sum({1}), std::invalid_argument);
  EXPECT_THROW(sum.map({two, three}, three), std::invalid_argument);
  EXPECT_THROW(Formula(std::string("1\0+2", 4)), Error);
}

TEST(Formulas, IgnoreTheLocale) {
  const harness::TemporaryDirectory directory;
  directory.write("commas.def", "LC_NUMERIC\ndecimal_point \",\"\nEND LC_NUMERIC\n");
  harness::runShell("localedef -c -i ./commas.def ./commas", {.directory = directory.path()});
  setenv("LOCPATH", directory.path().c_str(), 1);
  const bool isSet = std::setlocale(LC_NUMERIC, "commas") != nullptr;
  unsetenv("LOCPATH");
  if (!isSet) GTEST_SKIP() << "localedef cannot make a locale here";

  EXPECT_EQ(std::strtod("1.5", nullptr), 1);
  EXPECT_EQ(Formula("1.5 * 2")(), 3);
  std::setlocale(LC_NUMERIC, "C");
}

TEST(Formulas, AreSharedAndCompiledByManyThreads) {
  for (int round = 0; round < 20; ++round) {
    const Formula shared("x > 2 ? atan(x) : x", {"x"});
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        std::vector<double> xs(303, 3);
        shared.map({xs}, xs);
        EXPECT_THAT(xs, testing::Each(shared({3})));
        for (int i = 0; i < 20; ++i)
          EXPECT_EQ(Formula("x + " + std::to_string(i), {"x"})({1}), i + 1);
      });
    }
  }
}

}  // namespace
}  // namespace hotglass
