// A loop summary is the closed form of many iterations: while its preconditions hold, each
// iteration adds a known step to some cells, for a computable trip count. Applying a summary is
// optional, and the loop continues from the resulting state.
//
// A multiplication has one limit, a comparison has two, and a division has a period.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lang/brainfuck/loop_summary/polynomial.h"

namespace hotglass::brainfuck {

struct LoopSummary {
  // The trip count is the minimum of the limits.
  struct Limit {
    Polynomial scaled;
    int shift = 0;  // The limit is `scaled`, shifted right by this.

    bool operator==(const Limit&) const = default;
  };

  // cell += count * step
  struct Change {
    std::int32_t cell;
    Polynomial step;

    bool operator==(const Change&) const = default;
  };

  // The variables of all polynomials are the cell values before the summary is applied.
  struct Rule {
    std::vector<Polynomial> zero;
    std::vector<Polynomial> nonzero;
    std::vector<Limit> limits;
    std::optional<Polynomial> periodMinusOne;  // If set, the count is in whole periods.
    std::vector<Change> changes;

    bool operator==(const Rule&) const = default;
  } rule;

  bool finishes = false;  // The loop's cell is zero afterwards.

  // The pointer's range. If it crosses a tape end, the loop must run its own bounds checks.
  std::int32_t minOffset = 0;
  std::int32_t maxOffset = 0;

  // The interpreter's profile.
  std::uint64_t attemptCount = 0;
  std::uint64_t savedIterationCount = 0;

  // A periodic summary stays enabled, since small quotients may be followed by large ones.
  bool isWorthTrying() const {
    constexpr std::uint64_t kMinAttemptCount = 32;
    return attemptCount < kMinAttemptCount || savedIterationCount > 0 || rule.periodMinusOne;
  }
};

// Applies `summary` to the cells around `pointer` if its preconditions hold.
template <class Cell>
void tryApplySummary(LoopSummary& summary, Cell* pointer);

std::string formatSummary(const LoopSummary& summary);

inline constexpr std::size_t kMaxChanges = 48;

}  // namespace hotglass::brainfuck
