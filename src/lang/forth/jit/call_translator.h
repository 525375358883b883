// Resolves the word that an instruction executes, selects how it is executed (inlined, called in
// registers, called with the stacks in memory, or interpreted), and records the dependencies.
#pragma once

#include <unordered_set>

#include "lang/forth/jit/inliner.h"

namespace hotglass::forth {

class CallTranslator {
 public:
  CallTranslator(IrBuilder& b, EffectAnalysis& effects) : b_(b), effects_(effects), inliner_(b) {}

  void translateCall(WordId word);
  void translateRegisterCall(WordId word, const WordEffect& effect);

  // Translates the current frame's instructions from `first` to `last`, inlining their callees.
  void translateBody(Position first, Position last);

  // Makes the function depend on `word` keeping its definition.
  void assumeUnchanged(WordId word);
  Dependencies takeDependencies() { return std::move(dependencies_); }

 private:
  void translateWord(WordId id);
  void translateColonCall(WordId word, const WordEffect& effect);
  void translateIndirectCall(Value xt, bool isXtOnStack);

  IrBuilder& b_;
  EffectAnalysis& effects_;
  Inliner inliner_;
  Dependencies dependencies_;
  std::unordered_set<WordId> assumedWords_;
};

}  // namespace hotglass::forth
