#include "lang/brainfuck/jit/bounds_checks.h"

#include <cstddef>

#include "lang/brainfuck/tape.h"

namespace hotglass::brainfuck {

void BoundsChecks::emitBackEdgeCheck(AbstractState& state, const Loop& loop) const {
  if (loop.motion == Motion::None) {
    require(state, loadBound(state, offsetof(Environment, high)), loop);
  } else if (loop.motion == Motion::Irregular) {
    require(state, emitBoundsTest(state), loop);
  } else if (!loop.isSelfLimiting) {
    require(state, emitDirectionalBoundTest(state, loop), loop);
  }
}

void BoundsChecks::emitExitCheck(AbstractState& state, const Loop& loop) const {
  if (loop.motion == Motion::ConstantStride)
    require(state, emitDirectionalBoundTest(state, loop), loop);
}

ir::Value BoundsChecks::loadBound(const AbstractState& state, std::size_t fieldOffset) const {
  ir::Builder& b = state.getBuilder();
  return b.load(ir::Type::Int, {ir::Alias::Volatile}, host_.emitEnvironment(b), fieldOffset);
}

ir::Value BoundsChecks::emitDirectionalBoundTest(const AbstractState& state,
                                                 const Loop& loop) const {
  const ir::Value pointer = state.emitPointer();
  ir::Builder& b = state.getBuilder();
  return loop.stride > 0 ? b.compare(ir::Condition::BelowEqual, pointer,
                                     loadBound(state, offsetof(Environment, high)))
                         : b.compare(ir::Condition::AboveEqual, pointer,
                                     loadBound(state, offsetof(Environment, low)));
}

// One unsigned comparison checks both bounds.
ir::Value BoundsChecks::emitBoundsTest(const AbstractState& state, std::int32_t first,
                                       std::int32_t last) const {
  const Dialect& dialect = state.dialect();
  const std::int64_t maxDistance =
      2 * static_cast<std::int64_t>(dialect.cellsEachSide) - (last - first);
  const ir::Value pointer = state.emitPointer(first);
  const ir::Value low = loadBound(state, offsetof(Environment, low));
  ir::Builder& b = state.getBuilder();
  return maxDistance < 0 ? b.constant(0)
                         : b.compare(ir::Condition::BelowEqual, b.sub(pointer, low),
                                     maxDistance * dialect.cellBytes());
}

// A guard would force all deferred stores. A branch sinks them into the failing successor.
void BoundsChecks::require(AbstractState& state, ir::Value condition, const Loop& loop) const {
  const ir::BranchTargets fork =
      state.getBuilder().branch(condition, ir::BranchProbability::Always);
  AbstractState failed = state;
  failed.continueIn(fork.ifFalse);
  failed.storeAll();
  const ir::Value pointer = failed.emitPointer();
  host_.stop(failed.getBuilder(), loop.body.back(), pointer);
  state.continueIn(fork.ifTrue);
}

}  // namespace hotglass::brainfuck
