#include "lang/forth/jit/ir_builder.h"

namespace hotglass::forth {
namespace {

template <Type type, ir::Alias alias>
frontend::VirtualStack makeStack(bool isExposed) {
  static constexpr frontend::StackLayout kPrivate{{type, Type::Void}, true, alias};
  static constexpr frontend::StackLayout kExposed{{type, Type::Void}, true, kProgramMemory};
  return frontend::VirtualStack(isExposed ? kExposed : kPrivate);
}

}  // namespace

IrBuilder::IrBuilder(ir::Function& function, Vm& vm, const Entry& entry)
    : Builder(function),
      vm(vm),
      entry(entry),
      isDataStackExposed(vm.tiering.getStackExposure() != StackExposure::None),
      isReturnStackExposed(vm.tiering.getStackExposure() == StackExposure::All),
      frameStates_(*this, isReturnStackExposed),
      state_(AbstractState{makeStack<Type::Int, kDataStackMemory>(isDataStackExposed),
                           makeStack<Type::Float, kFloatStackMemory>(isDataStackExposed)}) {}

AbstractState IrBuilder::suspendPath() {
  state_->block = block();
  return *std::exchange(state_, std::nullopt);
}

void IrBuilder::mergePaths(std::span<AbstractState> states) {
  if (!states.empty()) state_ = AbstractState::merge(*this, states);
}

AbstractState IrBuilder::forkPath(Value condition, ir::BranchProbability probability) {
  const ir::BranchTargets targets = branch(condition, probability);
  switchToBlock(targets.ifTrue);
  AbstractState other = *state_;
  other.block = targets.ifFalse;
  return other;
}

Value IrBuilder::emitCurrentFrameState() {
  const bool hasPendingWord = frame_->pendingWord != kInvalid<WordId>;
  return emitFrameState(hasPendingWord ? ResumeKind::AtPendingWord : ResumeKind::AtInstruction);
}

void IrBuilder::emitGuard(Value condition, ir::DeoptReason reason) {
  if (function().constantOf(condition).value_or(0) == 0)
    guard(condition, emitCurrentFrameState(), reason);
}

void IrBuilder::emitDeopt(ir::DeoptReason reason) {
  deopt(emitCurrentFrameState(), reason);
  endPath();
}

void IrBuilder::emitPoll() {
  poll(emitCurrentFrameState());
  state_->hasPolled = true;
}

// A constant address in data space or in the Vm's registers cannot fault.
ir::Access IrBuilder::classifyAccess(Value address, ir::Width width) const {
  const UCell constantAddress = function().constantOf(address).value_or(0);
  const auto isWithin = [&](const void* first, std::size_t byteCount) {
    return constantAddress - cellOf(first) <= byteCount - kCellBytes;
  };
  const bool isValid =
      isWithin(vm.at(layout::kDataOrigin), layout::kDataLimit - layout::kDataOrigin) ||
      isWithin(&vm.registers, sizeof vm.registers);
  return {kProgramMemory, isValid ? ir::MemoryFlags::Always : ir::MemoryFlags::MayFault, width};
}

}  // namespace hotglass::forth
