#include "lang/brainfuck/loop_summary/recurrence.h"

#include <algorithm>
#include <bit>

#include "ir/arithmetic.h"

namespace hotglass::brainfuck {
namespace {

constexpr int kMaxClosingPasses = 6;
constexpr std::size_t kMaxLimits = 4;

class Recurrence {
 public:
  Recurrence(SymbolicState state, std::uint32_t cellMask)
      : state_(std::move(state)), condition_(state_.condition), mask_(cellMask) {
    summary_.minOffset = state_.minOffset;
    summary_.maxOffset = state_.maxOffset;
  }

  std::optional<LoopSummary> solveForIterations() {
    if (!addInvariantEquations()) return std::nullopt;
    for (const Polynomial& tested : condition_.getNonzeroValues()) {
      if (!addCondition(tested)) return std::nullopt;
    }
    const std::vector<LoopSummary::Limit>& limits = summary_.rule.limits;
    if (limits.empty() || limits.size() > kMaxLimits) return std::nullopt;
    const Polynomial counter = Polynomial::cell(0, mask_);
    summary_.finishes =
        limits.size() == 1 && limits[0].shift == 0 &&

        condition_.reduce(counter + limits[0].scaled * computeDifference(counter)).isZero();
    return finish();
  }

  std::optional<LoopSummary> solveForPeriods(const Polynomial& limit,
                                             const Polynomial& periodMinusOne) {
    condition_.assumeZero(computeDifference(periodMinusOne));
    condition_.assumeZero(computeDifference(limit) + periodMinusOne + 1);
    if (!addInvariantEquations()) return std::nullopt;

    // The division counts only the periods in which `limit` exceeds `periodMinusOne`.
    const Polynomial remainingCount = condition_.reduce(limit - periodMinusOne).normalize();
    for (const Polynomial& tested : condition_.getNonzeroValues()) {
      if (tested == remainingCount) continue;
      if (!computeDifference(tested).isZero()) return std::nullopt;
      summary_.rule.nonzero.push_back(tested);
    }
    summary_.rule.limits = {{condition_.reduce(limit)}};
    summary_.rule.periodMinusOne = condition_.reduce(periodMinusOne);
    const Polynomial& iterations = summary_.rule.limits[0].scaled;
    const Polynomial period = *summary_.rule.periodMinusOne + 1;
    // A period that wraps to zero is longer than any limit.
    if (!iterations.isKnown() || !period.isKnown() || iterations.isZero() || period.isZero())
      return std::nullopt;
    return finish();
  }

 private:
  // Returns the change of `value` in one iteration.
  Polynomial computeDifference(const Polynomial& value) const {
    return condition_.reduce(value.substitute(state_.cells) - value);
  }

  // Adds equations until every step and every equation is loop-invariant.
  bool addInvariantEquations() {
    // Cells with a constant result come first: substituting them keeps the polynomials small.
    for (const auto& [offset, value] : state_.cells) {
      if (value.asConstant()) condition_.assumeZero(Polynomial::cell(offset, mask_) - value);
    }
    for (const auto& [offset, value] : state_.cells) {
      if (!condition_.isUsable()) return false;
      condition_.assumeZero(computeDifference(computeDifference(Polynomial::cell(offset, mask_))));
    }
    for (int pass = 0; pass < kMaxClosingPasses && condition_.isUsable(); ++pass) {
      bool isClosed = true;
      for (const Polynomial& equation : condition_.getZeroValues()) {
        const Polynomial next = equation.substitute(state_.cells);
        if (condition_.isZero(next) == true) continue;
        condition_.assumeZero(next);
        isClosed = false;
      }
      if (isClosed) return true;
    }
    return false;
  }

  // `tested` must be nonzero on the path. Returns false unless it is invariant or has a constant
  // step.
  bool addCondition(const Polynomial& tested) {
    const std::optional<std::uint32_t> step = computeDifference(tested).asConstant();
    if (!step) return false;
    if (*step == 0) {
      summary_.rule.nonzero.push_back(tested);
      return true;
    }
    // With a step of odd * 2^shift, it reaches zero only if it is a multiple of 2^shift.
    const int shift = std::countr_zero(*step);
    if (shift > 0) summary_.rule.zero.push_back(tested * ((mask_ >> shift) + 1));
    summary_.rule.limits.push_back({tested * ir::inverseOf(-(*step >> shift)), shift});
    return true;
  }

  std::optional<LoopSummary> finish() {
    for (const Polynomial& equation : condition_.getZeroValues()) {
      if (!equation.isKnown()) return std::nullopt;
      summary_.rule.zero.push_back(equation);
    }
    for (const auto& [offset, value] : state_.cells) {
      const Polynomial step = computeDifference(Polynomial::cell(offset, mask_));
      if (!step.isKnown()) return std::nullopt;
      if (!step.isZero()) summary_.rule.changes.push_back({offset, step});
    }
    if (summary_.rule.changes.size() > kMaxChanges) return std::nullopt;
    std::ranges::sort(summary_.rule.changes, {}, &LoopSummary::Change::cell);
    return std::move(summary_);
  }

  SymbolicState state_;
  PathCondition& condition_;
  std::uint32_t mask_;
  LoopSummary summary_;
};

}  // namespace

std::optional<LoopSummary> solveIterations(SymbolicState iteration, std::uint32_t cellMask) {
  return Recurrence(std::move(iteration), cellMask).solveForIterations();
}

std::optional<LoopSummary> solvePeriods(SymbolicState period, const Polynomial& limit,
                                        const Polynomial& periodMinusOne, std::uint32_t cellMask) {
  return Recurrence(std::move(period), cellMask).solveForPeriods(limit, periodMinusOne);
}

}  // namespace hotglass::brainfuck
