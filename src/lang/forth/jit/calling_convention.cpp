#include "lang/forth/jit/calling_convention.h"

namespace hotglass::forth {

std::vector<Type> getResultTypes(StackEffect data, StackEffect floats) {
  std::vector<Type> types(data.out, Type::Int);
  types.insert(types.end(), floats.out, Type::Float);
  return types;
}

// One poll on each path keeps a recursion from overflowing the native stack.
void emitCallChecks(IrBuilder& b) {
  if (!b.getState().hasPolled) b.emitPoll();
  emitStackCheck(b);
  if (!b.isReturnStackExposed) return;
  const Value limit = b.address(b.vm.at(layout::kReturnStack.limit) + kStackMargin);
  b.emitGuard(b.compare(Condition::AboveEqual, b.getFrame().returnBase, limit),
              {"the return stack is not near overflow"});
}

void emitIndirectCallChecks(IrBuilder& b, Value xt) {
  emitCallChecks(b);
  b.emitGuard(b.compare(Condition::Below, b.add(xt, -kXtTag), Dictionary::kMaxWords),
              {"the operand is an execution token"});
}

Value emitStackEntryCall(IrBuilder& b, Value xt, ir::Values catchRecord) {
  TieringManager& tiering = b.vm.tiering;
  const bool isCatch = !catchRecord.empty();
  const ResumeKind kind = isCatch ? ResumeKind::InCatch : ResumeKind::InCall;
  const Value pointer = spillStacks(b);
  if (b.isReturnStackExposed) {
    // The callee stores the return address, because only a colon definition receives one.
    const Frame& frame = b.getFrame();
    b.storeField(&tiering.calleeReturnPointer, b.add(frame.returnBase, computeReturnOffset(b, -1)));
    b.storeField(&tiering.calleeReturnAddress,
                 b.constant(returnAddressOf(isCatch ? kEndCatch : frame.position + 1)));
  }

  const std::optional<Cell> constantXt = b.function().constantOf(xt);
  ir::Callee callee{"execute", ir::Convention::Native, {Type::Int}};
  if (constantXt && b.vm.words.isXt(*constantXt))
    callee.name = b.vm.words.titleOf(wordOf(*constantXt));
  if (b.entry.kind == Entry::Kind::Stack && constantXt == xtOf(b.entry.word)) {
    callee.target = ir::Callee::Target::Self;
    return b.call(callee, b.constant(0), {pointer}, b.emitFrameState(kind, catchRecord))[0];
  }

  const Value slotOffset = b.mul(b.add(xt, -kXtTag), b.constant(sizeof(TieringManager::Slot)));
  const Value entryPoint = b.load(Type::Int, {ir::Alias::Volatile}, slotOffset,
                                  cellOf(tiering.getStackEntry(WordId{0}).getEntryPointSlot()));
  const Value target = b.select(entryPoint, entryPoint, b.address(tiering.getInterpreterEntry()));
  return b.call(callee, target, {pointer, xt}, b.emitFrameState(kind, catchRecord))[0];
}

void emitStackCall(IrBuilder& b, Value xt) {
  const Value pointer = emitStackEntryCall(b, xt);
  // An OSR entry is the outermost native frame, so it has no native CATCH to propagate to.
  if (b.entry.kind != Entry::Kind::Osr) {
    const ir::BranchTargets targets = b.branch(pointer, ir::BranchProbability::Always);
    b.switchToBlock(targets.ifFalse);
    b.ret({pointer});
    b.switchToBlock(targets.ifTrue);
  }
  reloadStacks(b, pointer);
}

Value emitNestedInterpreter(IrBuilder& b, Value dataPointer, Value xt, Value callerState) {
  const Value suspended =
      frontend::FrameStateWriter(callerState).emit(b, ResumePoint{0, ResumeKind::Suspended});
  b.storeField(&b.vm.sp, dataPointer);
  const ir::Callee callee{"interpret", ir::Convention::C, {Type::Int}};
  b.guard(b.call(callee, b.address(runNestedInterpreter), {b.context(), xt}, suspended)[0],
          suspended, {"the interpreted word returned normally"});
  return b.loadField(&b.vm.sp);
}

void emitInterpreterCall(IrBuilder& b, Value xt) {
  const Value pointer = spillStacks(b);
  const Value callerState = b.emitFrameState(ResumeKind::InCall);
  reloadStacks(b, emitNestedInterpreter(b, pointer, xt, callerState));
}

void emitReturn(IrBuilder& b) {
  if (b.entry.kind == Entry::Kind::Registers) {
    b.ret(popArguments(b, b.getState().data.cached(), b.getState().floats.cached()));
  } else {
    emitStackCheck(b);
    b.ret({spillStacks(b)});
  }
  b.endPath();
}

void emitOsrExit(IrBuilder& b, Position next) {
  const auto& [returnItems, locals] = b.getState().slots;
  const Value returnPointer = b.loadField(&b.vm.rp);
  const Value localsPointer = b.loadField(&b.vm.lp);
  for (Cell i = 0; i < std::ssize(returnItems) && !b.isReturnStackExposed; ++i) {
    b.store({kVmMemory}, returnItems[i], returnPointer, (-1 - i) * kCellBytes);
  }
  for (Cell i = 0; i < std::ssize(locals); ++i) {
    b.store({kVmMemory}, locals[i], localsPointer, (i - std::ssize(locals)) * kCellBytes);
  }
  b.storeField(&b.vm.position, b.constant(next), ir::Width::U32);
  emitReturn(b);
}

}  // namespace hotglass::forth
