// The dominator tree, compared with the definition of dominance.
#include "ir/analysis/cfg.h"

#include <gtest/gtest.h>

#include <random>

#include "hotglass/engine/builder.hpp"

namespace hotglass::ir {
namespace {

// Returns an acyclic graph in which each edge skips fewer than `maxDistance` blocks.
Function buildRandomGraph(std::mt19937& random, std::size_t nodeCount, std::size_t maxDistance) {
  Function function("graph");
  Builder b(function);
  const Value condition = b.appendBlockParam(kEntry);
  std::vector<BlockId> nodes{kEntry};
  while (nodes.size() < nodeCount) nodes.push_back(b.createBlock());
  for (std::size_t index = 0; index + 1 < nodeCount; ++index) {
    const BranchTargets fork = b.branch(condition);
    b.switchToBlock(fork.ifTrue);
    b.jump(nodes[index + 1]);
    b.switchToBlock(fork.ifFalse);
    b.jump(nodes[std::min(index + 1 + random() % maxDistance, nodeCount - 1)]);
    b.switchToBlock(nodes[index + 1]);
  }
  b.ret();
  return function;
}

// Returns, by block index, whether a path from the entry reaches the block and avoids `avoided`.
std::vector<bool> findReachableBlocks(const Function& function, BlockId avoided) {
  std::vector<bool> isReached(function.blockCount());
  for (std::vector<BlockId> worklist{kEntry}; !worklist.empty();) {
    const BlockId block = worklist.back();
    worklist.pop_back();
    if (block == avoided || isReached[indexOf(block)]) continue;
    isReached[indexOf(block)] = true;
    for (const BlockId successor : function[block].successors) worklist.push_back(successor);
  }
  return isReached;
}

TEST(Dominators, MatchReachability) {
  std::mt19937 random(1);
  for (std::size_t iteration = 0; iteration < 60; ++iteration) {
    const Function function =
        buildRandomGraph(random, 2 + 2 * iteration, 1 + iteration * iteration % 37);
    const Cfg cfg(function);
    for (const BlockId dominator : cfg.order()) {
      const std::vector<bool> isReached = findReachableBlocks(function, dominator);
      for (const BlockId block : cfg.order()) {
        ASSERT_EQ(cfg.dominates(dominator, block), !isReached[indexOf(block)]) << iteration;
      }
    }
  }
}

}  // namespace
}  // namespace hotglass::ir
