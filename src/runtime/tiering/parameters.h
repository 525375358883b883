// The named parameters of tiering, deoptimization and inlining. None affects a program's result.
//
// Costs are in work units. One unit is about one interpreted operation, or one nanosecond.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/inlining_budget.h"

namespace hotglass::runtime {

// The fourth column says whether `scale` divides the parameter.
// clang-format off
#define HOTGLASS_PARAMETERS(X)                                                                     \
  X(CallThreshold, "call-threshold", 1000, true, "Calls before a function is compiled")            \
  X(LoopThreshold, "loop-threshold", 1000, true, "Back edges before a loop is compiled for OSR")   \
  X(OptimizeThreshold, "optimize-threshold", 3000, true,                                           \
    "Calls before baseline code is replaced by optimized code")                                    \
  X(LoopBodyThreshold, "loop-body-threshold", 1000, true,                                          \
    "Calls of a loop's body, where that is a function, before back edges count")                   \
  X(WarmThreshold, "warm-threshold", 16, true, "Iterations before a loop's bytecode is optimized") \
  X(BackEdgeInterval, "back-edge-interval", 100, true,                                             \
    "Back edges that an interpreter counts before it asks the policy")                             \
  X(RepeatedCalls, "repeated-calls", 4, false,                                                     \
    "Calls after which back edges count for the function instead of the loop")                     \
  X(FreeCompilations, "free-compilations", 4, false, "Compilations before back-off starts")        \
  X(BackOff, "back-off", 1000, true,                                                               \
    "Added to the threshold after those; it doubles with each compilation")                        \
  X(TransientsPerDoubling, "transients-per-doubling", 16, true,                                    \
    "Compilations of code built at run time that double its threshold")                            \
  X(WorkPerCount, "work-per-count", 230, false,                                                    \
    "Work of one interpreted call or iteration, where it is not measured")                         \
  X(BaselineCost, "baseline-cost", 275, true, "Work to compile one IR instruction at baseline")    \
  X(OptimizedCost, "optimized-cost", 700, true, "Work to optimize and compile one IR instruction") \
  X(CompileOverhead, "compile-overhead", 80, false,                                                \
    "The fixed cost of a compilation, in IR instructions")                                         \
  X(BaselineBudget, "baseline-budget", 0, true,                                                    \
    "Work for baseline compilations that have not yet paid for themselves")                        \
  X(OptimizedBudget, "optimized-budget", 0, true, "The same for optimized compilations")           \
  X(BudgetPercent, "budget-percent", 7, false,                                                     \
    "The share of interpreted work that refills each budget")                                      \
  X(DeoptLimit, "deopt-limit", 4, false, "Deoptimizations at one guard before a recompilation")    \
  X(DeoptLimitDoublings, "deopt-limit-doublings", 0, false,                                        \
    "Compilations of a function that each double that limit")                                      \
  X(DeoptCost, "deopt-cost", 1000, false, "Work of one deoptimization")                            \
  X(ThrowLimit, "throw-limit", 2000, true,                                                         \
    "Throws from one site before it is compiled without deoptimization")                           \
  X(LoopThrowLimit, "loop-throw-limit", 32000, true,                                               \
    "The same for a throw that ends a loop")                                                       \
  X(MaxInstructions, "max-instructions", 400'000, false, "IR instructions in one function")        \
  X(InlineTinySize, "inline-tiny-size", 10, false, "The largest callee that is always inlined")    \
  X(InlineSize, "inline-size", 60, false, "The largest callee that is inlined outside a loop")     \
  X(InlineLoopSize, "inline-loop-size", 250, false, "The largest callee inlined in a loop")        \
  X(InlineSoftTotal, "inline-soft-total", 1500, false,                                             \
    "The function size above which only tiny callees are inlined")                                 \
  X(InlineHardTotal, "inline-hard-total", 12'000, false,                                           \
    "The function size above which nothing is inlined")                                            \
  X(InlineDepth, "inline-depth", 24, false, "Nested inlined frames")                               \
  X(InlineRecursiveSize, "inline-recursive-size", 130, false,                                      \
    "The size to which a recursive function is inlined into itself")                               \
  X(InlineRecursiveDepth, "inline-recursive-depth", 2, false, "Nested copies of such a function")  \
  X(Scale, "scale", 1, false, "Divides thresholds and compilation costs, for testing")
// clang-format on

enum class Parameter : std::uint8_t {
#define X(id, name, defaultValue, isScaled, description) id,
  HOTGLASS_PARAMETERS(X)
#undef X
};

struct ParameterInfo {
  std::string_view name;
  std::uint32_t defaultValue;
  bool isScaled;
  std::string_view description;
};

inline constexpr ParameterInfo kParameterInfos[] = {
#define X(id, name, defaultValue, isScaled, description) \
  {name, defaultValue, isScaled, description},
    HOTGLASS_PARAMETERS(X)
#undef X
};

// The largest value of any parameter. Products of two cannot overflow, and counts can reach it.
inline constexpr std::uint32_t kMaxParameterValue = 1'000'000'000;

std::optional<Parameter> findParameter(std::string_view name);

struct ParameterSetting {
  Parameter parameter;
  std::uint32_t value;
};
using ParameterSettings = std::span<const ParameterSetting>;

class Parameters {
 public:
  // Applies `languageDefaults`, then `userSettings`, to the table's defaults, and then the scale.
  explicit Parameters(ParameterSettings languageDefaults = {}, ParameterSettings userSettings = {});

  std::uint32_t operator[](Parameter parameter) const {
    return values_[static_cast<std::size_t>(parameter)];
  }

  frontend::InliningLimits getInliningLimits() const;

 private:
  std::array<std::uint32_t, std::size(kParameterInfos)> values_;
};

}  // namespace hotglass::runtime
