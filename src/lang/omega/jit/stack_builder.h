// Moves values between the abstract stack and the stack in memory. A specialization has no stack in
// memory, so there a request changes its signature instead, and abandons the pass.
#pragma once

#include "lang/omega/jit/guard_builder.h"

namespace hotglass::omega {

class StackBuilder {
 public:
  // `specialization` is the one being translated, or null.
  StackBuilder(IrBuilder& b, AbstractState& state, GuardBuilder& guards,
               Specialization* specialization)
      : b_(b), state_(state), guards_(guards), specialization_(specialization) {}

  bool hasMemory() const { return specialization_ == nullptr; }

  // Returns hasMemory(). If that is false, the quote can no longer be specialized.
  bool requireMemory();

  // Caches the top `count` values. Returns whether the state is reachable.
  bool fetch(int count, DeoptKind underflowKind = DeoptKind::OperandCheck);

  // Must precede a back edge, a call through the stack and a return.
  void checkOverflow();

  // Take the stack over from the interpreter, and hand it back.
  void loadFromTab();
  void storeToTab();

 private:
  IrBuilder& b_;
  AbstractState& state_;
  GuardBuilder& guards_;
  Specialization* const specialization_;
};

}  // namespace hotglass::omega
