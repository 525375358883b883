// Emits the checks that deoptimize. Every guard precedes the side effects of its item, so the
// interpreter resumes by running that item.
//
// A check that always fails makes the state unreachable. The rest of the item is then emitted into
// a block without predecessors. The functions that return bool return whether it is reachable.
#pragma once

#include "lang/omega/jit/frame_state_builder.h"

namespace hotglass::omega {

inline constexpr ir::DeoptReason kWordSucceeds{"the word does not fail", DeoptKind::OperandCheck};

// Whether `value` is a short list of quotes, some of which have been called.
bool isDispatchTable(Value value);

class GuardBuilder {
 public:
  GuardBuilder(IrBuilder& b, AbstractState& state, FrameStateBuilder& frames)
      : b_(b), state_(state), frames_(frames) {}

  TypeFeedback getFeedback() const { return frames_.getFeedback(); }
  bool canSpeculate() const { return !getFeedback().isSpeculationDisabled; }

  bool check(ir::Value condition, ir::DeoptReason reason);
  void deoptimize(ir::DeoptReason reason, ir::Value frameState = kInvalid<ir::Value>);

  // Gives every copy of `value` in the state the constant `tag`.
  bool checkTag(TaggedValue value, Tag tag, DeoptKind kind = DeoptKind::OperandCheck);
  bool speculateTag(TaggedValue value, Tag tag) {
    return checkTag(value, tag, DeoptKind::Speculation);
  }
  void checkInteger(TaggedValue value);
  void speculateSmallInteger(TaggedValue value);  // Or only checkInteger(), after failures.

  // `opcode` is AddChecked, SubChecked or MulChecked.
  ir::Value emitChecked(ir::Opcode opcode, ir::Value x, ir::Value y);

  // Replace the stack value at `depth` with its sample, if that is a quote or a dispatch table.
  void speculateQuote(int depth);
  void speculateDispatchTable(int depth);

  // Deoptimizes baseline code once `routine` has been called `threshold` times.
  void checkTierUp(const Routine& routine, runtime::Parameter threshold);

  // Calls a runtime function that may allocate, and deoptimizes if its first result is 0.
  std::vector<ir::Value> callRuntime(std::string_view name, ir::Value target, ir::Values arguments,
                                     std::size_t resultCount = 1);

 private:
  ir::DeoptReason classify(ir::DeoptReason reason) const;

  IrBuilder& b_;
  AbstractState& state_;
  FrameStateBuilder& frames_;
};

inline constexpr ir::Access kCallCounter{memory::kCounters, ir::MemoryFlags::Always,
                                         ir::Width::U32};

}  // namespace hotglass::omega
