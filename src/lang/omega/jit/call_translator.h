// Translates calls, including those of `do`, `try`, `if`, `when` and `unless`. From fastest to
// slowest, a quote is inlined, called as a Specialization, or called with the stack in memory.
#pragma once

#include <functional>

#include "lang/omega/jit/inliner.h"
#include "lang/omega/jit/name_translator.h"

namespace hotglass::omega {

// The calling convention of specializations, for arguments and results alike.
int countRegisters(std::span<const ValueType> types);

// Pops a value for each of `types`, and returns the fields that are passed in registers.
std::vector<ir::Value> popRegisters(AbstractState& state, std::span<const ValueType> types);
void pushRegisters(IrBuilder& b, AbstractState& state, std::span<const ValueType> types,
                   FunctionRef<ir::Value()> getNextRegister);

// Widens `type` to include `value`. Returns whether it changed.
bool widenType(IrBuilder& b, ValueType& type, TaggedValue value);

class CallTranslator {
 public:
  // Whether a quote is called as the operand of a control word, or by name or `do`.
  enum class Role : std::uint8_t { Operand, Callee };

  // `translateRun` translates the items of the innermost frame, and pops that.
  CallTranslator(IrBuilder& b, AbstractState& state, FrameStateBuilder& frames,
                 GuardBuilder& guards, StackBuilder& stack, NameTranslator& names, Inliner& inliner,
                 std::function<void()> translateRun)
      : b_(b),
        state_(state),
        frames_(frames),
        guards_(guards),
        stack_(stack),
        names_(names),
        inliner_(inliner),
        translateRun_(std::move(translateRun)) {}

  // Unless `callee` is a known quote, StackBuilder::checkOverflow() must precede this.
  void translateCall(TaggedValue callee, Role role);
  void translateCall(Quote& quote, Role role);

  void translateDoOrTry(Builtin word);
  void translateConditional(Builtin word);

  // Calls the interpreter for the current item.
  void interpretItem();

 private:
  void translateBranches(ir::Value condition, ir::BranchProbability probability,
                         FunctionRef<void()> ifTrue, FunctionRef<void()> ifFalse);
  void dispatchCall(std::span<const Value> quotes, ir::Value selected);
  bool prepareArguments(Specialization& callee);
  void callSpecialization(Specialization& callee);
  void callWithStateInMemory(FunctionRef<void(ir::Value frameState)> emitCall);
  void callThroughStack(TaggedValue callee);

  IrBuilder& b_;
  AbstractState& state_;
  FrameStateBuilder& frames_;
  GuardBuilder& guards_;
  StackBuilder& stack_;
  NameTranslator& names_;
  Inliner& inliner_;
  std::function<void()> translateRun_;
};

}  // namespace hotglass::omega
