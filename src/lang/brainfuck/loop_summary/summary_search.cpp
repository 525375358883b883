#include "lang/brainfuck/loop_summary/summary_search.h"

#include <algorithm>
#include <deque>

#include "lang/brainfuck/loop_summary/recurrence.h"
#include "lang/brainfuck/loop_summary/symbolic_state.h"

namespace hotglass::brainfuck {
namespace {

constexpr std::size_t kMaxSummaries = 4;
constexpr std::size_t kMaxStaticSummaries = 2;  // Found without a concrete tape.

// A search recurses into inner loops. Loop::size does not bound the depth, because it excludes
// loops that were translated later.
constexpr int kMaxNestedSearches = 24;

struct SearchContext {
  std::uint32_t cellMask;
  IdiomControl& idioms;
};

void enumeratePaths(Loop& loop, const SearchContext& context, int nesting);

bool isSummarizable(const Loop& loop, std::uint32_t maxSize) {
  const auto isInputOrOutput = [](const Op& op) { return !op.isArithmetic() && !op.isControl(); };
  return loop.isTranslated() && loop.canRepeat() && loop.motion != Motion::ConstantStride &&
         loop.size <= maxSize && std::ranges::none_of(loop.body, isInputOrOutput);
}

class BudgetedOracle : public BranchOracle {
 public:
  BudgetedOracle(const SearchContext& context, int budget, int nesting)
      : context_(context), budget_(budget), nesting_(nesting) {}

  bool consumeBudget() override { return --budget_ > 0; }
  void prepareInnerLoop(Loop& inner) override {
    if (nesting_ < kMaxNestedSearches) enumeratePaths(inner, context_, nesting_ + 1);
  }

 private:
  const SearchContext& context_;
  int budget_;
  int nesting_;
};

// Decides each branch by the value on a concrete tape.
class ConcreteOracle : public BudgetedOracle {
 public:
  static constexpr std::uint32_t kMaxLoopSize = 400;

  ConcreteOracle(const SearchContext& context,
                 FunctionRef<std::uint32_t(const Polynomial&)> evaluate)
      : BudgetedOracle(context, kBudget, 0), evaluate_(evaluate) {}

  std::optional<bool> chooseZero(const Polynomial& value, int iterations) override {
    return iterations <= kMaxIterations ? std::optional(evaluate_(value) == 0) : std::nullopt;
  }

 private:
  static constexpr int kBudget = 4000;
  static constexpr int kMaxIterations = 6;

  FunctionRef<std::uint32_t(const Polynomial&)> evaluate_;
};

// Enumerates paths, starting with those that assume the fewest nonzero values.
class PathEnumerator : public BudgetedOracle {
 public:
  static constexpr std::uint32_t kMaxLoopSize = 80;

  PathEnumerator(const SearchContext& context, int nesting)
      : BudgetedOracle(context, kBudget, nesting) {}

  // Calls `visit` for each path through one iteration that has no net pointer movement.
  void forEachPath(const Loop& loop, const SymbolicState& start,
                   FunctionRef<void(SymbolicState&)> visit) {
    worklist_.assign(1, {});
    for (int pathCount = 0; pathCount < kMaxPaths && !worklist_.empty() && consumeBudget();
         ++pathCount) {
      choices_ = std::move(worklist_.front());
      worklist_.pop_front();
      next_ = 0;
      SymbolicState state = start;
      if (state.runIteration(loop, *this) && state.pointer == 0) visit(state);
    }
  }

  std::optional<bool> chooseZero(const Polynomial& /*value*/, int iterations) override {
    if (iterations >= kMaxIterations) return true;
    if (next_ == choices_.size()) {
      worklist_.emplace_back(choices_).push_back(false);
      choices_.push_back(true);
    }
    return choices_[next_++];
  }

 private:
  static constexpr int kBudget = 800;
  static constexpr int kMaxPaths = 24;
  static constexpr int kMaxIterations = 1;

  std::deque<std::vector<bool>> worklist_;
  std::vector<bool> choices_;
  std::size_t next_ = 0;
};

SymbolicState makeIterationState(const SearchContext& context) {
  SymbolicState state(context.cellMask);
  state.condition.assumeNonzero(state.getCell(0));
  return state;
}

// Summaries with fewer preconditions come first, since they apply more often.
void sortByGenerality(std::vector<LoopSummary>& summaries) {
  std::ranges::stable_sort(summaries, {},
                           [](const LoopSummary& summary) { return summary.rule.zero.size(); });
}

// Division: `summary` runs until one of its two limits reaches zero, another path reloads that
// limit, and this repeats until the other limit reaches zero.
std::optional<LoopSummary> findPeriod(const Loop& loop, const LoopSummary& summary,
                                      const SearchContext& context, int nesting) {
  const std::vector<LoopSummary::Limit>& limits = summary.rule.limits;
  if (limits.size() != 2 || limits[0].shift != 0 || limits[1].shift != 0) return std::nullopt;
  std::vector<LoopSummary> found;
  PathEnumerator enumerator(context, nesting);
  for (const int reloaded : {1, 0}) {
    const Polynomial& iterations = limits[reloaded].scaled;
    const Polynomial& outerLimit = limits[1 - reloaded].scaled;
    SymbolicState start(context.cellMask);
    for (const Polynomial& value : summary.rule.zero) start.condition.assumeZero(value);
    for (const Polynomial& value : summary.rule.nonzero) start.condition.assumeNonzero(value);
    start.applySummary(summary, iterations);
    start.condition.assumeNonzero(outerLimit - iterations);
    start.condition.assumeNonzero(start.getCell(0));
    if (!start.condition.isUsable()) continue;
    enumerator.forEachPath(loop, start, [&](SymbolicState& period) {
      auto solved = solvePeriods(std::move(period), outerLimit, iterations, context.cellMask);
      if (solved) found.push_back(std::move(*solved));
    });
  }
  sortByGenerality(found);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void addSummary(Loop& loop, LoopSummary summary, const SearchContext& context, int nesting) {
  const auto isSame = [&](const LoopSummary& other) { return other.rule == summary.rule; };
  // A summary that is found again gets a new set of attempts.
  const auto known = std::ranges::find_if(loop.summaries, isSame);
  if (known != loop.summaries.end()) known->attemptCount = 0;
  if (known != loop.summaries.end() || loop.summaries.size() >= kMaxSummaries) return;
  context.idioms.recordHit(Idiom::LoopSummary);
  std::optional<LoopSummary> period = findPeriod(loop, summary, context, nesting);
  if (period && context.idioms.tryApply(Idiom::PeriodicSummary)) {
    loop.summaries.push_back(std::move(*period));
  }
  loop.summaries.push_back(std::move(summary));
}

void enumeratePaths(Loop& loop, const SearchContext& context, int nesting) {
  if (!isSummarizable(loop, PathEnumerator::kMaxLoopSize) ||
      std::exchange(loop.wasSearchedStatically, true))
    return;
  std::vector<LoopSummary> found;
  PathEnumerator(context, nesting)
      .forEachPath(loop, makeIterationState(context), [&](SymbolicState& iteration) {
        std::optional<LoopSummary> summary =
            solveIterations(std::move(iteration), context.cellMask);
        if (summary) found.push_back(std::move(*summary));
      });
  sortByGenerality(found);
  found.resize(std::min(found.size(), kMaxStaticSummaries));
  for (LoopSummary& summary : found) addSummary(loop, std::move(summary), context, nesting);
}

}  // namespace

void findSummaries(Loop& loop, const Dialect& dialect, IdiomControl& idioms) {
  if (idioms.isEnabled(Idiom::LoopSummary)) enumeratePaths(loop, {dialect.cellMask(), idioms}, 0);
}

void findSummaries(Loop& loop, const Dialect& dialect, IdiomControl& idioms,
                   FunctionRef<std::uint32_t(const Polynomial&)> evaluate) {
  if (!idioms.isEnabled(Idiom::LoopSummary) || !isSummarizable(loop, ConcreteOracle::kMaxLoopSize))
    return;
  loop.wasSearchedConcretely = true;
  const SearchContext context{dialect.cellMask(), idioms};
  SymbolicState iteration = makeIterationState(context);
  ConcreteOracle oracle(context, evaluate);
  if (!iteration.runIteration(loop, oracle) || iteration.pointer != 0) return;

  if (std::optional<LoopSummary> summary =
          solveIterations(std::move(iteration), dialect.cellMask())) {
    addSummary(loop, std::move(*summary), context, 0);
  } else {
    enumeratePaths(loop, context, 0);
  }
}

}  // namespace hotglass::brainfuck
