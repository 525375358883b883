// What the loop passes ask about a loop.
#pragma once

#include <optional>

#include "opt/editor.h"

namespace hotglass::opt {

// A parameter that moves by a constant each round, and that decides when the loop is left.
struct Counter {
  std::size_t index;  // Among the header's parameters.
  Value start;
  std::int64_t step;
  BlockId test;       // Runs in every round, and ends in the branch that leaves.
  bool testsNext;     // Whether it looks at the counter after the step.
  Condition staysIf;  // Between the counter and the limit.
  Value limit;        // Invariant.
};

// One loop with its surroundings. It is stale once an edge of the loop changes.
class LoopView {
 public:
  LoopView(Editor& editor, const IndexVector<Value, BlockId>& homes, const Loop& loop);

  std::span<const BlockId> blocks() const { return cfg_.blocksOf(loop_); }
  bool contains(BlockId block) const { return cfg_.contains(loop_, block); }

  // Values made since the homes were found are taken to vary, unless they are floating.
  bool isInvariant(Value value) const {
    return indexOf(value) < homes_.size() ? !contains(homes_[value])
                                          : has(function_[value].op, Floating);
  }
  bool runsEveryRound(BlockId block) const;

  // What a parameter of the header starts as, and what it becomes. These need a simple loop.
  Value startOf(std::size_t index) const;
  Value nextOf(std::size_t index) const;
  bool isSimple() const { return preheader != kInvalid<BlockId> && latch != kInvalid<BlockId>; }

  // What is added to the parameter in each round, or kInvalid if that is no invariant.
  Value stepOf(std::size_t index) const;

  std::optional<Counter> findCounter() const;

  BlockId header;
  BlockId preheader = kInvalid<BlockId>;  // If only one edge enters.
  BlockId latch = kInvalid<BlockId>;      // If there is only one back edge.

 private:
  std::optional<Counter> counterTestedBy(BlockId test, BlockId staying) const;

  const Function& function_;
  const Cfg& cfg_;
  const IndexVector<Value, BlockId>& homes_;
  const Loop& loop_;
  Value zero_;
};

// Roughly how many machine instructions the blocks become.
std::size_t sizeOf(const Function& function, std::span<const BlockId> blocks);

bool hasCalls(const Function& function, std::span<const BlockId> blocks);

}  // namespace hotglass::opt
