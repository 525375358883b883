#include "frontend/merge.h"

#include <algorithm>

namespace hotglass::frontend {

void mergePaths(ir::Builder& b, std::span<const ir::BlockId> blocks,
                std::span<const LiveValues> paths) {
  if (blocks.size() == 1) return b.switchToBlock(blocks[0]);

  const LiveValues& merged = paths[0];
  std::vector<std::size_t> differing;
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const auto agrees = [&](const LiveValues& path) { return *path[i] == *merged[i]; };
    if (!std::ranges::all_of(paths, agrees)) differing.push_back(i);
  }

  const ir::BlockId target = b.createBlock();
  std::vector<ir::Value> arguments;
  for (std::size_t path = 0; path < paths.size(); ++path) {
    arguments.clear();
    for (const std::size_t i : differing) arguments.push_back(*paths[path][i]);
    b.switchToBlock(blocks[path]);
    b.jump(target, arguments);
  }
  for (const std::size_t i : differing)
    *merged[i] = b.appendBlockParam(target, b.function()[*merged[i]].type);
  b.switchToBlock(target);
}

ir::BlockId openLoop(ir::Builder& b, const LiveValues& values) {
  const ir::BlockId header = b.createBlock();
  closeLoop(b, header, values);
  for (ir::Value* value : values) *value = b.appendBlockParam(header, b.function()[*value].type);
  b.switchToBlock(header);
  return header;
}

void closeLoop(ir::Builder& b, ir::BlockId header, const LiveValues& values) {
  std::vector<ir::Value> arguments;
  arguments.reserve(values.size());
  for (const ir::Value* value : values) arguments.push_back(*value);
  b.jump(header, arguments);
}

}  // namespace hotglass::frontend
