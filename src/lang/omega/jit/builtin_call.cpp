#include "lang/omega/jit/builtin_call.h"

#include "lang/omega/jit/callbacks.h"

namespace hotglass::omega {
namespace {

constexpr auto kTranslators = [] {
  using enum Builtin;
  std::array<BuiltinTranslator*, std::size(kBuiltins)> table{};
  const auto add = [&](BuiltinTranslator* translator, std::initializer_list<Builtin> words) {
    for (const Builtin word : words) table[std::to_underlying(word)] = translator;
  };
  add(translateArithmetic, {Add, Subtract, Multiply, Divide, Mod, Negate, Abs, Min, Max});
  add(translateArithmetic, {Less, Greater, LessEqual, GreaterEqual});
  add(translateLogic, {Not, And, Or, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight, Invert});
  add(translateEqual, {Equal});
  add(translatePower, {Power});
  add(translateSqrt, {Sqrt});
  add(translateLength, {Length});
  add(translateElement, {At, First, Last});
  add(translateSlice, {Slice});
  add(translateChr, {Chr});
  add(translateType, {Type});
  add(translateList, {List});
  add(translateRange, {Range});
  add(translateAppend, {Append});
  add(translateCat, {Cat});
  add(translateRest, {Rest});
  return table;
}();

}  // namespace

void BuiltinCall::translate() {
  BuiltinTranslator* translator = kTranslators[std::to_underlying(word)];
  const BuiltinResult inlined = translator != nullptr ? translator(b_, *this) : std::nullopt;
  if (!state_.isReachable) return;
  const TaggedValue result = inlined ? *inlined : callRuntime();
  state_.drop(operandCount);
  if (!infoOf(word).results.empty()) state_.push(result);
}

bool BuiltinCall::checkSequenceOperand(bool acceptsStrings) {
  return checkSequence(b_, state_, guards, operandCount - 1, acceptsStrings) && state_.isReachable;
}

TaggedValue BuiltinCall::callRuntime() {
  const BuiltinInfo& info = infoOf(word);
  for (int i = 0; i < operandCount; ++i) {
    if (const Tag tag = tagOfLetter(info.operands[i]); tag != Tag::Unbound) {
      checkOperand(i, tag);
    } else if (info.operands[i] != 'x') {
      guards.checkInteger(getOperand(i));
    }
  }
  b_.function().stackSlotBytes = kMaxOperands * sizeof(Value);
  const ir::Value operands = b_.function().floating(ir::Opcode::StackSlot, ir::Type::Int);
  for (int i = 0; i < operandCount; ++i) {
    b_.storeValue({memory::kOperands}, getOperand(i), operands, i * kValueBytes);
  }
  const std::vector<ir::Value> result =
      guards.callRuntime(info.name, b_.address(callbacks::runWord),
                         {b_.context(), b_.address(info.function), operands}, 2);

  Tag tag = info.results.empty() ? Tag::Unbound : tagOfLetter(info.results[0]);
  if (word == Builtin::Cat || word == Builtin::Reverse) {  // These preserve their operands' tag.
    for (int i = operandCount; i-- > 0;) tag = b_.getKnownTag(getOperand(i)).value_or(tag);
  }
  return {tag == Tag::Unbound ? result[0] : b_.constant(tag), result[1]};
}

TaggedValue BuiltinCall::callRuntimeOnSlowPath() {
  AbstractState saved = state_;
  const TaggedValue result = callRuntime();
  state_ = std::move(saved);
  return result;
}

}  // namespace hotglass::omega
