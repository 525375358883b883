#include "codegen/regalloc/placements.h"

namespace hotglass::codegen {

std::vector<Placement> listPlacements(MachineFunction& function) {
  using enum Placement::Kind;
  std::vector<Placement> placements;
  for (const ir::BlockId block : function.cfg.order()) {
    for (const ir::Value param : function.paramsOf(block)) {
      placements.push_back({Result, param, param, function.paramLocations[param]});
    }
    for (std::uint32_t i = function.blocks[block].begin; i < function.blocks[block].end; ++i) {
      const MachineInst& inst = function.insts[i];
      for (const codegen::Move& move : function.moves[Position{i}]) {
        placements.push_back({Move, inst.value, move.value, move.to, move.from});
      }
      for (const Operand& use : function.usesOf(inst)) {
        placements.push_back({Use, inst.value, use.value, use.location});
      }
      for (const Operand& kept : function.stateOf(inst)) {
        placements.push_back({FrameState, inst.value, kept.value, kept.location});
      }
      for (const Operand& def : function.defsOf(inst)) {
        placements.push_back({Result, def.value, def.value, def.location});
      }
    }
  }
  return placements;
}

}  // namespace hotglass::codegen
