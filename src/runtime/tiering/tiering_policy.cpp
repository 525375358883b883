#include "runtime/tiering/tiering_policy.h"

#include <algorithm>
#include <utility>

namespace hotglass::runtime {
namespace {

using enum Parameter;
using opt::OptLevel;

constexpr std::uint64_t kNever = UINT64_MAX;
constexpr std::uint32_t kMaxBackOffDoublings = 21;
constexpr std::uint32_t kMaxTransientDoublings = 14;

}  // namespace

TieringPolicy::TieringPolicy(const Options& options, ParameterSettings languageDefaults)
    : parameters_(languageDefaults, options.parameters), fixedThreshold_(options.threshold) {
  setMode(options.mode);
}

void TieringPolicy::setMode(JitMode mode) {
  const auto getThreshold = [&](Parameter parameter) -> std::uint64_t {
    if (mode == JitMode::Off) return kNever;
    return mode == JitMode::Auto ? fixedThreshold_.value_or(parameters_[parameter]) : 1;
  };
  mode_ = mode;
  loopThreshold_ = getThreshold(LoopThreshold);
  callThreshold_ = mode == JitMode::Loops ? kNever : getThreshold(CallThreshold);
}

std::uint32_t TieringPolicy::limitToFixedThreshold(std::uint32_t count) const {
  return std::min(count, fixedThreshold_.value_or(count));
}

bool TieringPolicy::prefersFunctionToOsr(const TieringState& function) const {
  return getMode() == JitMode::Auto && function.getHotCount() >= parameters_[RepeatedCalls] &&
         function.getCompilationCount() == 0 && !function.hasBailedOut();
}

OptLevel TieringPolicy::selectOptLevel(std::uint64_t callCount) const {
  const bool isHot = getMode() == JitMode::Eager || callCount >= parameters_[OptimizeThreshold];
  return isHot ? OptLevel::Optimized : OptLevel::Baseline;
}

std::uint32_t TieringPolicy::getTransientCompileThreshold(const CompilationBudget& budget) const {
  const std::uint32_t doublings =
      budget.transientCount_ / std::max(parameters_[TransientsPerDoubling], 1U);
  return 1U << std::min(doublings, kMaxTransientDoublings);
}

bool TieringPolicy::shouldCompile(TieringState& state, const CompilationCandidate& candidate,
                                  CompilationBudget& budget) const {
  if (!isAdaptive()) return true;
  const std::uint64_t cost = computeCost(candidate.level, candidate.instructionCount);
  const std::uint64_t workPerCount = std::max(parameters_[WorkPerCount], 1U);
  const std::uint64_t count = candidate.executionCount;
  if (candidate.measuredWork.value_or(count * workPerCount) >= cost) return true;
  if (tryCharge(budget, candidate.level, cost)) return true;

  // Measured work is unpredictable. Estimated work breaks even at a known count, although a budget
  // may have been refilled before then. Refused baseline code waits until it is due for optimizing.
  std::uint64_t reviewCount = getNextReviewCount(count);
  if (!candidate.measuredWork) {
    const std::uint64_t breakEvenCount = (cost + workPerCount - 1) / workPerCount;
    if (candidate.level == OptLevel::Baseline) {
      reviewCount = std::max<std::uint64_t>(reviewCount, parameters_[OptimizeThreshold]);
    }
    const bool hasBudget = getBudgetCapacity(candidate.level) != 0;
    reviewCount = hasBudget ? std::min(reviewCount, breakEvenCount) : breakEvenCount;
  }
  state.deferredUntil_ =
      std::min<std::uint64_t>(state.getHotCount() + (reviewCount - count), kMaxParameterValue);
  return false;
}

void TieringPolicy::chargeActualSize(CompilationBudget& budget, OptLevel level,
                                     std::uint64_t instructionCount) const {
  budget.spentUntil_[std::to_underlying(level)] +=
      convertToCredit(computeCost(level, instructionCount));
}

// Code that keeps being retired must run twice as long before each further compilation, which
// bounds the share of the run that compiling it can take.
bool TieringPolicy::hasPassedBackOff(const TieringState& state, std::uint64_t excessCount) const {
  if (state.hasBailedOut()) return false;
  if (state.getCompilationCount() < parameters_[FreeCompilations]) return true;
  const std::uint32_t doublings = state.getCompilationCount() - parameters_[FreeCompilations];
  return excessCount >= std::uint64_t{parameters_[BackOff]}
                            << std::min(doublings, kMaxBackOffDoublings);
}

std::uint64_t TieringPolicy::computeCost(OptLevel level, std::uint64_t instructionCount) const {
  return (instructionCount + parameters_[CompileOverhead]) *
         parameters_[level == OptLevel::Baseline ? BaselineCost : OptimizedCost];
}

std::uint64_t TieringPolicy::convertToCredit(std::uint64_t work) const {
  constexpr std::uint64_t kPercent = 100;
  return work / kPercent * parameters_[BudgetPercent];
}

std::uint64_t TieringPolicy::getBudgetCapacity(OptLevel level) const {
  return parameters_[level == OptLevel::Baseline ? BaselineBudget : OptimizedBudget];
}

// A token bucket, whose clock is the interpreted work.
bool TieringPolicy::tryCharge(CompilationBudget& budget, OptLevel level, std::uint64_t cost) const {
  const std::uint64_t credit = convertToCredit(budget.interpretedWork_);
  std::uint64_t& spentUntil = budget.spentUntil_[std::to_underlying(level)];
  const std::uint64_t nextSpentUntil = std::max(spentUntil, credit) + cost;
  if (nextSpentUntil > credit + getBudgetCapacity(level)) return false;
  spentUntil = nextSpentUntil;
  return true;
}

}  // namespace hotglass::runtime
