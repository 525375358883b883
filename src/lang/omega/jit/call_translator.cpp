#include "lang/omega/jit/call_translator.h"

#include "lang/omega/jit/callbacks.h"
#include "lang/omega/tabs/world.h"

namespace hotglass::omega {
namespace {

using Level = ValueType::Level;
using Resume = FrameStateBuilder::Resume;

// The first kMaxPruningCompilations compilations omit a branch that was not taken in
// kMinProfiledCalls calls of the enclosing quote.
constexpr std::uint32_t kMinProfiledCalls = 50;
constexpr std::uint32_t kMaxPruningCompilations = 3;

void callInterpreter(IrBuilder& b, const char* name, ir::Value callback, ir::Values arguments,
                     ir::Value frameState) {
  b.guard(b.call({.name = name, .results = {ir::Type::Int}}, callback, arguments, frameState)[0],
          frameState, {"the call neither failed nor invalidated this code", DeoptKind::Expected});
}

// The result is null if `callee` has no code. `routine` is any Routine, for its layout.
ir::Value loadEntryPoint(IrBuilder& b, TaggedValue callee, const Routine& routine) {
  const auto callRuntime = [&] {
    return b.call({.name = "getEntryPoint", .results = {ir::Type::Int}, .reads = 0, .writes = 0},
                  b.address(callbacks::getEntryPoint),
                  {b.context(), callee.tag, callee.payload})[0];
  };
  const Quote* quote = b.getKnownQuote(callee);
  if (quote != nullptr && quote->owner != Owner::Tab) return callRuntime();

  const std::int64_t slotOffset =
      static_cast<const char*>(routine.versions.call.tieringState.getEntryPointSlot()) -
      reinterpret_cast<const char*>(&routine);
  const auto loadFromRoutine = [&](IrBuilder::Require require) {
    require(b.hasTag(callee, Tag::Quote));
    require(b.isOwnedBy(callee, Owner::Tab));
    const ir::Value base =
        b.loadInt({ir::Alias::Volatile}, callee.payload, getOffset(&Quote::routine));
    require(base);
    return b.loadInt({ir::Alias::Volatile}, base, slotOffset);
  };
  return b.emitFastPath(loadFromRoutine, callRuntime);
}

}  // namespace

int countRegisters(std::span<const ValueType> types) {
  int count = 0;
  for (const ValueType& type : types) count += type.getRegisterCount();
  return count;
}

std::vector<ir::Value> popRegisters(AbstractState& state, std::span<const ValueType> types) {
  std::vector<ir::Value> registers;
  for (int depth = std::ssize(types); depth-- > 0;) {
    if (types[depth].level == Level::Any) registers.push_back(state.peek(depth).tag);
    if (types[depth].level != Level::Quote) registers.push_back(state.peek(depth).payload);
  }
  state.drop(std::ssize(types));
  return registers;
}

void pushRegisters(IrBuilder& b, AbstractState& state, std::span<const ValueType> types,
                   FunctionRef<ir::Value()> getNextRegister) {
  for (const auto [level, tag, quote] : types | std::views::reverse) {
    state.push(level == Level::Quote ? b.constant(Value::of(quote))
               : level == Level::Tag ? b.makeValue(tag, getNextRegister())
                                     : TaggedValue{getNextRegister(), getNextRegister()});
  }
}

bool widenType(IrBuilder& b, ValueType& type, TaggedValue value) {
  const std::optional<Tag> tag = b.getKnownTag(value);
  Quote* quote = b.getKnownQuote(value);
  const Level level = quote != nullptr ? Level::Quote : tag ? Level::Tag : Level::Any;
  const bool hasChanged = type.merge({level, tag.value_or(Tag{}), quote});
  if (hasChanged) b.compilation.revise();
  return hasChanged;
}

void CallTranslator::translateCall(TaggedValue callee, Role role) {
  if (!state_.isReachable) return;
  if (Quote* quote = b_.getKnownQuote(callee)) return translateCall(*quote, role);
  if (!b_.mayHaveTag(callee, Tag::Quote)) return state_.push(callee);
  const Quote* const* table = findFact(b_.facts.dispatchTables, callee.payload);
  table != nullptr ? dispatchCall((*table)->items(), callee.payload) : callThroughStack(callee);
}

void CallTranslator::translateCall(Quote& quote, Role role) {
  const bool isInlined = role == Role::Operand ? inliner_.canInlineOperand(quote)
                                               : inliner_.shouldInlineCallee(quote, state_);
  if (!state_.isReachable) return;
  frames_.pushRun(quote);  // The guards before a call also resume inside the callee.
  if (isInlined) return translateRun_();

  Specialization& callee = b_.compilation.getSpecialization(quote);
  if (b_.compilation.isOptimizing() && quote.length <= kMaxQuoteLength &&
      prepareArguments(callee)) {
    return callSpecialization(callee);
  }
  stack_.checkOverflow();
  frames_.popFrame();
  if (state_.isReachable) callThroughStack(b_.constant(Value::of(&quote)));
}

void CallTranslator::translateDoOrTry(Builtin word) {
  guards_.speculateQuote(0);
  if (b_.getKnownQuote(state_.peek()) == nullptr) stack_.checkOverflow();
  const TaggedValue callee = state_.pop();
  if (word == Builtin::Do) return translateCall(callee, Role::Callee);

  frames_.pushFrame({{.kind = FrameKind::Try}});
  translateCall(callee, Role::Operand);
  frames_.popFrame();
  state_.push(b_.constant(Value::truth(true)));
}

void CallTranslator::translateConditional(Builtin word) {
  const bool hasElse = word == Builtin::If;
  const int branchCount = hasElse ? 2 : 1;
  guards_.speculateSmallInteger(state_.peek(branchCount));
  for (int depth = 0; depth < branchCount; ++depth) guards_.speculateQuote(depth);
  const TaggedValue first = state_.peek(branchCount - 1);
  const TaggedValue last = state_.peek();
  const bool areKnown = b_.getKnownQuote(first) != nullptr && b_.getKnownQuote(last) != nullptr;
  if (!areKnown) stack_.checkOverflow();
  state_.drop(branchCount);
  const ir::Value test = state_.pop().payload;

  // The call counts of the branches serve as the branch profile.
  const std::uint32_t totalCount = getCallCount(frames_.getInnermost().frame.body.quote());
  const std::uint32_t takenCount = getCallCount(b_.getKnownQuote(first));
  const std::uint32_t notTakenCount = hasElse ? getCallCount(b_.getKnownQuote(last))
                                              : totalCount - std::min(totalCount, takenCount);
  const bool hasProfile = areKnown && totalCount >= kMinProfiledCalls;
  const bool canPrune =
      hasProfile && b_.compilation.isOptimizing() &&
      b_.compilation.version.tieringState.getCompilationCount() < kMaxPruningCompilations;
  const auto translateBranch = [&](TaggedValue callee, std::uint32_t count) {
    if (!canPrune || count != 0 || inliner_.shouldInlineColdBranch(*b_.getKnownQuote(callee))) {
      return translateCall(callee, Role::Operand);
    }
    frames_.pushRun(*b_.getKnownQuote(callee));
    guards_.deoptimize({"this branch is never taken", DeoptKind::Unreached});
    frames_.popFrame();
  };
  translateBranches(
      word == Builtin::Unless ? b_.isZero(test) : test,
      hasProfile ? ir::computeProbability(takenCount, notTakenCount)
                 : ir::BranchProbability::Unknown,
      [&] { translateBranch(first, takenCount); },
      [&] { hasElse ? translateBranch(last, notTakenCount) : void(); });
}

void CallTranslator::translateBranches(ir::Value condition, ir::BranchProbability probability,
                                       FunctionRef<void()> ifTrue, FunctionRef<void()> ifFalse) {
  if (!state_.isReachable) return;
  if (const auto known = b_.function().constantOf(condition)) return *known ? ifTrue() : ifFalse();

  const std::uint32_t branchValueCount = b_.function().valueCount();
  const ir::BranchTargets targets = b_.branch(condition, probability);
  AbstractState other = state_;
  b_.switchToBlock(targets.ifTrue);
  ifTrue();
  if (state_.isAbandoned) return;

  const ir::BlockId otherEnd = b_.block();
  std::swap(state_, other);
  b_.switchToBlock(targets.ifFalse);
  ifFalse();
  if (state_.isAbandoned || !other.isReachable) return;
  if (!state_.isReachable) {
    state_ = std::move(other);
    b_.switchToBlock(otherEnd);
  } else if (state_.stack.cached() == other.stack.cached() || stack_.requireMemory()) {
    state_.merge(b_, other, otherEnd, branchValueCount);
  }
}

// `selected` is the payload of one of `quotes`.
void CallTranslator::dispatchCall(std::span<const Value> quotes, ir::Value selected) {
  const auto callFirst = [&] { translateCall(*quotes[0].quote(), Role::Callee); };
  if (quotes.size() == 1) return callFirst();
  translateBranches(b_.compare(Condition::Equal, selected, quotes[0].bits),
                    ir::BranchProbability::Unknown, callFirst,
                    [&] { dispatchCall(quotes.subspan(1), selected); });
}

// Fetches the arguments, and widens the signature to them. Returns whether `callee` can be called.
bool CallTranslator::prepareArguments(Specialization& callee) {
  while (!callee.needsStack && stack_.fetch(std::ssize(callee.arguments))) {
    for (int depth = 0; depth < std::ssize(callee.arguments); ++depth) {
      const Value* sample = findFact(b_.facts.samples, state_.peek(depth).payload);
      if (sample != nullptr && guards_.canSpeculate()) {
        const bool isCalled = sample->tag == Tag::Quote && getCallCount(sample->quote()) > 1;
        if (isCalled) guards_.speculateQuote(depth);
        const TaggedValue argument = state_.peek(depth);
        if (!b_.getKnownTag(argument)) guards_.speculateTag(argument, sample->tag);
      }
      if (widenType(b_, callee.arguments[depth], state_.peek(depth))) callee.needsAnalysis = true;
    }
    if (!callee.needsAnalysis || callee.isBeingTranslated) return state_.isReachable;
    if (!b_.compilation.countItem()) break;
    b_.compilation.analyze(callee);
  }
  return false;
}

// Pops the frame that translateCall() pushed.
void CallTranslator::callSpecialization(Specialization& callee) {
  ir::Callee native{.name = labelOf(*callee.quote) + " direct",
                    .convention = ir::Convention::Native};
  ir::Value target = b_.constant(0);
  if (!stack_.hasMemory() && callee.quote == frames_.getOwnQuote()) {
    native.target = ir::Callee::Target::Self;
  } else {
    target = b_.loadInt({ir::Alias::Volatile}, b_.address(b_.compilation.link(callee)));
    guards_.check(target, {"the callee has not been retired", DeoptKind::Expected});
  }
  frames_.popFrame();

  const std::vector<ir::Value> arguments = popRegisters(state_, callee.arguments);
  const std::vector<ValueType> results = callee.results.value_or(std::vector<ValueType>{});
  native.results.assign(countRegisters(results), ir::Type::Int);
  native.writes =
      ir::setOf(memory::kFreeCells) | ir::setOf(memory::kStamps) | ir::setOf(memory::kClock);
  if (!callee.outerLocals.empty()) native.writes |= ir::setOf(memory::kLocals);
  if (callee.writesVariables) native.writes = ir::kAllMemory;

  names_.spillLocals(&callee);
  const ir::Value frameState = frames_.emitFrameState(Resume::After);
  const std::vector<ir::Value> registers = b_.call(native, target, arguments, frameState);
  if (!callee.results) guards_.deoptimize({"the callee never returns"}, frameState);
  names_.reloadLocals(&callee);
  auto next = registers.begin();
  pushRegisters(b_, state_, results, [&] { return *next++; });
}

void CallTranslator::callWithStateInMemory(FunctionRef<void(ir::Value frameState)> emitCall) {
  if (!stack_.requireMemory()) return;
  names_.spillLocals(nullptr);
  stack_.storeToTab();
  emitCall(frames_.emitFrameState(Resume::After));
  stack_.loadFromTab();
  names_.reloadLocals(nullptr);
}

void CallTranslator::callThroughStack(TaggedValue callee) {
  callWithStateInMemory([&](ir::Value frameState) {
    const Quote* quote = b_.getKnownQuote(callee);
    ir::Callee native{.name = quote != nullptr ? labelOf(*quote) : "quote",
                      .convention = ir::Convention::Native};
    if (quote != nullptr && quote == frames_.getOwnQuote()) {
      native.target = ir::Callee::Target::Self;
      b_.call(native, b_.constant(0), {}, frameState);
      return;
    }
    const Routine& anyRoutine = *frames_.getFrames().front().frame.body.quote()->routine;
    const ir::Value entry = loadEntryPoint(b_, callee, anyRoutine);
    const ir::BranchTargets isCompiled = b_.branch(entry, ir::BranchProbability::Usual);
    const ir::BlockId mergeBlock = b_.createBlock();
    b_.switchToBlock(isCompiled.ifTrue);
    b_.call(native, entry, {}, frameState);
    b_.jump(mergeBlock);
    b_.switchToBlock(isCompiled.ifFalse);
    callInterpreter(b_, "interpretCall", b_.address(callbacks::interpretCall),
                    {b_.context(), callee.tag, callee.payload}, frameState);
    b_.jump(mergeBlock);
    b_.switchToBlock(mergeBlock);
  });
}

void CallTranslator::interpretItem() {
  stack_.checkOverflow();
  const Frame& frame = frames_.getInnermost().frame;
  callWithStateInMemory([&](ir::Value frameState) {
    callInterpreter(b_, "interpretItem", b_.address(callbacks::interpretItem),
                    {b_.context(), b_.constant(frame.body.bits), b_.constant(frame.index)},
                    frameState);
  });
}

}  // namespace hotglass::omega
