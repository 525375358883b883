// Decides which quotes one function inlines, by describing each call site to an InliningBudget.
#pragma once

#include "frontend/inlining_budget.h"
#include "lang/omega/jit/frame_state_builder.h"

namespace hotglass::omega {

QuoteSummary summarizeQuote(const Quote& quote, const Dictionary& dictionary);

class Inliner {
 public:
  Inliner(Compilation& compilation, const FrameStateBuilder& frames, bool isSpecialization)
      : compilation_(compilation),
        frames_(frames),
        isSpecialization_(isSpecialization),
        budget_(compilation.tab.jit().getParameters().getInliningLimits()) {}

  void chargeItem() { budget_.charge(); }

  // For the operand of a control word, which baseline code inlines too.
  bool canInlineOperand(const Quote& quote) const {
    return quote.length <= kMaxQuoteLength && budget_.hasCapacity(frames_.getFrames().size());
  }

  // Whether a branch that has never run is small enough to be compiled instead of pruned.
  bool shouldInlineColdBranch(const Quote& quote);

  // For a call by name or by `do`. Abandons `state` on discovering mutual recursion.
  bool shouldInlineCallee(Quote& quote, AbstractState& state);

 private:
  QuoteSummary& getSummary(const Quote& quote);

  Compilation& compilation_;
  const FrameStateBuilder& frames_;
  const bool isSpecialization_;
  frontend::InliningBudget budget_;
};

}  // namespace hotglass::omega
