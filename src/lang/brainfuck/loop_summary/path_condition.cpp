#include "lang/brainfuck/loop_summary/path_condition.h"

#include <algorithm>
#include <utility>

namespace hotglass::brainfuck {

std::optional<bool> PathCondition::isZero(const Polynomial& value) const {
  const Polynomial reduced = reduce(value).normalize();
  if (!reduced.isKnown()) return std::nullopt;
  if (const std::optional<std::uint32_t> constant = reduced.asConstant()) return *constant == 0;
  if (std::ranges::find(unsolved_, reduced) != unsolved_.end()) return true;
  if (std::ranges::find(nonzero_, reduced) != nonzero_.end()) return false;
  return std::nullopt;
}

void PathCondition::assumeZero(const Polynomial& value) {
  if (const std::optional<bool> known = isZero(value)) {
    isUsable_ &= *known;
    return;
  }
  const Polynomial reduced = reduce(value).normalize();
  isUsable_ &= reduced.isKnown();
  const auto solution = reduced.solveForCell();
  if (!solution) return unsolved_.push_back(reduced);

  // The other values can contain no solved cell except the new one.
  solved_.set(solution->first, solution->second);
  for (const auto& [offset, solvedValue] : solved_) {
    solved_.set(offset, reduce(solvedValue));
    isUsable_ &= solvedValue.isKnown();
  }
  for (const Polynomial& earlier : std::exchange(unsolved_, {})) assumeZero(earlier);
  for (const Polynomial& earlier : std::exchange(nonzero_, {})) assumeNonzero(earlier);
}

void PathCondition::assumeNonzero(const Polynomial& value) {
  if (const std::optional<bool> known = isZero(value)) {
    isUsable_ &= !*known;
  } else {
    isUsable_ &= nonzero_.emplace_back(reduce(value).normalize()).isKnown();
  }
}

std::vector<Polynomial> PathCondition::getZeroValues() const {
  std::vector<Polynomial> all = unsolved_;
  for (const auto& [offset, value] : solved_)
    all.push_back(Polynomial::cell(offset, mask_) - value);
  return all;
}

}  // namespace hotglass::brainfuck
