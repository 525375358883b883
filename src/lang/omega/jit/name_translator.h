// Translates lookups, definitions and assignments of names.
//
// A local that the function binds is an SSA value, and is spilled to its name's slot only around a
// call that may look it up. A Variable stays in its slot, and the abstract state caches its value.
#pragma once

#include "lang/omega/jit/stack_builder.h"

namespace hotglass::omega {

// What running a word does.
struct Resolution {
  enum class Action : std::uint8_t { Push, Call, RunBuiltin, Interpret };

  Action action;
  TaggedValue value;  // For Push and Call.
  Builtin builtin;
};

class NameTranslator {
 public:
  // `specialization` is the one being translated, or null. It records accesses to variables.
  NameTranslator(IrBuilder& b, AbstractState& state, FrameStateBuilder& frames,
                 GuardBuilder& guards, StackBuilder& stack, Specialization* specialization)
      : b_(b),
        state_(state),
        frames_(frames),
        guards_(guards),
        stack_(stack),
        self_(specialization) {}

  Resolution resolveWord(NameId name);
  bool translateDefine(NameId name);  // Returns false if the interpreter must run the item.
  void translateAssign(NameId name);
  std::optional<TaggedValue> translateGet(TaggedValue symbol);

  TaggedValue readVariable(Variable variable);

  // Enclose a call of `callee`. A null `callee` may read and write every name.
  void spillLocals(const Specialization* callee);
  void reloadLocals(const Specialization* callee);

  // Unbinds the locals of the innermost frame.
  void unbindLocals();

 private:
  Resolution resolveVariable(NameId name);
  bool assumeMeaning(NameId name);
  ir::Value getSlotAddress(Variable variable);
  void writeVariable(Variable variable, TaggedValue value);
  void recordOuterLocal(NameId name);

  IrBuilder& b_;
  AbstractState& state_;
  FrameStateBuilder& frames_;
  GuardBuilder& guards_;
  StackBuilder& stack_;
  Specialization* const self_;
};

}  // namespace hotglass::omega
