// Translates the loop headers and back edges of one frame.
#pragma once

#include <map>

#include "lang/forth/jit/ir_builder.h"

namespace hotglass::forth {

class LoopTranslator {
 public:
  LoopTranslator(IrBuilder& b, EffectAnalysis& effects) : b_(b), effects_(effects) {}

  // Starts the loop whose header is the current instruction.
  void emitHeader();

  bool hasHeaderAt(Position position) const { return loops_.contains(position); }

  // Ends the current path with a jump to the header at `position`.
  void emitBackEdge(Position position);

 private:
  struct Loop {
    ir::BlockId header;
    AbstractState headerState;
    bool isBalanced;  // Each iteration preserves the stack heights, and so the base pointers.
  };

  IrBuilder& b_;
  EffectAnalysis& effects_;
  std::map<Position, Loop> loops_;
};

}  // namespace hotglass::forth
