// What this processor has and can do.
#include <sys/platform/x86.h>
#include <ucontext.h>

#include "codegen/abi.h"
#include "codegen/backend.h"
#include "codegen/processor.h"
#include "codegen/x64/registers.h"

namespace hotglass::codegen {

bool hasBackend() { return true; }

// The C library has already asked. Asking again would trap to the hypervisor for each question.
Cpu hostCpu() {
  const bool hasAvx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                       CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
                       CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(POPCNT);
  if (!hasAvx2) return Cpu::Baseline;
  const bool hasAvx512 = CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
                         CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL);
  return hasAvx512 ? Cpu::Avx512 : Cpu::Avx2;
}

Capabilities capabilitiesOf(Cpu cpu) {
  if (cpu == Cpu::Baseline) {
    return {.widestVector = ir::Type::Vec128, .rounds = false, .hasFusedMultiplyAdd = false};
  }
  return {.widestVector = cpu == Cpu::Avx2 ? ir::Type::Vec256 : ir::Type::Vec512,
          .rounds = true,
          .hasFusedMultiplyAdd = true};
}

bool canEncode(const ir::Inst& inst, bool hasUniformCount, Cpu cpu) {
  using enum ir::Opcode;
  const bool hasAvx2 = cpu != Cpu::Baseline;
  const bool hasAvx512 = cpu == Cpu::Avx512;
  const int laneBytes = has(inst.op, ir::HasWidth) ? sizeOf(inst.width()) : 0;
  switch (inst.op) {
    case VBitSelect:
    case VGreaterU:
    case VExtract: return false;
    case PopCount: return hasAvx2;
    case VEqual:
    case VGreater: return laneBytes < 8 || hasAvx2;
    case VMul: return laneBytes == 8 ? hasAvx512 : laneBytes > 1;
    case VMin:
    case VMax: return laneBytes == 8 ? hasAvx512 : hasAvx2 || laneBytes == 2;
    case VMinU:
    case VMaxU: return laneBytes == 8 ? hasAvx512 : hasAvx2 || laneBytes == 1;
    case VShl:
    case VShr:
    case VShrU:
      if (laneBytes == 1) return false;
      if (laneBytes == 8 && inst.op == VShr) return hasAvx512;
      return hasUniformCount || (laneBytes == 2 ? hasAvx512 : hasAvx2);
    case VWiden: return hasAvx2 || !isSigned(inst.width());
    case VIntToFloat:
    case VFloatToInt: return hasAvx512 || inst.lane == ir::FloatLane::F32;
    default: return true;
  }
}

bool fusesMultiplyAdd(Cpu cpu) { return cpu != Cpu::Baseline; }

RegisterFile registerFileFor(ir::Convention convention, bool few) {
  using namespace x64;
  constexpr RegisterSet kSixteen = 0xFFFF;
  constexpr RegisterSet kFour = 0xF;
  RegisterSet allocatable =
      (kSixteen | kSixteen << kFirstFloatRegister) & ~setOf({kRsp, kScratch, kFloatScratch});
  if (convention == ir::Convention::Native) allocatable &= ~bitOf(kContext);
  if (few) allocatable = setOf({kRcx, kRdx, kRbx, kRsi, kRdi}) | kFour << kFirstFloatRegister;
  return {allocatable, kPreservedByC, kContext, kScratch, kFloatScratch};
}

bool fetchesNewCodeUnasked() { return true; }

Interruption interruptionOf(const void* signalContext) {
  const greg_t* registers = static_cast<const ucontext_t*>(signalContext)->uc_mcontext.gregs;
  return {reinterpret_cast<const std::uint8_t*>(registers[REG_RIP]),
          reinterpret_cast<const std::byte*>(registers[REG_RSP])};
}

void resumeInFunction(void* signalContext, void (*function)(void*), void* argument,
                      const std::byte* stackPointer) {
  greg_t* registers = static_cast<ucontext_t*>(signalContext)->uc_mcontext.gregs;
  registers[REG_RIP] = reinterpret_cast<greg_t>(function);
  registers[REG_RDI] = reinterpret_cast<greg_t>(argument);
  registers[REG_RSP] = reinterpret_cast<greg_t>(stackPointer - sizeof(void*));  // As after a call.
}

}  // namespace hotglass::codegen
