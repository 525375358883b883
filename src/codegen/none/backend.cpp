// For a processor that has no back end. No code is ever generated, so none is entered.
#include "codegen/backend.h"

#include <ucontext.h>

#include <cstdlib>
#include <stdexcept>

#include "codegen/abi.h"
#include "codegen/processor.h"

namespace hotglass::codegen {

bool hasBackend() { return false; }
Cpu hostCpu() { return Cpu::Baseline; }
Capabilities capabilitiesOf(Cpu /*cpu*/) { return {ir::Type::Vec128, false, false}; }

bool canEncode(const ir::Inst& /*inst*/, bool /*hasUniformCount*/, Cpu /*cpu*/) { return true; }
void selectInstructions(MachineFunction& /*function*/, Cpu /*cpu*/) {
  throw std::runtime_error("there is no back end for this processor");
}
RegisterFile registerFileFor(ir::Convention /*convention*/, bool /*few*/) { std::abort(); }
MachineCode emit(MachineFunction& /*function*/, const BlockLayout& /*layout*/,
                 const Options& /*options*/) {
  std::abort();
}

Entered enterNativeCode(ContextHeader* /*context*/, const void* /*entry*/, std::int64_t /*first*/,
                        std::int64_t /*second*/) {
  std::abort();
}
void deoptimizeNativeCode() { std::abort(); }
bool fusesMultiplyAdd(Cpu /*cpu*/) { return false; }
bool fetchesNewCodeUnasked() { return true; }
Interruption interruptionOf(const void* /*signalContext*/) { return {}; }

// The register layout of a signal context is unknown, but there are no native frames to read.
void resumeInFunction(void* /*signalContext*/, void (*function)(void*), void* argument,
                      const std::byte* /*stackPointer*/) {
  function(argument);
}

void callOnStack(void (*function)(void*), void* argument, std::byte* stack, std::size_t bytes) {
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack, .ss_size = bytes};
  callee.uc_link = &caller;
  makecontext(&callee, reinterpret_cast<void (*)()>(function), 1, argument);
  swapcontext(&caller, &callee);
}

}  // namespace hotglass::codegen
