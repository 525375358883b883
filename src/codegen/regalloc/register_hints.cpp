#include "codegen/regalloc/register_hints.h"

#include <algorithm>

namespace hotglass::codegen {
namespace {

using ir::BlockId;
using ir::Opcode;

constexpr float kMostRounds = 0.4F;

// A two-address instruction leaves its result where its first input was.
void passHintToFirstInput(MachineFunction& function, const MachineInst& inst,
                          IndexVector<ir::Value, Hint>& hints) {
  if (inst.defCount != 1 || inst.useCount == 0 || inst.clobbers != 0) return;
  const ir::Value result = function.defsOf(inst)[0].value;
  const Operand& input = function.usesOf(inst)[0];
  if (!input.isLast || function.typeOf(input.value) != function.typeOf(result)) return;
  hints[input.value].param = hints[result].param;
  hints[input.value].fixed = hints[result].fixed;
}

}  // namespace

IndexVector<ir::Value, Hint> findHints(MachineFunction& function, const Liveness& liveness) {
  IndexVector<ir::Value, Hint> hints(function.ir.valueCount());
  std::uint32_t nextCall = UINT32_MAX;
  const auto noteDefinition = [&](ir::Value value) {
    hints[value].crossesCall = liveness.intervalOf(value).end > nextCall;
  };

  // Going backward, the earliest use has the last word.
  for (std::size_t rank = function.cfg.order().size(); rank-- > 0;) {
    const BlockId block = function.cfg.order()[rank];
    const bool isCold = function.cfg.isCold(block);
    const auto [begin, end] = function.blocks[block];
    for (std::uint32_t position = end; position-- > begin;) {
      const MachineInst& inst = function.insts[position];
      for (const Operand& def : function.defsOf(inst)) noteDefinition(def.value);
      passHintToFirstInput(function, inst, hints);

      const std::span<Operand> uses = function.usesOf(inst);
      for (std::size_t i = 0; i < uses.size(); ++i) {
        Hint& hint = hints[uses[i].value];
        if (inst.op == Opcode::Jump && (!isCold || hint.param == kInvalid<ir::Value>)) {
          hint.param = function.paramsOf(function.ir[block].successors[0])[i];
        } else if (uses[i].constraint == Constraint::Fixed && !isCold) {
          hint.fixed = uses[i].fixed;
        }
      }
      if ((inst.op == Opcode::Call || inst.op == Opcode::CallPure) && !isCold) nextCall = position;
    }
    for (const ir::Value param : function.paramsOf(block)) noteDefinition(param);
  }
  return hints;
}

IndexVector<ir::LoopId, LoopDemand> findLoopDemands(const MachineFunction& function,
                                                    const Liveness& liveness) {
  const ir::Cfg& cfg = function.cfg;
  IndexVector<ir::LoopId, LoopDemand> demands(cfg.loops().size());
  const auto raise = [](LoopDemand& demand, Liveness::Pressure pressure) {
    for (const int i : {0, 1}) demand.pressure[i] = std::max(demand.pressure[i], pressure[i]);
  };

  for (const BlockId block : cfg.order()) {
    const ir::LoopId loop = cfg.loopOf(block);
    if (loop == kInvalid<ir::LoopId> || (cfg.isCold(block) && !cfg.isHeader(block))) continue;
    raise(demands[loop], liveness.pressureIn(block));
    if (cfg.frequency(block) < kMostRounds * cfg.frequency(cfg.loops()[loop].header)) continue;
    for (std::uint32_t i = function.blocks[block].begin; i < function.blocks[block].end; ++i) {
      demands[loop].clobbers |= function.insts[i].clobbers;
    }
  }
  for (std::uint32_t i = 0; i < demands.size(); ++i) {
    const ir::Loop& loop = cfg.loops()[ir::LoopId{i}];
    LoopDemand& demand = demands[ir::LoopId{i}];
    demand.begin = function.blocks[loop.header].begin;
    demand.end = function.blocks[cfg.blocksOf(loop).back()].end;
    if (loop.parent == kInvalid<ir::LoopId> || cfg.isCold(loop.header)) continue;
    raise(demands[loop.parent], demand.pressure);
    demands[loop.parent].clobbers |= demand.clobbers;
  }
  return demands;
}

}  // namespace hotglass::codegen
