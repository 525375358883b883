// What the allocator learns by looking ahead: which register would save a value a move, and what
// each loop demands.
#pragma once

#include "codegen/regalloc/liveness.h"

namespace hotglass::codegen {

struct Hint {
  ir::Value param = kInvalid<ir::Value>;  // The block parameter that it flows into.
  Register fixed = kNoRegister;           // Where its first call or return wants it.
  bool crossesCall = false;
};

IndexVector<ir::Value, Hint> findHints(MachineFunction& function, const Liveness& liveness);

struct LoopDemand {
  std::uint32_t begin = 0;  // Positions.
  std::uint32_t end = 0;
  Liveness::Pressure pressure{};
  RegisterSet clobbers = 0;  // By instructions that run in most rounds.
};

IndexVector<ir::LoopId, LoopDemand> findLoopDemands(const MachineFunction& function,
                                                    const Liveness& liveness);

}  // namespace hotglass::codegen
