// Translates threaded code to IR. docs/architecture.md lists the translator's components.
#pragma once

#include "hotglass/engine/function.hpp"
#include "lang/forth/jit/effect_analysis.h"
#include "runtime/code.h"

namespace hotglass::forth {

// The unit of compilation. tiering_manager.h describes the kinds.
struct Entry {
  enum class Kind : std::uint8_t { Stack, Registers, Osr };

  Kind kind;
  WordId word;
  Position loopHeader = 0;  // For Kind::Osr.
};

struct Dependencies {
  std::vector<runtime::Assumption*> assumptions;
  std::vector<WordId> registerCallees;  // Excludes those that only cold paths call.
};

struct TranslatedFunction {
  ir::Function function;
  Dependencies dependencies;
};

// The word must not be opaque, and a register entry requires a fixed effect. Throws BailoutError.
//
// An OSR entry loads the frame's return-stack items and locals from just below Vm::rp and Vm::lp.
// It stores them there again when the loop ends, and sets Vm::position to the next instruction.
TranslatedFunction translateEntry(Vm& vm, EffectAnalysis& effects, const Entry& entry);

// Returns a function that takes the data stack pointer and an execution token, and interprets it.
ir::Function buildInterpreterEntry(Vm& vm);

}  // namespace hotglass::forth
