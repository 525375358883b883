// Translates the branches and exits of one frame. Instructions are visited in order: a path that
// branches forward is suspended until the visit reaches its target.
#pragma once

#include "lang/forth/jit/loop_translator.h"

namespace hotglass::forth {

class ControlFlowTranslator {
 public:
  // The range is a whole definition, or for an OSR entry one loop.
  ControlFlowTranslator(IrBuilder& b, EffectAnalysis& effects, Position first, Position last)
      : b_(b), frame_(b.getFrame()), first_(first), last_(last), loops_(b, effects) {}

  // Calls `translate` for each reachable instruction, with the builder positioned at it.
  void visitInstructions(FunctionRef<void(const Instruction&)> translate);

  // Translates `instruction` and returns true if it is a branch or an exit.
  bool tryTranslate(const Instruction& instruction);

 private:
  void emitJump(Position target);
  void emitBranch(Value condition, FunctionRef<void(bool isTaken)> updateState);
  void translateQuestionDo();
  void translateLoopStep(Op op);
  void translateDupBranch(Position branch);

  IrBuilder& b_;
  Frame& frame_;
  const Position first_;
  const Position last_;
  LoopTranslator loops_;
  std::map<Position, std::vector<AbstractState>> pendingPaths_;  // By branch target.
};

}  // namespace hotglass::forth
