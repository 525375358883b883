#include "lang/omega/jit/translator.h"

#include "lang/omega/jit/builtin_call.h"
#include "lang/omega/jit/escape_analysis.h"
#include "lang/omega/jit/loop_translator.h"
#include "lang/omega/tabs/world.h"

namespace hotglass::omega {
namespace {

// Every frame state lists the cached stack values and the locals, so these bound its size.
constexpr int kMaxCachedValues = 48;
constexpr std::size_t kMaxLocals = 400;

// The largest constant operand with which `pick` and `list` work on cached values.
constexpr int kMaxConstantDepth = 16;

// Owns the components of one function, and dispatches each item to one of them.
class FunctionTranslator {
 public:
  FunctionTranslator(Compilation& compilation, Specialization* self, std::string name)
      : b_(function_, compilation),
        frames_(b_, state_, self != nullptr ? 1 : 0),
        stack_(b_, state_, guards_, self),
        names_(b_, state_, frames_, guards_, stack_, self),
        inliner_(compilation, frames_, self != nullptr) {
    function_.name = std::move(name);
    function_.frameSchema.assign(kFrameSchema.begin(), kFrameSchema.end());
    if (!compilation.isShared) function_.onlyContext = &compilation.tab;
  }

  ir::Function translateEntry(const Frame& start) && {
    Quote& quote = *start.body.quote();
    b_.setPosition(positionOf(quote, quote.length));
    stack_.loadFromTab();
    state_.isAtEntryStack = true;
    if (start.kind == FrameKind::Run) {
      frames_.pushRun(quote);
      b_.poll(frames_.emitFrameState());
      guards_.checkTierUp(*quote.routine, runtime::Parameter::OptimizeThreshold);
      translateItems();
      stack_.checkOverflow();
      leaveRun();
    } else {
      createLoopTranslator().translateOsrEntry(start);
    }
    stack_.storeToTab();
    b_.ret();
    return finish();
  }

  ir::Function translateSpecialization(Specialization& self) && {
    // In both cases the callers will be translated again, so this function is never installed.
    const bool isCalled =
        self.arguments.empty() || self.arguments.back().level != ValueType::Level::None;
    if (self.needsStack || !isCalled) return finish();
    if (countRegisters(self.arguments) > ir::kMaxNativeValues) stack_.requireMemory();

    pushRegisters(b_, state_, self.arguments, [&] { return b_.appendBlockParam(ir::kEntry); });
    b_.setPosition(positionOf(*self.quote, self.quote->length));
    frames_.pushRun(*self.quote);
    b_.poll(frames_.emitFrameState());
    translateItems();
    leaveRun();
    if (state_.isReachable) returnResults(self);
    if (self.results) function_.results.assign(countRegisters(*self.results), ir::Type::Int);
    return finish();
  }

 private:
  LoopTranslator createLoopTranslator() {
    return {b_, state_, frames_, guards_, stack_, names_, calls_};
  }

  ir::Function finish() {
    state_.isAbandoned ? b_.compilation.revise() : markEscapingObjects(b_);
    return std::move(function_);
  }

  void returnResults(Specialization& self) {
    const int count = state_.stack.cached();
    if (!self.results) b_.compilation.revise();
    std::vector<ValueType>& types = self.results ? *self.results : self.results.emplace(count);
    if (std::ssize(types) != count) return (void)stack_.requireMemory();
    for (int depth = 0; depth < count; ++depth) widenType(b_, types[depth], state_.peek(depth));
    if (countRegisters(types) > ir::kMaxNativeValues) stack_.requireMemory();
    b_.ret(popRegisters(state_, types));
  }

  void leaveRun() {
    names_.unbindLocals();
    frames_.popFrame();
  }

  // Translates the quote of the innermost frame.
  void translateItems() {
    const Quote& quote = *frames_.getInnermost().frame.body.quote();
    if (!b_.compilation.isOptimizing()) {
      const ir::Value counter = b_.address(&quote.routine->callCount);
      b_.store(kCallCounter, b_.add(b_.loadInt(kCallCounter, counter), 1), counter);
    }
    for (std::size_t index = 0; state_.isReachable; ++index) {
      frames_.setCurrentItem(index);
      if (index == quote.length) return;
      if (!b_.compilation.countItem()) return state_.abandon();
      inliner_.chargeItem();
      translateItem(quote.data[index]);
      checkLimit("function", state_.locals.size(), "live locals", kMaxLocals);
      if (state_.isReachable && state_.stack.cached() > kMaxCachedValues &&
          stack_.requireMemory()) {
        state_.spillStack(b_, kMaxCachedValues / 2);
      }
    }
  }

  void translateItem(Value item) {
    switch (item.tag) {
      case Tag::Word: return translateWord(names_.resolveWord(item.name()));
      case Tag::Define: return interpretUnless(names_.translateDefine(item.name()));
      case Tag::Assign: return names_.translateAssign(item.name());
      case Tag::Bind: return translateBind(item.binder()->names());
      default: return state_.push(b_.constant(item));
    }
  }

  void interpretUnless(bool isTranslated) {
    if (!isTranslated && state_.isReachable) calls_.interpretItem();
  }

  void translateWord(const Resolution& word) {
    using enum Resolution::Action;
    switch (word.action) {
      case Push: return state_.push(word.value);
      case Call: return calls_.translateCall(word.value, CallTranslator::Role::Callee);
      case RunBuiltin: return translateBuiltin(word.builtin);
      case Interpret: return calls_.interpretItem();
    }
  }

  void translateBind(std::span<const NameId> names) {
    checkLimit("function", state_.locals.size() + names.size(), "live locals", kMaxLocals);
    int depth = std::ssize(names);
    if (!stack_.fetch(depth)) return;
    for (const NameId name : names) {
      state_.locals.push_back({name, LocalStorage::Register, state_.peek(--depth)});
    }
    state_.drop(std::ssize(names));
  }

  void translateBuiltin(Builtin word) {
    using enum Builtin;
    const int count = operandCount(word);
    if (!stack_.fetch(count)) return;
    if (isShuffle(word)) return translateShuffle(word);
    switch (word) {
      case Do:
      case Try: return calls_.translateDoOrTry(word);
      case If:
      case When:
      case Unless: return calls_.translateConditional(word);
      case Times:
      case For:
      case While:
      case Each:
      case Map:
      case Filter: return interpretUnless(translateLoop(word));
      case Fail: return guards_.deoptimize({"the program does not fail", DeoptKind::Expected});
      case Pick: return translatePick();
      case Spread: return interpretUnless(translateSpread());
      case List: {
        const std::optional<int> length = getConstantDepth();
        return length ? translatePureWord(word, *length + 1) : calls_.interpretItem();
      }
      case Get:
        if (const auto value = names_.translateGet(state_.peek())) return state_.replaceTop(*value);
        [[fallthrough]];
      default:
        return infoOf(word).isContained() ? translatePureWord(word, count) : calls_.interpretItem();
    }
  }

  void translatePureWord(Builtin word, int count) {
    if (!stack_.fetch(count)) return;
    BuiltinCall(word, count, frames_.getCurrentSite(), b_, state_, guards_).translate();
  }

  void translateShuffle(Builtin word) {
    TaggedValue operands[kMaxOperands];
    for (int i = operandCount(word); i-- > 0;) operands[i] = state_.pop();
    for (const char index : infoOf(word).results) state_.push(operands[index - '0']);
  }

  // If a quote operand is unknown, the interpreter runs the loop, and enters it by OSR when hot.
  bool translateLoop(Builtin word) {
    for (int depth = 0; depth < (word == Builtin::While ? 2 : 1); ++depth) {
      guards_.speculateQuote(depth);
      const Quote* quote = b_.getKnownQuote(state_.peek(depth));
      if (quote == nullptr || !inliner_.canInlineOperand(*quote)) return false;
      if (quote->routine && quote->routine->getLoopFeedback().load().isInterpreted) return false;
    }
    return createLoopTranslator().translateWord(word);
  }

  std::optional<int> getConstantDepth() const {
    const std::optional<Value> depth = b_.getKnownValue(state_.peek());
    const bool isInRange =
        depth && depth->tag == Tag::Small && depth->bits >= 0 && depth->bits <= kMaxConstantDepth;
    return isInRange ? std::optional<int>(depth->bits) : std::nullopt;
  }

  void translatePick() {
    if (const std::optional<int> depth = getConstantDepth()) {
      if (stack_.fetch(*depth + 2)) state_.replaceTop(state_.peek(*depth + 1));
      return;
    }
    if (!stack_.requireMemory() || !guards_.checkTag(state_.peek(), Tag::Small)) return;
    state_.spillStack(b_, 1);
    const ir::Value depth = state_.peek().payload;
    const ir::Value shift = b_.constant(kValueShift);
    const ir::Value top = b_.add(state_.stack.pointer(b_), -kValueBytes);
    const ir::Value byteCount = b_.sub(top, b_.loadTabPointer(&b_.tab.stack.bottom));
    guards_.check(
        b_.compare(Condition::Below, depth, b_.emit(ir::Opcode::ShrU, {byteCount, shift})),
        kWordSucceeds);
    const ir::Value address = b_.sub(top, b_.emit(ir::Opcode::Shl, {depth, shift}));
    state_.replaceTop(b_.loadValue({memory::kStack}, address, -kValueBytes));
  }

  bool translateSpread() {
    std::optional<int> length;
    if (guards_.canSpeculate()) length = guards_.getFeedback().spreadLength.getOnlyValue();
    const KnownList* list = findFact(b_.facts.lists, state_.peek().payload);
    if (list != nullptr && !list->isRange) length = list->fields.size();
    if (!length || !guards_.checkTag(state_.peek(), Tag::Quote) ||
        !guards_.check(b_.compare(Condition::Equal, b_.loadLength(state_.peek()), *length),
                       {"the list has the profiled length", DeoptKind::Speculation})) {
      return false;
    }
    std::vector<TaggedValue> items(*length);
    for (int i = 0; i < *length; ++i)
      items[i] = loadElement(b_, guards_, state_.peek(), b_.constant(i));
    state_.pop();
    for (const TaggedValue item : items) state_.push(item);
    return true;
  }

  ir::Function function_;
  IrBuilder b_;
  AbstractState state_;
  FrameStateBuilder frames_;
  GuardBuilder guards_{b_, state_, frames_};
  StackBuilder stack_;
  NameTranslator names_;
  Inliner inliner_;
  CallTranslator calls_{b_, state_, frames_, guards_, stack_, names_, inliner_, [this] {
                          translateItems();
                          leaveRun();
                        }};
};

}  // namespace

ir::Function translateEntry(Compilation& compilation, const Frame& start) {
  const std::string name = labelOf(*start.body.quote()) + (isLoop(start.kind) ? " loop" : "");
  return FunctionTranslator(compilation, nullptr, name).translateEntry(start);
}

ir::Function translateSpecialization(Compilation& compilation, Specialization& specialization) {
  return FunctionTranslator(compilation, &specialization,
                            labelOf(*specialization.quote) + " direct")
      .translateSpecialization(specialization);
}

}  // namespace hotglass::omega
