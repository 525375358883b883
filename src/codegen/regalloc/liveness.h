// Where each value is live, and where it is wanted in a register.
//
// Live-in sets come from walking back from each use to the definition (Brandner and others,
// "Computing Liveness Sets for SSA-Form Programs"), so the cost is the sum of their sizes. Throws
// BailoutError if that is out of all proportion to the function.
#pragma once

#include <array>

#include "codegen/machine_function.h"

namespace hotglass::codegen {

class Liveness {
 public:
  struct Use {
    std::uint32_t position;
    float frequency;
  };

  // From the definition to the last position where the value is live, holes included.
  struct Interval {
    ir::BlockId block = kInvalid<ir::BlockId>;
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    bool isUsed = false;
  };

  // The most values that are live at once: integers, then the rest.
  using Pressure = std::array<int, 2>;
  static int classIndexOf(ir::Type type) { return type == ir::Type::Int ? 0 : 1; }

  // Also sets each operand's isLast.
  explicit Liveness(MachineFunction& function);

  // Without the block's parameters.
  std::span<const ir::Value> liveInto(ir::BlockId block) const { return liveIn_[block]; }
  const Interval& intervalOf(ir::Value value) const { return intervals_[value]; }
  Pressure pressureIn(ir::BlockId block) const { return pressures_[block]; }

  // In order. States and cold blocks do not count: a slot serves them as well.
  std::span<const Use> usesFrom(ir::Value value, std::uint32_t position) const;

 private:
  Groups<ir::Value, ir::BlockId> findUses(MachineFunction& function);
  void findLiveIns(const MachineFunction& function, const Groups<ir::Value, ir::BlockId>& farUses);
  void findLastUses(MachineFunction& function);

  IndexVector<ir::Value, Interval> intervals_;
  Groups<ir::Value, Use> uses_;
  Groups<ir::BlockId, ir::Value> liveIn_;
  IndexVector<ir::BlockId, Pressure> pressures_;
};

}  // namespace hotglass::codegen
