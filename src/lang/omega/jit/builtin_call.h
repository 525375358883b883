// Translates the built-ins that are functions of their operands: one free function for each.
#pragma once

#include "lang/omega/jit/guard_builder.h"

namespace hotglass::omega {

// One use of a built-in. Its operands stay on the stack until it is translated, for frame states.
class BuiltinCall {
 public:
  BuiltinCall(Builtin word, int operandCount, std::uint64_t site, IrBuilder& b,
              AbstractState& state, GuardBuilder& guards)
      : word(word), operandCount(operandCount), site(site), guards(guards), b_(b), state_(state) {}

  // Replaces the operands with the result.
  void translate();

  // Index 0 is the deepest. The tag reflects the checks emitted so far.
  TaggedValue getOperand(int index) const { return state_.peek(operandCount - 1 - index); }
  bool checkOperand(int index, Tag tag) { return guards.checkTag(getOperand(index), tag); }
  bool checkSequenceOperand(bool acceptsStrings);

  // Call the word's function. The second is for one side of a branch, and keeps no checked tags.
  TaggedValue callRuntime();
  TaggedValue callRuntimeOnSlowPath();

  const Builtin word;
  const int operandCount;
  const std::uint64_t site;
  GuardBuilder& guards;

 private:
  IrBuilder& b_;
  AbstractState& state_;
};

// Each returns the word's result, or nothing to call the word's function instead.
using BuiltinResult = std::optional<TaggedValue>;
using BuiltinTranslator = BuiltinResult(IrBuilder& b, BuiltinCall& call);

// translate_numbers.cpp
BuiltinTranslator translateArithmetic, translateLogic, translateEqual, translatePower,
    translateSqrt;

// translate_sequences.cpp
BuiltinTranslator translateLength, translateElement, translateSlice, translateChr, translateType,
    translateList, translateRange, translateAppend, translateCat, translateRest;

// Checks that the stack value at `depth` is a list or, by profile, a string. Returns that tag, or
// nothing if the site is polymorphic.
std::optional<Tag> checkSequence(IrBuilder& b, const AbstractState& state, GuardBuilder& guards,
                                 int depth, bool acceptsStrings);

// `index` must be in range. An item that is a word is converted to a symbol.
TaggedValue loadElement(IrBuilder& b, GuardBuilder& guards, TaggedValue sequence, ir::Value index);

}  // namespace hotglass::omega
