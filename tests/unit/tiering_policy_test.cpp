// The parameter table, and when the tiering policy compiles.
#include "runtime/tiering/tiering_policy.h"

#include <gmock/gmock.h>

#include "support/format.h"
#include "support/source.h"

namespace hotglass::runtime {
namespace {

using enum Parameter;
using opt::OptLevel;

constexpr std::uint32_t kNeverHot = 1'000'000;

TieringPolicy makePolicy(std::initializer_list<ParameterSetting> settings) {
  return {{.parameters = settings}, {}};
}

// Returns the number of counts that make `state` hot.
std::uint32_t countCallsUntilHot(const TieringPolicy& policy, TieringState& state) {
  std::uint32_t count = 1;
  while (count < kNeverHot && !policy.countCall(state)) ++count;
  return count;
}

std::pair<std::uint32_t, std::uint32_t> measureThresholds(const Options& options) {
  constexpr ParameterSetting kDefaults[] = {{CallThreshold, 10}, {LoopThreshold, 20}};
  const TieringPolicy policy(options, kDefaults);
  TieringState function;
  TieringState loop;
  std::uint32_t backEdgeCount = 1;
  while (backEdgeCount < kNeverHot && !policy.countBackEdge(loop)) ++backEdgeCount;
  return {countCallsUntilHot(policy, function), backEdgeCount};
}

TEST(Parameters, ApplyUserSettingsOverLanguageDefaultsAndThenTheScale) {
  constexpr ParameterSetting kLanguage[] = {{CallThreshold, 2}, {LoopThreshold, 200}};
  constexpr ParameterSetting kUser[] = {{LoopThreshold, 5000}, {Scale, 100}};
  const Parameters parameters(kLanguage, kUser);
  EXPECT_EQ(parameters[CallThreshold], 1);
  EXPECT_EQ(parameters[LoopThreshold], 50);
  EXPECT_EQ(parameters[OptimizeThreshold], 30);
  EXPECT_EQ(parameters[BaselineBudget], 0);
  EXPECT_EQ(parameters[DeoptLimit], 4);
}

TEST(Parameters, AreFoundByNameAndDocumentedWithTheirDefaults) {
  const std::string manual = readFile(HOTGLASS_SOURCE_DIR "/docs/tiering.md");
  for (const ParameterInfo& info : kParameterInfos) {
    EXPECT_EQ(findParameter(info.name), static_cast<Parameter>(&info - kParameterInfos));
    EXPECT_THAT(manual,
                testing::HasSubstr(formatted("| `{}` | {} |", info.name, info.defaultValue)));
  }
  EXPECT_EQ(findParameter("threshold"), std::nullopt);
}

TEST(TieringPolicy, HasThresholdsForEachMode) {
  using Thresholds = std::pair<std::uint32_t, std::uint32_t>;
  EXPECT_EQ(measureThresholds({.mode = JitMode::Auto}), Thresholds(10, 20));
  EXPECT_EQ(measureThresholds({.threshold = 7}), Thresholds(7, 7));
  EXPECT_EQ(measureThresholds({.mode = JitMode::Eager}), Thresholds(1, 1));
  EXPECT_EQ(measureThresholds({.mode = JitMode::Loops}), Thresholds(kNeverHot, 1));
  EXPECT_EQ(measureThresholds({.mode = JitMode::Off}), Thresholds(kNeverHot, kNeverHot));
}

TEST(TieringPolicy, DefersLargeCodeUntilItBreaksEven) {
  const TieringPolicy policy = makePolicy(
      {{CallThreshold, 10}, {WorkPerCount, 100}, {OptimizedCost, 500}, {CompileOverhead, 20}});
  TieringState state;
  CompilationBudget budget;
  ASSERT_EQ(countCallsUntilHot(policy, state), 10);
  EXPECT_FALSE(policy.shouldCompile(state, {OptLevel::Optimized, 80, 10}, budget));
  EXPECT_TRUE(state.isDeferred());

  countCallsUntilHot(policy, state);
  EXPECT_EQ(state.getHotCount(), (80 + 20) * 500 / 100);
  EXPECT_TRUE(policy.shouldCompile(state, {OptLevel::Optimized, 80, state.getHotCount()}, budget));
}

TEST(TieringPolicy, PrefersMeasuredWorkAndReviewsItGeometrically) {
  const TieringPolicy policy = makePolicy({{BaselineCost, 10}, {CompileOverhead, 0}});
  TieringState state;
  CompilationBudget budget;
  EXPECT_TRUE(policy.shouldCompile(state, {OptLevel::Baseline, 100, 1, 1000}, budget));
  ASSERT_EQ(countCallsUntilHot(policy, state), 1000);
  EXPECT_FALSE(policy.shouldCompile(state, {OptLevel::Baseline, 100, 1000, 999}, budget));
  EXPECT_EQ(countCallsUntilHot(policy, state), 251);
}

TEST(TieringPolicy, CompilesEarlyOutOfABudgetThatInterpretedWorkRefills) {
  const TieringPolicy policy = makePolicy(
      {{BaselineCost, 1}, {CompileOverhead, 0}, {BaselineBudget, 3000}, {BudgetPercent, 10}});
  CompilationBudget budget;
  const auto countAllowedCompilations = [&](OptLevel level) {
    int count = 0;
    for (TieringState state; policy.shouldCompile(state, {level, 1000, 1}, budget);) ++count;
    return count;
  };
  EXPECT_EQ(countAllowedCompilations(OptLevel::Baseline), 3);
  EXPECT_EQ(countAllowedCompilations(OptLevel::Optimized), 0);
  budget.addInterpretedWork(20'000);
  EXPECT_EQ(countAllowedCompilations(OptLevel::Baseline), 2);
  budget.addInterpretedWork(1'000'000);
  EXPECT_EQ(countAllowedCompilations(OptLevel::Baseline), 3);

  policy.chargeActualSize(budget, OptLevel::Baseline, 50'000);
  budget.addInterpretedWork(50'000 + 10'000);
  EXPECT_EQ(countAllowedCompilations(OptLevel::Baseline), 1);
}

TEST(TieringPolicy, IgnoresTheCostUnderAFixedThreshold) {
  const TieringPolicy policy({.threshold = 3}, {});
  TieringState state;
  CompilationBudget budget;
  EXPECT_TRUE(policy.shouldCompile(state, {OptLevel::Optimized, 100'000, 3}, budget));
  EXPECT_EQ(policy.limitToFixedThreshold(100), 3);
}

TEST(TieringPolicy, SelectsTheLevelByCallCount) {
  const TieringPolicy policy = makePolicy({{OptimizeThreshold, 50}});
  EXPECT_EQ(policy.selectOptLevel(49), OptLevel::Baseline);
  EXPECT_EQ(policy.selectOptLevel(50), OptLevel::Optimized);
  EXPECT_EQ(TieringPolicy({.mode = JitMode::Eager}, {}).selectOptLevel(1), OptLevel::Optimized);
}

TEST(TieringPolicy, PrefersARepeatedlyCalledFunctionToOsr) {
  const TieringPolicy policy = makePolicy({{RepeatedCalls, 4}});
  TieringState function;
  policy.countCall(function, 3);
  EXPECT_FALSE(policy.prefersFunctionToOsr(function));
  policy.countCall(function);
  EXPECT_TRUE(policy.prefersFunctionToOsr(function));
}

TEST(TieringPolicy, DoublesTheThresholdOfTransientCode) {
  const TieringPolicy policy = makePolicy({{TransientsPerDoubling, 2}});
  CompilationBudget budget;
  std::vector<std::uint32_t> thresholds;
  for (int i = 0; i < 100; ++i) {
    thresholds.push_back(policy.getTransientCompileThreshold(budget));
    budget.countTransientCompilation();
  }
  EXPECT_THAT(std::span(thresholds).first(5), testing::ElementsAre(1, 1, 2, 2, 4));
  EXPECT_EQ(thresholds.back(), 1 << 14);
}

}  // namespace
}  // namespace hotglass::runtime
