#include "codegen/emit/block_layout.h"

#include <algorithm>

namespace hotglass::codegen {
namespace {

using ir::BlockId;

constexpr float kJumpBonus = 1.25F;

struct Edge {
  float weight;
  BlockId from;
  BlockId to;
};

bool onlyJumps(const MachineFunction& function, BlockId block) {
  const std::uint32_t first = function.blocks[block].begin;
  return function.insts[first].op == ir::Opcode::Jump && function.moves[Position{first}].empty();
}

// A header is never skipped, which ends every chain of empty blocks.
IndexVector<BlockId, BlockId> findDestinations(const MachineFunction& function) {
  const ir::Cfg& cfg = function.cfg;
  IndexVector<BlockId, BlockId> destination(function.ir.blockCount());
  for (const BlockId block : cfg.order()) destination[block] = block;
  for (std::size_t rank = cfg.order().size(); rank-- > 0;) {
    const BlockId block = cfg.order()[rank];
    if (onlyJumps(function, block) && !cfg.isHeader(block)) {
      destination[block] = destination[function.ir[block].successors[0]];
    }
  }
  return destination;
}

std::vector<Edge> findEdges(const MachineFunction& function,
                            const IndexVector<BlockId, BlockId>& destination) {
  const ir::Cfg& cfg = function.cfg;
  std::vector<Edge> edges;
  for (const BlockId from : cfg.order()) {
    const std::vector<BlockId>& successors = function.ir[from].successors;
    if (destination[from] != from || successors.size() > 2) continue;
    for (const BlockId to : successors) {
      if (cfg.isCold(from) != cfg.isCold(destination[to])) continue;
      const float weight =
          successors.size() == 1 ? kJumpBonus * cfg.frequency(from) : cfg.frequency(to);
      edges.push_back({weight, from, destination[to]});
    }
  }
  std::ranges::stable_sort(edges, std::greater<>(), &Edge::weight);
  return edges;
}

}  // namespace

BlockLayout layOutBlocks(const MachineFunction& function) {
  const ir::Cfg& cfg = function.cfg;
  const std::uint32_t count = function.ir.blockCount();
  BlockLayout layout{.destination = findDestinations(function),
                     .startsHotLoop = IndexVector<BlockId, bool>(count)};

  struct Link {
    BlockId next = kInvalid<BlockId>;
    BlockId previous = kInvalid<BlockId>;
    BlockId otherEnd;  // Of its chain, while it is at one end.
    bool isPlaced = false;
  };
  IndexVector<BlockId, Link> links(count);
  for (const BlockId block : cfg.order()) links[block].otherEnd = block;
  for (const auto& [weight, from, to] : findEdges(function, layout.destination)) {
    const BlockId head = links[from].otherEnd;
    const BlockId tail = links[to].otherEnd;
    if (links[from].next != kInvalid<BlockId> || links[to].previous != kInvalid<BlockId> ||
        head == to)
      continue;
    links[from].next = to;
    links[to].previous = from;
    links[head].otherEnd = tail;
    links[tail].otherEnd = head;
  }

  IndexVector<ir::LoopId, bool> isStarted(cfg.loops().size());
  for (const bool cold : {false, true}) {
    for (BlockId block : cfg.order()) {
      if (cfg.isCold(block) != cold || layout.destination[block] != block || links[block].isPlaced)
        continue;
      while (links[block].previous != kInvalid<BlockId>) block = links[block].previous;
      for (; block != kInvalid<BlockId>; block = links[block].next) {
        links[block].isPlaced = true;
        layout.order.push_back(block);
        const ir::LoopId loop = cfg.loopOf(block);
        if (cold || loop == kInvalid<ir::LoopId> || isStarted[loop]) continue;
        isStarted[loop] = true;
        layout.startsHotLoop[block] = cfg.loops()[loop].isInnermost;
      }
    }
  }
  return layout;
}

}  // namespace hotglass::codegen
