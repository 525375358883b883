#include "ir/analysis/cfg.h"

#include <algorithm>
#include <utility>

namespace hotglass::ir {
namespace {

constexpr float kRoundsPerLoop = 8;
constexpr float kColdChance = 1e-4F;
constexpr float kMaxFrequency = 1e30F;

}  // namespace

Cfg::Cfg(const Function& function) : nodes_(function.blockCount()) {
  orderBlocks(function);
  findPredecessors(function);
  findDominators();
  findLoops();
  if (loops_.size() > 0) gatherLoops();
  estimateFrequencies(function);
}

// Reverse postorder, with a branch's first successor first.
void Cfg::orderBlocks(const Function& function) {
  std::vector<std::pair<BlockId, std::size_t>> path;  // With the successors still to visit.
  const auto visit = [&](BlockId block) {
    nodes_[block].rank = 0;
    path.emplace_back(block, function[block].successors.size());
  };
  order_.reserve(function.blockCount());
  path.reserve(function.blockCount());
  visit(kEntry);
  while (!path.empty()) {
    auto& [block, remaining] = path.back();
    if (remaining == 0) {
      order_.push_back(block);
      path.pop_back();
    } else if (const BlockId next = function[block].successors[--remaining]; !isReachable(next)) {
      visit(next);
    }
  }
  std::ranges::reverse(order_);
  for (std::uint32_t i = 0; i < order_.size(); ++i) nodes_[order_[i]].rank = i;
}

void Cfg::findPredecessors(const Function& function) {
  Groups<BlockId, BlockId>::Entries edges;
  edges.reserve(2 * order_.size());
  for (const BlockId block : order_) {
    for (const BlockId successor : function[block].successors) edges.emplace_back(successor, block);
  }
  predecessors_ = {function.blockCount(), edges};
}

// Adds `block` to the dominator tree as a leaf. Where the two jumps above `parent` have the same
// length, the new jump spans both, so every jump has a length of the form 2^k - 1.
void Cfg::setDominator(BlockId block, BlockId parent) {
  const Node& parentNode = nodes_[parent];
  const Node& firstTarget = nodes_[parentNode.jumpAncestor];
  const Node& secondTarget = nodes_[firstTarget.jumpAncestor];
  const bool mergesJumps = parentNode.treeDepth - firstTarget.treeDepth ==
                           firstTarget.treeDepth - secondTarget.treeDepth;
  Node& node = nodes_[block];
  node.dominator = parent;
  node.jumpAncestor = mergesJumps ? firstTarget.jumpAncestor : parent;
  node.treeDepth = parentNode.treeDepth + 1;
}

BlockId Cfg::findCommonDominator(BlockId first, BlockId second) const {
  if (nodes_[first].treeDepth < nodes_[second].treeDepth) std::swap(first, second);
  const std::uint32_t depth = nodes_[second].treeDepth;
  while (nodes_[first].treeDepth > depth) {
    const Node& node = nodes_[first];
    first = nodes_[node.jumpAncestor].treeDepth >= depth ? node.jumpAncestor : node.dominator;
  }
  while (first != second) {
    const bool canJump = nodes_[first].jumpAncestor != nodes_[second].jumpAncestor;
    first = canJump ? nodes_[first].jumpAncestor : dominator(first);
    second = canJump ? nodes_[second].jumpAncestor : dominator(second);
  }
  return first;
}

void Cfg::findDominators() {
  for (const BlockId block : order().subspan(1)) {
    // Predecessors are in reverse postorder, so the first edge is a forward edge.
    BlockId common = predecessors(block).front();
    for (const BlockId from : predecessors(block).subspan(1)) {
      if (!isBackEdge(from, block)) common = findCommonDominator(common, from);
    }
    setDominator(block, common);
  }

  // A child's preorder index is its parent's plus the sizes of the children numbered before it.
  for (std::size_t i = order_.size(); i-- > 1;) {
    Node& node = nodes_[order_[i]];
    node.treeIndex = nodes_[node.dominator].treeSize;
    nodes_[node.dominator].treeSize += node.treeSize;
  }
  for (const BlockId block : order().subspan(1)) {
    nodes_[block].treeIndex += nodes_[dominator(block)].treeIndex;
  }
}

// Walks backward from each header's back edges, inner headers first, stepping over inner loops.
void Cfg::findLoops() {
  IndexVector<LoopId, LoopId> outermost;  // A union-find forest over the loops found so far.
  const auto outermostAround = [&](LoopId loop) {
    while (outermost[loop] != loop) loop = outermost[loop] = outermost[outermost[loop]];
    return loop;
  };

  std::vector<BlockId> pending;
  for (std::size_t i = order_.size(); i-- > 0;) {
    const BlockId header = order_[i];
    for (const BlockId from : predecessors(header)) {
      if (dominates(header, from)) pending.push_back(from);
    }
    if (pending.empty()) continue;

    const LoopId loop = loops_.add({header});
    outermost.add(loop);
    nodes_[header].loop = loop;
    while (!pending.empty()) {
      BlockId block = pending.back();
      pending.pop_back();
      if (loopOf(block) == kInvalid<LoopId>) {
        nodes_[block].loop = loop;
      } else if (const LoopId inner = outermostAround(loopOf(block)); inner != loop) {
        loops_[inner].parent = outermost[inner] = loop;
        loops_[loop].isInnermost = false;
        block = loops_[inner].header;
      } else {
        continue;
      }
      for (const BlockId from : predecessors(block)) {
        // Fails only in an irreducible graph, which the verifier must live to report.
        if (dominates(header, from)) pending.push_back(from);
      }
    }
  }
}

// Moves each loop's blocks up behind its header, keeping their order.
void Cfg::gatherLoops() {
  IndexVector<LoopId, std::uint32_t> sizes(loops_.size());
  for (const BlockId block : order_) {
    if (loopOf(block) != kInvalid<LoopId>) ++sizes[loopOf(block)];
  }
  for (std::uint32_t i = 0; i < loops_.size(); ++i) {
    const LoopId parent = loops_[LoopId{i}].parent;
    if (parent != kInvalid<LoopId>) sizes[parent] += sizes[LoopId{i}];
  }

  std::uint32_t outsideLoops = 0;
  const auto claim = [&](LoopId loop, std::uint32_t count) {
    std::uint32_t& next = loop == kInvalid<LoopId> ? outsideLoops : loops_[loop].end;
    return std::exchange(next, next + count);
  };
  std::vector<BlockId> gathered(order_.size());
  for (const BlockId block : order_) {
    const LoopId loop = loopOf(block);
    if (isHeader(block)) {
      loops_[loop].begin = loops_[loop].end = claim(loops_[loop].parent, sizes[loop]);
    }
    nodes_[block].rank = claim(loop, 1);
    gathered[rank(block)] = block;
  }
  order_ = std::move(gathered);
}

float Cfg::chanceOfEdge(const Function& function, BlockId from, BlockId to) const {
  const std::vector<BlockId>& successors = function[from].successors;
  const Inst& terminator = function[function[from].terminator()];
  if (terminator.op != Opcode::Branch) return 1.0F / static_cast<float>(successors.size());

  const BlockId other = successors[to == successors[0] ? 1 : 0];
  const auto exits = [&](BlockId block) {
    return function[function[block].terminator()].op == Opcode::Deopt;
  };
  if (exits(to) != exits(other)) return exits(to) ? kColdChance : 1;

  // A loop is left exactly once each time it is entered, whatever a young profile says.
  if (loopOf(from) != kInvalid<LoopId>) {
    const Loop& loop = loops_[loopOf(from)];
    if (!contains(loop, to)) return 1 / kRoundsPerLoop;
    if (!contains(loop, other)) return 1 - 1 / kRoundsPerLoop;
  }
  if (terminator.getProbability() == BranchProbability::Unknown) return 0.5F;
  const float first = static_cast<float>(terminator.detail) / 100;
  return std::max(to == successors[0] ? first : 1 - first, kColdChance);
}

void Cfg::estimateFrequencies(const Function& function) {
  nodes_[kEntry].frequency = 1;
  for (const BlockId block : order().subspan(1)) {
    Node& node = nodes_[block];
    node.isCold = true;
    for (const BlockId from : predecessors(block)) {
      if (isBackEdge(from, block)) continue;
      const float probability = chanceOfEdge(function, from, block);
      node.frequency += probability * frequency(from);
      node.isCold = node.isCold && (isCold(from) || probability <= kColdChance);
    }
    if (isHeader(block)) node.frequency = std::min(node.frequency * kRoundsPerLoop, kMaxFrequency);
  }
}

}  // namespace hotglass::ir
