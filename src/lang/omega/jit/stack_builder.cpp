#include "lang/omega/jit/stack_builder.h"

namespace hotglass::omega {

bool StackBuilder::requireMemory() {
  if (hasMemory()) return true;
  specialization_->needsStack = true;
  state_.abandon();
  return false;
}

bool StackBuilder::fetch(int count, DeoptKind underflowKind) {
  const int missingCount = count - state_.stack.cached();
  if (missingCount <= 0 || !state_.isReachable) return state_.isReachable;

  if (!hasMemory()) {
    specialization_->arguments.resize(specialization_->arguments.size() + missingCount);
    specialization_->results.reset();
    specialization_->needsAnalysis = true;
    if (specialization_->arguments.size() > 2 * ir::kMaxNativeValues) requireMemory();
    state_.abandon();
    return false;
  }

  const DataStack& stack = b_.tab.stack;
  state_.stack.fetch(b_, count, b_.loadTabPointer(&stack.bottom), [&](ir::Value isDeepEnough) {
    guards_.check(isDeepEnough, {"the stack has enough values", underflowKind});
  });
  for (int depth = count - missingCount; depth < count; ++depth) {
    if (++state_.fetchCount <= stack.depth() && state_.isAtEntryStack) {
      b_.facts.samples[state_.peek(depth).payload] = stack.top[-state_.fetchCount];
    }
  }
  return true;
}

void StackBuilder::checkOverflow() {
  if (!state_.stack.mayHaveGrown()) return;
  guards_.check(state_.stack.hasRoom(b_, b_.loadTabPointer(&b_.tab.stack.limit)),
                {"the stack is not full", DeoptKind::Expected});
}

void StackBuilder::loadFromTab() {
  state_.resetStack(b_.loadInt(kMachineState, b_.context(), b_.tab.offsetOf(&b_.tab.stack.top)));
}

void StackBuilder::storeToTab() {
  state_.spillStack(b_);
  b_.store(kMachineState, state_.stack.pointer(b_), b_.context(),
           b_.tab.offsetOf(&b_.tab.stack.top));
  state_.resetStack(kInvalid<ir::Value>);
}

}  // namespace hotglass::omega
