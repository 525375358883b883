// Translates one loop. A value gets a phi only after a pass has seen an iteration change it, so
// tags and quotes stay constants inside the loop, where they select the code to emit.
#pragma once

#include "frontend/merge.h"
#include "lang/omega/jit/call_translator.h"

namespace hotglass::omega {

class LoopTranslator {
 public:
  LoopTranslator(IrBuilder& b, AbstractState& state, FrameStateBuilder& frames,
                 GuardBuilder& guards, StackBuilder& stack, NameTranslator& names,
                 CallTranslator& calls)
      : b_(b),
        state_(state),
        frames_(frames),
        guards_(guards),
        stack_(stack),
        names_(names),
        calls_(calls) {}

  // The quote operands of `word` must be known. Returns false if the interpreter must run the loop.
  bool translateWord(Builtin word);

  // Continues the interpreter's loop `start`, whose address is the function's parameter.
  void translateOsrEntry(const Frame& start);

 private:
  void translateLoop(const InlinedFrame& loop);
  void emitPreheader();
  void selectPhis();
  frontend::LiveValues collectPhiValues();
  ir::Value translateTest();
  void translateIteration();
  bool matchHeader();
  void updatePhiInfo();
  void applyNewPhiInfo();
  void packResults();

  IrBuilder& b_;
  AbstractState& state_;
  FrameStateBuilder& frames_;
  GuardBuilder& guards_;
  StackBuilder& stack_;
  NameTranslator& names_;
  CallTranslator& calls_;

  FrameKind kind_{};
  LoopInfo* info_ = nullptr;
  AbstractState header_;
  std::vector<LoopPhiInfo> phis_;  // Of this pass, parallel to header_.collectLiveValues().
  bool hasBasePointerPhi_ = false;
};

}  // namespace hotglass::omega
