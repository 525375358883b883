// Extends ir::Builder with a cursor into the Forth program: the current frame and control-flow
// path.
#pragma once

#include "lang/forth/jit/frame_state.h"
#include "lang/forth/jit/translator.h"
#include "lang/forth/jit/word_info.h"

namespace hotglass::forth {

using ir::Condition;
using ir::Type;
using ir::Value;

inline constexpr Cell kCellBytes = sizeof(Cell);

inline constexpr ir::Alias kProgramMemory{0};  // All that @ and ! can reach, with exposed stacks.
inline constexpr ir::Alias kDataStackMemory{1};
inline constexpr ir::Alias kFloatStackMemory{2};
inline constexpr ir::Alias kVmMemory{3};  // The Vm's fields, and the return and locals stacks.

class IrBuilder : public ir::Builder {
 public:
  IrBuilder(ir::Function& function, Vm& vm, const Entry& entry);

  Frame& getFrame() const { return *frame_; }
  void setFrame(Frame& frame) { frame_ = &frame; }

  // A return, a deoptimization or suspendPath() ends the current path. There is then no state.
  bool isReachable() const { return state_.has_value(); }
  AbstractState& getState() { return *state_; }
  void endPath() { state_.reset(); }
  AbstractState suspendPath();
  void resumePath(AbstractState state) { mergePaths({&state, 1}); }
  void mergePaths(std::span<AbstractState> states);

  // Continues on the path where `condition` is nonzero, and returns the other path, suspended.
  AbstractState forkPath(Value condition,
                         ir::BranchProbability probability = ir::BranchProbability::Unknown);

  // These access only cached items: see fetchItems().
  Value peek() const { return state_->data.peek()[0]; }
  Value pop() { return state_->data.pop()[0]; }
  Value popFloat() { return state_->floats.pop()[0]; }
  void push(Value item) {  // Its type selects the stack.
    (function()[item].type == Type::Int ? state_->data : state_->floats)
        .push({item, kInvalid<Value>});
  }

  Value emitFrameState(ResumeKind kind, ir::Values catchRecord = {}) {
    return frameStates_.build(*frame_, *state_, kind, catchRecord);
  }

  // These resume at the current instruction, so its operands must still be on the stacks.
  void emitGuard(Value condition, ir::DeoptReason reason);
  void emitDeopt(ir::DeoptReason reason);
  void emitPoll();

  // `field` points to a member of the Vm.
  Value loadField(const auto* field) {
    return load(Type::Int, {kVmMemory, ir::MemoryFlags::Always}, context(), getOffset(field));
  }
  void storeField(const auto* field, Value value, ir::Width width = ir::Width::Whole) {
    store({kVmMemory, ir::MemoryFlags::Always, width}, value, context(), getOffset(field));
  }

  // Describes an access by the program to `address`.
  ir::Access classifyAccess(Value address, ir::Width width = ir::Width::Whole) const;

  // Whether stack items may be loaded early, before it is known that the path uses them.
  bool canPrefetchItems() const {
    return !isDataStackExposed && !vm.tiering.getWordInfo(entry.word).isSpeculationDisabled;
  }

  Vm& vm;
  const Entry entry;
  const bool isDataStackExposed;  // And the float stack.
  const bool isReturnStackExposed;

 private:
  Value emitCurrentFrameState();
  Cell getOffset(const auto* field) const { return vm.offsetOf(static_cast<const void*>(field)); }

  FrameStateBuilder frameStates_;
  Frame outermostFrame_;
  Frame* frame_ = &outermostFrame_;
  std::optional<AbstractState> state_;
};

}  // namespace hotglass::forth
