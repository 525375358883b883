#include "lang/forth/jit/loop_translator.h"

#include "lang/forth/jit/stacks.h"

namespace hotglass::forth {

// A balanced loop carries the items that it uses as block parameters. Others keep them in memory.
void LoopTranslator::emitHeader() {
  const Frame& frame = b_.getFrame();
  AbstractState& state = b_.getState();
  bool isBalanced = true;
  if (state.data.hasBasePointer()) {
    const WordEffect iteration = effects_.analyzeLoop(frame.word, frame.position);
    isBalanced = iteration.isFixed() && b_.canPrefetchItems();
    emitStackCheck(b_);
    isBalanced ? fetchItems(b_, iteration.data.in, iteration.floats.in) : evictItems(b_);
  }
  state.data.becomeLoopHeader();
  state.floats.becomeLoopHeader();
  const ir::BlockId header = frontend::openLoop(b_, state.collectLiveValues(!isBalanced));
  b_.emitPoll();
  loops_.emplace(frame.position, Loop{header, state, isBalanced});
}

void LoopTranslator::emitBackEdge(Position position) {
  const auto& [header, headerState, isBalanced] = loops_.at(position);
  AbstractState& state = b_.getState();
  emitStackCheck(b_);
  fetchItems(b_, headerState.data.cached(), headerState.floats.cached());
  state.data.matchLoopHeader(b_, headerState.data);
  state.floats.matchLoopHeader(b_, headerState.floats);
  frontend::closeLoop(b_, header, state.collectLiveValues(!isBalanced));
  b_.endPath();
}

}  // namespace hotglass::forth
