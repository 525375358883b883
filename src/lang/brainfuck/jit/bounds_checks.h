// Lowers the bounds checks that tape.h specifies.
#pragma once

#include "lang/brainfuck/jit/abstract_state.h"
#include "lang/brainfuck/jit/lowering.h"

namespace hotglass::brainfuck {

class BoundsChecks {
 public:
  explicit BoundsChecks(LoweringHost& host) : host_(host) {}

  void emitBackEdgeCheck(AbstractState& state, const Loop& loop) const;
  void emitExitCheck(AbstractState& state, const Loop& loop) const;

  // Emits a test that the cells from offset `first` to `last` are in bounds.
  ir::Value emitBoundsTest(const AbstractState& state, std::int32_t first = 0,
                           std::int32_t last = 0) const;

 private:
  ir::Value emitDirectionalBoundTest(const AbstractState& state, const Loop& loop) const;
  ir::Value loadBound(const AbstractState& state, std::size_t fieldOffset) const;
  void require(AbstractState& state, ir::Value condition, const Loop& loop) const;

  LoweringHost& host_;
};

}  // namespace hotglass::brainfuck
