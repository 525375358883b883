#include "lang/brainfuck/loop_summary/symbolic_state.h"

#include <algorithm>

namespace hotglass::brainfuck {

Polynomial SymbolicState::getCell(std::int32_t offsetFromPointer) const {
  return cells.getValue(pointer + offsetFromPointer, mask_);
}

// Rewrites `value` from the current cells and pointer to the initial ones.
Polynomial SymbolicState::substituteCells(const Polynomial& value) const {
  Substitution current;
  for (const Polynomial::Term& term : value.terms()) {
    term.forEachCell(
        [&](std::int32_t offset) { current.set(offset, condition.reduce(getCell(offset))); });
  }
  return value.substitute(current);
}

void SymbolicState::extendPointerRange(std::int32_t offsetFromPointer) {
  minOffset = std::min(minOffset, pointer + offsetFromPointer);
  maxOffset = std::max(maxOffset, pointer + offsetFromPointer);
}

bool SymbolicState::runIteration(const Loop& loop, BranchOracle& oracle) {
  return std::ranges::all_of(loop.body, [&](const Op& op) {
    return oracle.consumeBudget() && cells.size() <= kMaxChanges && runOp(op, oracle);
  });
}

bool SymbolicState::runOp(const Op& op, BranchOracle& oracle) {
  if (std::abs(pointer + op.offset) > Polynomial::kMaxOffset) return false;
  if (op.isArithmetic()) executeSymbolically(op, cells, pointer, mask_);
  if (!op.isControl()) return op.isArithmetic();
  pointer += op.offset;
  extendPointerRange(0);
  return op.kind != Op::Kind::Enter || runLoop(*op.loop, oracle);
}

bool SymbolicState::runLoop(Loop& loop, BranchOracle& oracle) {
  oracle.prepareInnerLoop(loop);
  for (int choices = 0;;) {
    // Applying summaries before the test saves a decision: a trip count of 0 changes nothing.
    for (const LoopSummary& summary : loop.summaries) applySummaryIfProven(summary);

    const Polynomial tested = condition.reduce(getCell(0));
    std::optional<bool> isZero = condition.isZero(tested);
    if (!isZero) {
      if (tested.isKnown()) isZero = oracle.chooseZero(tested, choices++);
      if (!isZero) return false;
      *isZero ? condition.assumeZero(tested) : condition.assumeNonzero(tested);
    }
    if (!condition.isUsable()) return false;
    if (*isZero) return true;
    if (!loop.isTranslated() || !runIteration(loop, oracle)) return false;
  }
}

void SymbolicState::applySummaryIfProven(const LoopSummary& candidate) {
  const LoopSummary::Rule& rule = candidate.rule;
  const auto allAre = [&](const std::vector<Polynomial>& values, bool zero) {
    return std::ranges::all_of(values, [&](const Polynomial& value) {
      return condition.isZero(substituteCells(value)) == zero;
    });
  };
  if (candidate.finishes && allAre(rule.zero, true) && allAre(rule.nonzero, false)) {
    applySummary(candidate, substituteCells(rule.limits[0].scaled));
  }
}

void SymbolicState::applySummary(const LoopSummary& summary, const Polynomial& count) {
  Substitution changed;
  for (const LoopSummary::Change& change : summary.rule.changes) {
    changed.set(pointer + change.cell, getCell(change.cell) + count * substituteCells(change.step));
  }
  for (const auto& [offset, value] : changed) cells.set(offset, value);
  extendPointerRange(summary.minOffset);
  extendPointerRange(summary.maxOffset);
}

}  // namespace hotglass::brainfuck
