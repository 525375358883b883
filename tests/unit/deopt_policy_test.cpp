// What follows a deoptimization.
#include "runtime/deopt/deopt_policy.h"

#include <gmock/gmock.h>

namespace hotglass::runtime {
namespace {

using enum ir::DeoptKind;
using enum DeoptAction;
using testing::ElementsAre;

// Returns the counts up to 40 at which the policy acts.
std::vector<std::uint64_t> findActingCounts(DeoptEvent event, ParameterSettings settings = {}) {
  const Parameters parameters(settings);
  std::vector<std::uint64_t> counts;
  for (event.count = 1; event.count <= 40; ++event.count) {
    if (DeoptPolicy(parameters).selectAction(event) != Ignore) counts.push_back(event.count);
  }
  return counts;
}

DeoptAction selectAction(const DeoptEvent& event) {
  const Parameters parameters;
  return DeoptPolicy(parameters).selectAction(event);
}

TEST(DeoptPolicy, IgnoresPollsAndExpectedEvents) {
  EXPECT_THAT(findActingCounts({Poll}), ElementsAre());
  EXPECT_THAT(findActingCounts({Expected}), ElementsAre());
}

TEST(DeoptPolicy, ReplacesObsoleteCodeAtOnce) {
  EXPECT_EQ(selectAction({TierUp, 1}), Recompile);
  EXPECT_EQ(selectAction({StaleConstant, 1}), Recompile);
  EXPECT_EQ(selectAction({UncompiledCallee, 1}), CountCallee);
}

TEST(DeoptPolicy, ActsAtTheLimitAndThenAtEachDoubling) {
  for (const ir::DeoptKind kind : {Unreached, CallTarget, Exception, Speculation, StackCheck}) {
    EXPECT_THAT(findActingCounts({kind}), ElementsAre(4, 8, 16, 32));
  }
}

TEST(DeoptPolicy, MayDoubleTheLimitWithEachCompilation) {
  constexpr ParameterSetting kSettings[] = {{Parameter::DeoptLimit, 5},
                                            {Parameter::DeoptLimitDoublings, 2}};
  EXPECT_THAT(findActingCounts({Unreached, 0, 1}, kSettings), ElementsAre(10, 20, 40));
  EXPECT_THAT(findActingCounts({Unreached, 0, 9}, kSettings), ElementsAre(20, 40));
}

TEST(DeoptPolicy, StopsSpeculatingUnlessTheProfileHasChanged) {
  EXPECT_EQ(selectAction({.kind = Speculation, .count = 4}), StopSpeculating);
  EXPECT_EQ(selectAction({.kind = Speculation, .count = 4, .hasNewFeedback = true}), Recompile);
  EXPECT_EQ(selectAction({.kind = SignCheck, .count = 4, .hasNewFeedback = true}), StopSpeculating);
  EXPECT_EQ(selectAction({.kind = Unreached, .count = 4}), Recompile);
}

}  // namespace
}  // namespace hotglass::runtime
