#include "lang/brainfuck/loop_summary/loop_summary.h"

#include <array>

#include "support/format.h"

namespace hotglass::brainfuck {

template <class Cell>
void tryApplySummary(LoopSummary& summary, Cell* pointer) {
  const LoopSummary::Rule& rule = summary.rule;
  ++summary.attemptCount;
  const auto isZero = [&](const Polynomial& value) { return value.evaluate(pointer) == 0; };
  if (!std::ranges::all_of(rule.zero, isZero) || std::ranges::any_of(rule.nonzero, isZero)) return;

  std::uint64_t count = UINT32_MAX;
  for (const LoopSummary::Limit& limit : rule.limits) {
    count = std::min<std::uint64_t>(count, limit.scaled.evaluate(pointer) >> limit.shift);
  }
  if (rule.periodMinusOne) count /= rule.periodMinusOne->evaluate(pointer) + std::uint64_t{1};
  summary.savedIterationCount += count;

  std::array<Cell, kMaxChanges> amounts;
  for (std::size_t i = 0; i < rule.changes.size(); ++i) {
    amounts[i] = count * rule.changes[i].step.evaluate(pointer);
  }
  for (std::size_t i = 0; i < rule.changes.size(); ++i) pointer[rule.changes[i].cell] += amounts[i];
}

template void tryApplySummary(LoopSummary&, std::uint8_t*);
template void tryApplySummary(LoopSummary&, std::uint16_t*);
template void tryApplySummary(LoopSummary&, std::uint32_t*);

std::string formatSummary(const LoopSummary& summary) {
  const LoopSummary::Rule& rule = summary.rule;
  std::string count;
  for (const LoopSummary::Limit& limit : rule.limits) {
    count += (count.empty() ? "" : ", ") + limit.scaled.format();
    if (limit.shift != 0) count += formatted(" >> {}", limit.shift);
  }
  if (rule.limits.size() > 1) count = formatted("min({})", count);
  if (rule.periodMinusOne)
    count = formatted("({}) / ({})", count, (*rule.periodMinusOne + 1).format());

  std::string text = "summary count=" + count;
  for (const Polynomial& value : rule.zero) text += formatted(" if {} == 0", value.format());
  for (const Polynomial& value : rule.nonzero) text += formatted(" if {} != 0", value.format());
  for (const LoopSummary::Change& change : rule.changes) {
    text += formatted(", [{}] step {}", change.cell, change.step.format());
  }
  return text;
}

}  // namespace hotglass::brainfuck
