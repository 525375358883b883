// Joins paths through a program that is being lowered. A lowering gives each path's live values as
// a list of pointers, in the same order on every path, after VirtualStack::align().
#pragma once

#include <span>
#include <vector>

#include "hotglass/engine/builder.hpp"

namespace hotglass::frontend {

using LiveValues = std::vector<ir::Value*>;

// Ends the blocks with jumps to a new one, and moves there. The first path's values become the
// merged ones: a parameter wherever the paths differ.
void mergePaths(ir::Builder& b, std::span<const ir::BlockId> blocks,
                std::span<const LiveValues> paths);

// Jumps to a new block and moves there. Every value becomes a parameter of it, since what the loop
// changes is not yet known; the optimizer removes the needless ones.
ir::BlockId openLoop(ir::Builder& b, const LiveValues& values);
void closeLoop(ir::Builder& b, ir::BlockId header, const LiveValues& values);

}  // namespace hotglass::frontend
