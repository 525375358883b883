// What this processor has and can do. All that is used is in Armv8.0, so there is nothing to ask.
#include <ucontext.h>

#include "codegen/abi.h"
#include "codegen/arm64/registers.h"
#include "codegen/backend.h"
#include "codegen/processor.h"

namespace hotglass::codegen {

bool hasBackend() { return true; }
Cpu hostCpu() { return Cpu::Baseline; }

Capabilities capabilitiesOf(Cpu /*cpu*/) {
  return {.widestVector = ir::Type::Vec128, .rounds = true, .hasFusedMultiplyAdd = true};
}

bool canEncode(const ir::Inst& inst, bool /*hasUniformCount*/, Cpu /*cpu*/) {
  using enum ir::Opcode;
  switch (inst.op) {
    case FMin:
    case FMax:
    case VExtract: return false;
    case VMul:
    case VMin:
    case VMinU:
    case VMax:
    case VMaxU: return inst.width() != ir::Width::Whole;
    default: return true;
  }
}

bool fusesMultiplyAdd(Cpu /*cpu*/) { return true; }

RegisterFile registerFileFor(ir::Convention convention, bool few) {
  using namespace arm64;
  RegisterSet allocatable = ~setOf({kScratch, kAddressScratch, kFloatScratch, kCopyScratch,
                                    kPlatform, kFramePointer, kLink, kStackPointer});
  if (convention == ir::Convention::Native) allocatable &= ~bitOf(kContext);
  if (few) allocatable = setOf({x(0), x(1), x(2), x(9), x(19), v(0), v(1), v(2), v(8)});
  return {allocatable, kPreservedByC, kContext, kScratch, kFloatScratch};
}

// A core may have fetched from anywhere ahead of time, and keeps that until it synchronizes.
bool fetchesNewCodeUnasked() { return false; }

Interruption interruptionOf(const void* signalContext) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(signalContext)->uc_mcontext;
  return {reinterpret_cast<const std::uint8_t*>(registers.pc),
          reinterpret_cast<const std::byte*>(registers.sp)};
}

void resumeInFunction(void* signalContext, void (*function)(void*), void* argument,
                      const std::byte* stackPointer) {
  mcontext_t& registers = static_cast<ucontext_t*>(signalContext)->uc_mcontext;
  registers.pc = reinterpret_cast<std::uintptr_t>(function);
  registers.regs[0] = reinterpret_cast<std::uintptr_t>(argument);
  registers.sp = reinterpret_cast<std::uintptr_t>(stackPointer);
}

}  // namespace hotglass::codegen
