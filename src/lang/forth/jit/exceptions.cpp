// CATCH and THROW. A throw deoptimizes, unless it is frequent and the nearest CATCH is a native
// frame. Each stack entry in between then returns null instead of the data stack pointer.
#include "lang/forth/jit/builtins.h"

namespace hotglass::forth {
namespace {

// Emits Vm::restoreStackPointers() for one stack. `field` holds its pointer at the THROW.
void zeroConsumedItems(IrBuilder& b, const auto* field, Value catchPointer, ir::Alias alias) {
  constexpr ir::BranchProbability kConsumedItemProbability{30};
  Value pointer = b.loadField(field);
  const ir::BlockId header = frontend::openLoop(b, {&pointer});
  const ir::BranchTargets targets =
      b.branch(b.compare(Condition::Above, pointer, catchPointer), kConsumedItemProbability);
  b.switchToBlock(targets.ifTrue);
  pointer = b.add(pointer, -kCellBytes);
  b.store({b.isDataStackExposed ? kProgramMemory : alias}, b.constant(0), pointer);
  frontend::closeLoop(b, header, {&pointer});
  b.switchToBlock(targets.ifFalse);
}

void emitNativeThrow(IrBuilder& b) {
  Vm& vm = b.vm;
  const Value catchDepth = b.loadField(&vm.tiering.nativeCatchDepth);
  b.emitGuard(b.compare(Condition::Equal, catchDepth, b.loadField(&vm.inputs.depth())),
              {"the nearest CATCH is in compiled code"});
  emitStackCheck(b);
  b.storeField(&vm.thrown, b.pop());
  b.storeField(&vm.sp, spillStacks(b));
  b.ret({b.constant(0)});
  b.endPath();
}

}  // namespace

// The callee is never inlined, because only the frames that are in a call survive a fault.
void translateCatch(IrBuilder& b) {
  Vm& vm = b.vm;
  emitIndirectCallChecks(b, b.peek());
  const Value xt = b.pop();
  const Value dataPointer = spillStacks(b);
  const Value floatPointer = b.loadField(&vm.fp);
  const Value pinned = b.loadField(&vm.pinned);
  const Value outerCatchDepth = b.loadField(&vm.tiering.nativeCatchDepth);
  const Value inputDepth = b.loadField(&vm.inputs.depth());
  b.storeField(&vm.tiering.nativeCatchDepth, inputDepth);
  const Value result = emitStackEntryCall(b, xt, {dataPointer, floatPointer, pinned, inputDepth});
  b.storeField(&vm.tiering.nativeCatchDepth, outerCatchDepth);

  AbstractState thrown = b.forkPath(result);
  reloadStacks(b, result);
  b.push(b.constant(0));
  AbstractState returned = b.suspendPath();

  b.resumePath(std::move(thrown));
  zeroConsumedItems(b, &vm.sp, dataPointer, kDataStackMemory);
  zeroConsumedItems(b, &vm.fp, floatPointer, kFloatStackMemory);
  b.storeField(&vm.fp, floatPointer);
  b.storeField(&vm.pinned, pinned);
  reloadStacks(b, dataPointer);
  b.push(b.loadField(&vm.thrown));
  std::array paths{std::move(returned), b.suspendPath()};
  b.mergePaths(paths);
}

void translateThrow(IrBuilder& b, const Instruction& instruction) {
  const std::optional<Cell> code = b.function().constantOf(b.peek());
  if (b.entry.kind != Entry::Kind::Stack || !instruction.feedback.throws.isFrequent) {
    // Recompiling an OSR entry would not help, since it cannot throw natively.
    const bool isOsr = b.entry.kind == Entry::Kind::Osr;
    const ir::DeoptReason reason{"the THROW code is zero",
                                 isOsr ? ir::DeoptKind::Expected : ir::DeoptKind::Exception};
    if (code.value_or(0) != 0) return b.emitDeopt(reason);
    b.emitGuard(b.isZero(b.peek()), reason);
  } else if (!code) {
    AbstractState notThrown = b.forkPath(b.peek());
    emitNativeThrow(b);
    b.resumePath(std::move(notThrown));
  } else if (*code != 0) {
    return emitNativeThrow(b);
  }
  b.pop();
}

}  // namespace hotglass::forth
