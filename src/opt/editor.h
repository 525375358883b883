// What the passes share while they work on one function: its Cfg, a builder, and a table of
// replaced values, which stands in for lists of uses.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "ir/analysis/cfg.h"
#include "opt/analysis/range.h"

namespace hotglass::opt {

using namespace ir;

// What a pass did to the function, so that others run only when they may find something.
enum Change : std::uint8_t {
  ValuesChanged = 1 << 0,
  ConstantsPassed = 1 << 1,  // To a parameter.
  EdgesChanged = 1 << 2,
  UsesRemoved = 1 << 3,
};

// What the range analysis found out about a parameter. No pass widens these.
struct ParamRanges {
  Range whole;
  Range carried;  // Of the arguments on back edges.
};

class Editor {
 public:
  explicit Editor(Function& function) : function_(function), builder_(function) {}

  Function& function() const { return function_; }
  Builder& builder() { return builder_; }

  // Built on demand. A pass may go on reading it after changing edges, until the pass ends.
  const Cfg& cfg() { return cfg_ ? *cfg_ : cfg_.emplace(function_); }

  // The Cfg's order. A function of one block never needs a Cfg.
  std::span<const BlockId> blocks() {
    return hasOneBlock() ? std::span(&kEntry, 1) : cfg().order();
  }
  bool hasOneBlock() const { return function_[kEntry].successors.empty(); }
  bool hasLoops() { return !hasOneBlock() && cfg().loops().size() > 0; }

  // Where each value is defined. Floating ones count as the entry's.
  IndexVector<Value, BlockId> findHomes();

  // Uses change as rewrite() meets them, and what was replaced or removed then leaves its block.
  // applyReplacements() does that for the whole function.
  void replace(Value old, Value replacement);
  void remove(Value unused) { replace(unused, builder_.constant(0)); }
  bool isReplaced(Value value) const {
    return indexOf(value) < replacements_.size() && replacements_[value] != kInvalid<Value>;
  }
  Value resolve(Value value) { return isReplaced(value) ? followReplacements(value) : value; }
  void resolveInputs(Value value) {
    if (!hasReplacements_) return;
    // Frame states make this the optimizer's hottest loop, and few inputs are replaced.
    const std::span<const Value> replacements(replacements_.begin(), replacements_.end());
    for (Value& input : function_.inputs(value)) {
      const std::uint32_t index = indexOf(input);
      if (index < replacements.size() && replacements[index] != kInvalid<Value>) [[unlikely]] {
        input = followReplacements(input);
      }
    }
  }
  void applyReplacements();

  // Passes each instruction of the block to `visit`, which returns that instruction to keep it,
  // another value to replace it, or kInvalid to drop it. What it builds goes in just before.
  template <class Visit>
  void rewrite(BlockId block, Visit visit) {
    rewritten_ = function_[block].insts;
    function_[block].insts.clear();
    builder_.switchToBlock(block);
    for (const Value value : rewritten_) {
      if (isReplaced(value)) continue;
      resolveInputs(value);
      builder_.setOrigin(function_[value].origin);
      const Value result = visit(value);
      if (result == value) {
        function_[block].insts.push_back(value);
      } else {
        result == kInvalid<Value> ? note(ValuesChanged) : replace(value, result);
      }
    }
  }

  // Says that the pass rewrote every reachable block in order, so no use is left to change.
  void usesAreResolved() { hasReplacements_ = false; }

  // Runs `build` with the builder just before the block's terminator, and returns its value.
  template <class Build>
  Value buildAtEnd(BlockId block, OriginId origin, Build build) {
    const Value terminator = function_[block].terminator();
    function_[block].insts.pop_back();
    builder_.switchToBlock(block);
    builder_.setOrigin(origin);
    const Value value = build(builder_);
    function_[block].insts.push_back(terminator);
    note(ValuesChanged);
    return value;
  }

  // The arguments of the jump that ends the block.
  std::span<Value> arguments(BlockId from) {
    return function_.inputs(function_[from].terminator());
  }
  void addArguments(BlockId from, Values more);

  // Turns `terminator`, which ends or will end the block, into a jump.
  void makeJump(BlockId block, Value terminator, BlockId target, Values arguments = {});

  // A new block that only jumps, with the origin of `like`'s terminator.
  BlockId addJumpBlock(BlockId like, BlockId target);

  // A new block with parameters like those of `model`.
  BlockId addBlockLike(BlockId model);

  void note(Change change) { changes_ |= change; }

  // Returns the pass's changes.
  std::uint8_t endPass();

  IndexVector<Value, ParamRanges> paramRanges;  // Lacks the values made since the analysis.
  IndexVector<Value, Range> dividendRanges;     // Likewise. Each holds where its division is.

 private:
  Value followReplacements(Value value);
  void applyReplacementsTo(Block& block);

  Function& function_;
  Builder builder_;
  std::optional<Cfg> cfg_;
  IndexVector<Value, Value> replacements_;
  bool hasReplacements_ = false;
  std::uint8_t changes_ = 0;
  std::vector<Value> rewritten_;
  std::vector<Value> arguments_;
};

// The successor that a branch or a switch takes on this input.
inline BlockId successorFor(const Function& function, BlockId block, Opcode op,
                            std::uint64_t input) {
  const std::vector<BlockId>& successors = function[block].successors;
  if (op == Opcode::Branch) return successors[input != 0 ? 0 : 1];
  return successors[std::min<std::uint64_t>(input, successors.size() - 1)];
}

}  // namespace hotglass::opt
