// Orders blocks so that the likeliest edges fall through, and cold code is out of the way.
//
// Chains grow along edges from the most frequent down (Pettis and Hansen, "Profile Guided Code
// Positioning"). Jumps count for more than branches, since falling through removes them altogether.
// That also rotates a loop whose test is at the top. It runs after register allocation, which
// decides which blocks are empty. The cost is a sort of the edges.
#pragma once

#include "codegen/machine_function.h"

namespace hotglass::codegen {

struct BlockLayout {
  std::vector<ir::BlockId> order;                     // Without blocks that do nothing but jump.
  IndexVector<ir::BlockId, ir::BlockId> destination;  // Where going to a block really leads.
  IndexVector<ir::BlockId, bool> startsHotLoop;
};

BlockLayout layOutBlocks(const MachineFunction& function);

}  // namespace hotglass::codegen
