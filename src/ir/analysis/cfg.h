// The shape of a function's control flow: order, predecessors, dominators, loops and frequencies.
//
// The graph is reducible, so a block's immediate dominator is the nearest common ancestor of its
// forward predecessors in the dominator tree. Skew-binary jump pointers find that in logarithmic
// time while the tree grows. Nothing here recurses. It is stale once an edge changes.
#pragma once

#include <span>
#include <vector>

#include "hotglass/engine/function.hpp"
#include "support/groups.h"

namespace hotglass::ir {

enum class LoopId : std::uint32_t {};

struct Loop {
  BlockId header;
  LoopId parent = kInvalid<LoopId>;
  std::uint32_t begin = 0;  // Its blocks, inner loops included, are order()[begin, end).
  std::uint32_t end = 0;
  bool isInnermost = true;
};

class Cfg {
 public:
  explicit Cfg(const Function& function);

  // The reachable blocks. Only back edges go backward, and each loop's blocks are together.
  std::span<const BlockId> order() const { return order_; }
  std::uint32_t rank(BlockId block) const { return nodes_[block].rank; }
  bool isReachable(BlockId block) const { return rank(block) != kUnreached; }

  // Those that are reachable, with back edges last.
  std::span<const BlockId> predecessors(BlockId block) const { return predecessors_[block]; }
  bool isBackEdge(BlockId from, BlockId to) const { return rank(to) <= rank(from); }

  BlockId dominator(BlockId block) const {
    return nodes_[block].dominator;
  }  // kInvalid for the entry.
  bool dominates(BlockId above, BlockId below) const {
    return nodes_[below].treeIndex - nodes_[above].treeIndex < nodes_[above].treeSize;
  }

  // Inner loops come before the loops around them.
  const IndexVector<LoopId, Loop>& loops() const { return loops_; }
  LoopId loopOf(BlockId block) const { return nodes_[block].loop; }  // The innermost, or kInvalid.
  bool isHeader(BlockId block) const {
    return loopOf(block) != kInvalid<LoopId> && loops_[loopOf(block)].header == block;
  }
  bool contains(const Loop& loop, BlockId block) const {
    return rank(block) >= loop.begin && rank(block) < loop.end;
  }
  std::span<const BlockId> blocksOf(const Loop& loop) const {
    return order().subspan(loop.begin, loop.end - loop.begin);
  }

  // An estimate of how often the block runs for each call.
  float frequency(BlockId block) const { return nodes_[block].frequency; }

  // Whether every path to the block takes an edge that is never expected to be taken.
  bool isCold(BlockId block) const { return nodes_[block].isCold; }

 private:
  static constexpr std::uint32_t kUnreached = UINT32_MAX;

  struct Node {
    std::uint32_t rank = kUnreached;
    BlockId dominator = kInvalid<BlockId>;
    BlockId jumpAncestor = kEntry;  // In the dominator tree. Its depth depends only on treeDepth.
    std::uint32_t treeDepth = 0;
    std::uint32_t treeIndex = 0;  // In a preorder walk of the dominator tree.
    std::uint32_t treeSize = 1;
    LoopId loop = kInvalid<LoopId>;
    float frequency = 0;
    bool isCold = false;
  };

  void orderBlocks(const Function& function);
  void findPredecessors(const Function& function);
  void findDominators();
  void setDominator(BlockId block, BlockId parent);
  BlockId findCommonDominator(BlockId first, BlockId second) const;
  void findLoops();
  void gatherLoops();
  void estimateFrequencies(const Function& function);
  float chanceOfEdge(const Function& function, BlockId from, BlockId to) const;

  IndexVector<BlockId, Node> nodes_;
  std::vector<BlockId> order_;
  Groups<BlockId, BlockId> predecessors_;
  IndexVector<LoopId, Loop> loops_;
};

}  // namespace hotglass::ir
