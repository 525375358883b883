// The translator's model of the interpreter's state, in SSA values.
#pragma once

#include "frontend/merge.h"
#include "frontend/virtual_stack.h"
#include "lang/forth/jit/bytecode_analysis.h"

namespace hotglass::forth {

// The values that belong to one frame.
struct FrameSlots {
  std::vector<ir::Value> returnItems;  // Deepest first. Placeholders, if that stack is exposed.
  std::vector<ir::Value> locals;
};

// The state at one point on one control-flow path.
struct AbstractState {
  // Joins `states`, which must not be empty, and moves `b` to the join block.
  static AbstractState merge(ir::Builder& b, std::span<AbstractState> states);

  // Returns the values that a join or a loop header may replace with block parameters.
  frontend::LiveValues collectLiveValues(bool includesBasePointers = true);

  bool lacksFloatStack() const { return data.hasBasePointer() && !floats.hasBasePointer(); }

  // In a register entry neither stack has a base pointer. In other entries `data` has one, and
  // `floats` has one if the effect analysis found a use of floats.
  frontend::VirtualStack data;
  frontend::VirtualStack floats;
  FrameSlots slots;     // Of the innermost frame.
  ir::BlockId block{};  // Where a suspended path continues.
  bool hasPolled = false;
  bool isCold = false;
};

// An activation of a word: the function's outermost one, or an inlined one.
struct Frame {
  bool isInLoop() const { return isCalledInLoop || bytecode->isInLoop(position); }

  WordId word = kInvalid<WordId>;
  const BytecodeAnalysis* bytecode = nullptr;  // Null unless `word` is a colon definition.
  Position position = 0;
  WordId pendingWord =
      kInvalid<WordId>;  // The word that the instruction at `position` resolved to.

  Frame* caller = nullptr;
  ir::OriginId inlinedAt = kInvalid<ir::OriginId>;
  std::uint32_t inliningDepth = 0;
  bool isCalledInLoop = false;
  FrameSlots savedSlots;                  // While a callee is being inlined.
  std::vector<AbstractState> exitStates;  // The paths that have returned from an inlined frame.

  // If the return stack is exposed, `returnAddress` is `returnDepth` cells above `returnBase`.
  ir::Value returnBase = kInvalid<ir::Value>;
  Cell returnDepth = 0;
  ir::Value returnAddress = kInvalid<ir::Value>;
};

}  // namespace hotglass::forth
