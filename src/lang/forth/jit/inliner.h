// Decides which calls are inlined, and switches frames around an inlined body.
#pragma once

#include "frontend/inlining_budget.h"
#include "lang/forth/jit/ir_builder.h"

namespace hotglass::forth {

class Inliner {
 public:
  explicit Inliner(IrBuilder& b);

  void countInstruction() { budget_.charge(); }

  bool shouldInline(WordId callee, const WordEffect& effect) const;

  // For a callee that exits its caller, and therefore cannot be called.
  bool canInlineCallerExit(WordId callee) const;

  // Runs `translateBody` in a new frame for `callee`, and merges the paths that return from it.
  void inlineCall(WordId callee, FunctionRef<void()> translateBody);

 private:
  bool fitsStackMargin(WordId callee) const;

  IrBuilder& b_;
  frontend::InliningBudget budget_;
  std::uint32_t inlinedCellCount_ = 0;
};

}  // namespace hotglass::forth
