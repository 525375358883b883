// Copies regions of the graph, each of which is entered at one block and left only by branches.
//
// A value that a region defines and others use would have several definitions afterward. So each
// such value first leaves through parameters of the region's gates: the outside blocks whose
// immediate dominator is inside. This generalizes loop-closed SSA form.
#pragma once

#include <optional>

#include "opt/editor.h"
#include "support/groups.h"

namespace hotglass::opt {

enum class RegionId : std::uint32_t {};

class Duplicator {
 public:
  explicit Duplicator(Editor& editor);

  // The blocks are in the Cfg's order. Refuses a region with many gates, or right below another.
  std::optional<RegionId> select(std::span<const BlockId> blocks);

  // Call this once, after selecting and before copying. It is linear in the function's size.
  void close();

  // What closing has put in place of a value that the block used.
  Value renamed(Value value, BlockId user) {
    return isForeign(value, user) ? rename(value, user) : value;
  }

  // Returns the copy's first block, which nothing leads to yet. Its back edges lead to itself.
  BlockId copy(RegionId region);

  // In the latest copy.
  BlockId copyOf(BlockId block) const { return blockCopies_[block]; }
  Value copyOf(Value value) const;

 private:
  struct Gate {
    BlockId block;
    BlockId edge =
        kInvalid<BlockId>;      // The region's own block that leads here, if this is no merge.
    std::vector<Value> values;  // What its new parameters stand for.
  };

  struct Region {
    std::vector<BlockId> blocks;
    std::vector<Gate> gates;
  };

  bool isOnlyAnExit(BlockId block) const;
  RegionId regionOf(Value value) const;
  bool isForeign(Value value, BlockId user) const {
    return regionOf(value) != kInvalid<RegionId> && regionOf(value) != regionOfBlock_[user];
  }
  Value rename(Value value, BlockId user);
  Value rebuildState(Value state, BlockId user);
  void passArguments(Region& region);

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  Groups<BlockId, BlockId> children_;  // In the dominator tree.
  IndexVector<RegionId, Region> regions_;
  IndexVector<BlockId, RegionId> regionOfBlock_;
  IndexVector<Value, RegionId> regionOfValue_;
  IndexVector<BlockId, BlockId> blockCopies_;
  IndexVector<Value, Value> valueCopies_;
};

}  // namespace hotglass::opt
