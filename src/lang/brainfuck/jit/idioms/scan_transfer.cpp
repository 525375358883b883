#include "lang/brainfuck/jit/idioms/scan_transfer.h"

#include <algorithm>
#include <numeric>

#include "ir/arithmetic.h"

namespace hotglass::brainfuck {
namespace {

using ir::Condition;
using ir::Value;
using Kind = Op::Kind;

constexpr std::uint32_t kMaxSize = 40;

}  // namespace

std::optional<ScanTransferIdiom> ScanTransferIdiom::match(const Loop& loop) {
  if (loop.motion != Motion::Irregular || loop.size > kMaxSize) return std::nullopt;
  std::int32_t laneCount = 0;
  bool movesLeft = false;
  bool movesRight = false;
  for (const Op& op : loop.body) {
    // A write to the zero that ended a scan changes the next iteration's path.
    const bool writesScanEnd = laneCount != 0 && op.offset == 0;
    if (op.kind == Kind::Repeat || (op.kind == Kind::Add && !writesScanEnd)) continue;
    if (op.kind != Kind::Enter || !op.loop->isScan()) return std::nullopt;
    laneCount = std::gcd(laneCount, op.loop->stride);
    (op.loop->stride > 0 ? movesRight : movesLeft) = true;
  }
  if (!movesLeft || !movesRight) return std::nullopt;

  ScanTransferIdiom transfer;
  std::int32_t pointer = 0;
  for (const Op& op : loop.body) {
    transfer.steps_.push_back({&op, ((pointer + op.offset) % laneCount + laneCount) % laneCount});
    if (op.isControl()) pointer = transfer.steps_.back().lane;
  }
  if (pointer != 0 || !transfer.findCounter()) return std::nullopt;
  return transfer;
}

// Finds the only addition to the loop's own cell. Its step must be odd.
bool ScanTransferIdiom::findCounter() {
  int counters = 0;
  const auto consider = [&](std::size_t index, std::int32_t counterOffset) {
    if (steps_[index].op->offset != counterOffset) return;
    counter_ = index;
    ++counters;
  };
  for (std::size_t i = 0; !steps_[i].op->isControl(); ++i) consider(i, 0);
  for (std::size_t i = steps_.size() - 2; !steps_[i].op->isControl(); --i) {
    consider(i, steps_.back().op->offset);
  }
  return counters == 1 && steps_[counter_].op->value % 2 == 1;
}

AbstractState ScanTransferIdiom::lowerIteration(AbstractState state, LowerScan lowerScan) {
  startPointer_ = state.emitPointer();
  for (Step& step : steps_) {
    const Op& op = *step.op;
    step.address = state.emitPointer(op.offset);
    if (!op.isControl()) {
      state.run(op);
      continue;
    }
    state.move(op.offset);
    if (op.kind == Kind::Enter) state = lowerScan(op, std::move(state));
    step.end = state.emitPointer();
  }
  return state;
}

// Visits the conditions under which a later iteration may take another path. The counter may be
// scanned, because it stays nonzero until the last iteration.
void ScanTransferIdiom::forEachHazard(const AbstractState& state,
                                      FunctionRef<void(Value)> visit) const {
  const auto visitComparison = [&](Condition condition, Value left, Value right) {
    visit(state.getBuilder().compare(condition, left, right));
  };
  visitComparison(Condition::NotEqual, state.emitPointer(), startPointer_);
  for (const Step& step : steps_) {
    if (step.op->kind != Kind::Add || &step == &steps_[counter_]) continue;
    if (step.lane == 0) visitComparison(Condition::Equal, step.address, startPointer_);
    for (const Step& scan : steps_) {
      if (scan.op->kind != Kind::Enter || scan.lane != step.lane) continue;
      const bool movesRight = scan.op->loop->stride > 0;
      const Value low = movesRight ? scan.address : scan.end;
      const Value high = movesRight ? scan.end : scan.address;
      ir::Builder& b = state.getBuilder();
      visitComparison(Condition::BelowEqual, b.sub(step.address, low), b.sub(high, low));
    }
  }
}

AbstractState ScanTransferIdiom::lowerRemainingIterations(AbstractState state) const {
  ir::Builder& b = state.getBuilder();
  const Value iterationsPerUnit = state.constant(ir::inverseOf(-steps_[counter_].op->value));
  const Value count = state.zeroExtend(b.add(b.mul(state.get(0), iterationsPerUnit), -1));
  state.flushCells();

  AbstractStates ends;
  bool isAlwaysSkipped = false;
  const auto skipIf = [&](Value hazard) {
    AbstractStates safe;
    if (!isAlwaysSkipped)
      AbstractState(state).branch(hazard, ir::BranchProbability::Rare, ends, safe);
    isAlwaysSkipped = safe.empty();
    if (!isAlwaysSkipped) state = std::move(safe.front());
  };
  skipIf(b.isZero(count));
  forEachHazard(state, skipIf);
  if (isAlwaysSkipped) return AbstractState::merge(std::move(ends));

  for (const Step& step : steps_) {
    if (step.op->kind != Kind::Add) continue;
    state.setPointer(step.address);
    state.add(0, state.getBuilder().mul(count, state.constant(step.op->value)));
    state.flushCells();
  }
  state.setPointer(startPointer_);
  ends.push_back(std::move(state));
  return AbstractState::merge(std::move(ends));
}

}  // namespace hotglass::brainfuck
