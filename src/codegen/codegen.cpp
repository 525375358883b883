#include "codegen/codegen.h"

#include <algorithm>

#include "codegen/backend.h"
#include "codegen/isel/expansion.h"
#include "codegen/regalloc/allocation_checker.h"
#include "codegen/regalloc/placements.h"
#include "codegen/regalloc/register_allocator.h"

namespace hotglass::codegen {
namespace {

MachineCode allocateAndEmit(MachineFunction& machine, const Options& options) {
  const RegisterFile registers = registerFileFor(machine.ir.convention, options.fewRegisters);
  allocateRegisters(machine, registers);
  if (options.checkAllocation) checkAllocation(machine, registers);
  MachineCode code = emit(machine, layOutBlocks(machine), options);
  if (options.listPlacements) code.placements = listPlacements(machine);
  return code;
}

}  // namespace

std::optional<ir::Value> findUnsupported(const ir::Function& function, Cpu cpu) {
  const Capabilities capabilities = capabilitiesOf(cpu);
  const auto isTooWide = [&](ir::Value value) {
    return isVector(function[value].type) && function[value].type > capabilities.widestVector;
  };
  const ir::Cfg cfg(function);
  for (const ir::BlockId block : cfg.order()) {
    for (const ir::Value param : function[block].params) {
      if (isTooWide(param)) return param;
    }
    for (const ir::Value value : function[block].insts) {
      const ir::Opcode op = function[value].op;
      if (isTooWide(value) || std::ranges::any_of(function.inputs(value), isTooWide) ||
          (op == ir::Opcode::FRound && !capabilities.rounds) ||
          (op == ir::Opcode::FMulAdd && !capabilities.hasFusedMultiplyAdd)) {
        return value;
      }
    }
  }
  return std::nullopt;
}

// Selection visits every instruction anyway, so it finds the few functions that need expansion.
MachineCode generate(const ir::Function& function, const Options& options) {
  MachineFunction machine(function);
  selectInstructions(machine, options.cpu);
  if (!machine.hasTargetDependentOpcode || !mayNeedExpansion(function, options.cpu)) {
    return allocateAndEmit(machine, options);
  }
  const Expansion expansion = expandInstructions(function, options.cpu);
  MachineFunction expanded(expansion.function);
  selectInstructions(expanded, options.cpu);
  MachineCode code = allocateAndEmit(expanded, options);
  restoreOriginalValues(expansion, code);
  return code;
}

}  // namespace hotglass::codegen
