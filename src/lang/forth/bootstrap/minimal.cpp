#include "lang/forth/bootstrap/minimal.h"

#include <algorithm>

#include "lang/forth/vm/vm.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

// Nothing catches the error, so the stack is still as the failing primitive found it.
Cell interpretAll(Vm& vm, const SourceList& sources) {
  const Cell interpreter = xtOf(vm.words.find("interpret-minimal", kSystemWordlist));
  if (sources.empty() && vm.execute(interpreter) == Outcome::Threw) return vm.thrown;
  for (const auto& source : sources) {
    vm.inputs.pushText(source);
    if (vm.execute(interpreter) == Outcome::Threw) return vm.thrown;
    vm.inputs.popTo(1);
  }
  return vm.registers.state != 0 ? kUnfinishedDefinition : 0;
}

std::size_t countDefinitions(const Vm& vm) {
  std::size_t count = 0;
  for (std::uint32_t index = vm.systemWords; index < vm.words.size(); ++index) {
    count += vm.words[WordId{index}].kind == Kind::Colon;
  }
  return count;
}

}  // namespace

Cell runMinimal(Forth& forth, const SourceList& sources) {
  Vm& vm = forth.vm();
  const Cell failure = interpretAll(vm, sources);
  vm.startLine();
  if (failure != 0) vm.print(formatted("error: {}\n", messageFor(vm, failure)));

  const std::span<const Cell> stack = vm.dataStack();
  vm.print(stack.empty() ? "stack: empty" : "stack:");
  std::for_each(stack.rbegin(), stack.rend(), [&](Cell cell) { vm.print(formatted(" {}", cell)); });
  vm.print(formatted("\nwords: {}\n", countDefinitions(vm)));
  return failure;
}

}  // namespace hotglass::forth
