// A decrement chain is a nest of identical run-once loops that each step the same cell, as in
// [->+<[->+<[->+<[ ... ]]]], which adds a digit. Its exit branch is hard to predict, so the number
// of levels that run is computed instead: the minimum of the cell's trip count and the depth.
#pragma once

#include <optional>
#include <span>

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/jit/abstract_state.h"

namespace hotglass::brainfuck {

struct DecrementChainIdiom {
  // Returns nullopt unless `enter` enters the outermost of several levels.
  static std::optional<DecrementChainIdiom> match(const Op& enter);

  // Applies the levels that run. The caller then lowers `innerEnter`.
  void lower(AbstractState& state) const;

  std::span<const Op> additions;  // Of each level.
  const Op* innerEnter;           // The Enter in the last level.
  std::uint32_t depth = 0;
};

}  // namespace hotglass::brainfuck
