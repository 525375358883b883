// The JIT's metadata for one word. It is created on first use.
#pragma once

#include "lang/forth/jit/effect_analysis.h"
#include "lang/forth/vm/vm.h"

namespace hotglass::forth {

struct WordInfo {
  runtime::Assumption sameDefinition;  // The word is neither forgotten nor changed by DOES>.
  std::optional<BytecodeAnalysis> bytecode;

  WordEffect effect;
  std::uint64_t effectEpoch = 0;

  // Set once a check for prefetched stack items has failed. Each item is then loaded at its use.
  bool isSpeculationDisabled = false;

  runtime::TieringState registerEntry;
  std::optional<WordEffect> signature;  // The effect that callers of `registerEntry` assume.
  runtime::Assumption sameSignature;

  std::map<Position, runtime::TieringState> osrEntries;  // By loop header.
};

}  // namespace hotglass::forth
