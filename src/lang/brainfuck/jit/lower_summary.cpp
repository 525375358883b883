#include "lang/brainfuck/jit/lower_summary.h"

namespace hotglass::brainfuck {
namespace {

using ir::Opcode;
using ir::Value;

Value evaluate(AbstractState& state, const Polynomial& polynomial) {
  Value sum = state.constant(0);
  for (const Polynomial::Term& term : polynomial.terms()) {
    Value product = state.constant(term.coefficient);
    term.forEachCell([&](std::int32_t offset) {
      const Value factor = state.get(offset);
      product = state.getBuilder().mul(factor, product);
    });
    sum = state.getBuilder().add(product, sum);
  }
  return sum;
}

// Returns false if the condition never holds.
bool require(AbstractState& state, Value condition, AbstractStates& rejected) {
  AbstractStates allowed;
  AbstractState(state).branch(condition, ir::BranchProbability::Usual, allowed, rejected);
  if (!allowed.empty()) state = std::move(allowed.front());
  return !allowed.empty();
}

bool requireConditions(AbstractState& state, const LoopSummary::Rule& rule,
                       AbstractStates& rejected) {
  Value anyBits = state.constant(0);
  for (const Polynomial& zero : rule.zero) {
    const Value value = evaluate(state, zero);
    anyBits = state.getBuilder().bitOr(anyBits, value);
  }
  return require(state, state.getBuilder().isZero(state.zeroExtend(anyBits)), rejected) &&
         std::ranges::all_of(rule.nonzero, [&](const Polynomial& nonzero) {
           return require(state, state.zeroExtend(evaluate(state, nonzero)), rejected);
         });
}

Value emitTripCount(AbstractState& state, const LoopSummary::Rule& rule) {
  ir::Builder& b = state.getBuilder();
  Value count = kInvalid<Value>;
  for (const LoopSummary::Limit& limit : rule.limits) {
    const Value iterations = b.emit(
        Opcode::ShrU, {state.zeroExtend(evaluate(state, limit.scaled)), b.constant(limit.shift)});
    count = count == kInvalid<Value>
                ? iterations
                : b.select(b.compare(ir::Condition::Below, iterations, count), iterations, count);
  }
  if (!rule.periodMinusOne) return count;
  return b.emit(Opcode::DivU,
                {count, b.add(state.zeroExtend(evaluate(state, *rule.periodMinusOne)), 1)});
}

void applyChanges(AbstractState& state, const LoopSummary::Rule& rule, Value count) {
  std::vector<Value> amounts;
  amounts.reserve(rule.changes.size());
  for (const LoopSummary::Change& change : rule.changes) {
    amounts.push_back(state.getBuilder().mul(count, evaluate(state, change.step)));
  }
  for (std::size_t i = 0; i < amounts.size(); ++i) state.add(rule.changes[i].cell, amounts[i]);
}

}  // namespace

void lowerSummary(AbstractState state, const Loop& loop, const LoopSummary& summary,
                  const BoundsChecks& checks, AbstractStates& applied, AbstractStates& rejected) {
  if (!requireConditions(state, summary.rule, rejected)) return;
  const bool moves = loop.motion != Motion::None;
  if (moves &&
      !require(state, checks.emitBoundsTest(state, summary.minOffset, summary.maxOffset), rejected))
    return;
  applyChanges(state, summary.rule, emitTripCount(state, summary.rule));
  if (summary.finishes) state.set(0, state.constant(0));
  applied.push_back(std::move(state));
}

}  // namespace hotglass::brainfuck
