// Which calls are inlined.
#include "frontend/inlining_budget.h"

#include <gtest/gtest.h>

namespace hotglass::frontend {
namespace {

using enum CallSite::Frequency;

constexpr InliningLimits kLimits{.tinySize = 10,
                                 .calleeSize = 50,
                                 .loopCalleeSize = 200,
                                 .softTotalSize = 1000,
                                 .hardTotalSize = 2000,
                                 .depth = 5,
                                 .recursiveSize = 140,
                                 .recursiveDepth = 3};

TEST(InliningBudget, AllowsLargerCalleesAtMoreFrequentSites) {
  const InliningBudget budget(kLimits);
  for (const auto& [frequency, limit] : {std::pair{Cold, 10U}, {Normal, 50U}, {InLoop, 200U}}) {
    EXPECT_TRUE(budget.shouldInline({.calleeSize = limit, .frequency = frequency}));
    EXPECT_FALSE(budget.shouldInline({.calleeSize = limit + 1, .frequency = frequency}));
  }
}

TEST(InliningBudget, AllowsOnlyTinyCalleesAfterTheSoftLimitAndNoneAfterTheHardOne) {
  InliningBudget budget(kLimits);
  budget.charge(1001);
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 11, .frequency = InLoop}));
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 10, .hasUncountedCalls = true}));
  EXPECT_TRUE(budget.shouldInline({.calleeSize = 10, .depth = 4}));
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 10, .depth = 5}));
  budget.charge(1000);
  EXPECT_FALSE(budget.hasCapacity(0));
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 1}));
}

TEST(InliningBudget, LimitsRecursionByDepthAndExpandedSize) {
  const InliningBudget budget(kLimits);
  EXPECT_TRUE(budget.shouldInline({.calleeSize = 5, .recursionDepth = 3}));
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 5, .recursionDepth = 4}));
  EXPECT_TRUE(budget.shouldInline({.calleeSize = 20, .recursionDepth = 2, .selfCallCount = 2}));
  EXPECT_FALSE(budget.shouldInline({.calleeSize = 21, .recursionDepth = 2, .selfCallCount = 2}));
}

}  // namespace
}  // namespace hotglass::frontend
