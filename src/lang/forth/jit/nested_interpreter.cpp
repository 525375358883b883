// Interprets a word on behalf of native code.
#include "lang/forth/vm/vm.h"

namespace hotglass::forth {
namespace {

// A word that is not a colon definition is counted only here.
void countCall(Vm& vm, Cell xt) {
  const Word* word = vm.words.wordAt(xt);
  if (word == nullptr || word->kind == Kind::Colon) return;
  runtime::TieringState& state = vm.tiering.getStackEntry(wordOf(xt));
  if (state.getEntryPoint() == nullptr && vm.jit().getTieringPolicy().countCall(state))
    vm.tiering.compileWord(wordOf(xt));
}

Cell execute(Vm& vm, Cell xt) {
  countCall(vm, xt);
  Cell* const floor = vm.rp;
  const Instruction* call = vm.tiering.makeCallInstruction(xt);
  const auto suspend = [&, localsFloor = vm.lp,
                        catchDepth = vm.catches.size()](Resumption resumption) {
    vm.tiering.suspension = {resumption, floor, localsFloor, catchDepth};
    return flagOf(false);
  };

  // The native frames are on an exposed return stack, so the word needs its real return address.
  if (vm.tiering.getStackExposure() == StackExposure::All) return suspend({kStop, call});

  // The floor excludes the word's return address, which is a placeholder.
  const Cell nativeCatchDepth = vm.tiering.nativeCatchDepth;
  Outcome outcome = vm.interpret(kStop, {floor - 1, true}, call);
  vm.tiering.nativeCatchDepth = nativeCatchDepth;
  if (outcome == Outcome::Suspended && vm.suspendedAt->op == Op::Exit && vm.rp + 1 == floor &&
      *vm.rp == returnAddressOf(kStop)) {
    ++vm.rp;
    outcome = Outcome::Returned;
  }
  vm.tiering.suspension.reset();
  if (outcome == Outcome::Suspended) return suspend({vm.position + 1, vm.suspendedAt});
  if (outcome != Outcome::Returned) return suspend({.next = vm.position + 1, .outcome = outcome});
  return vm.rp == floor ? flagOf(vm.callerMayResume()) : suspend({kStop});
}

}  // namespace

Cell runNestedInterpreter(Vm& vm, Cell xt) noexcept {
  return vm.callWithExceptionBarrier([&] { return execute(vm, xt); });
}

}  // namespace hotglass::forth
