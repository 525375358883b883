#include "lang/omega/jit/loop_translator.h"

#include "lang/omega/jit/builtin_call.h"
#include "lang/omega/jit/callbacks.h"

namespace hotglass::omega {
namespace {

using enum FrameKind;

// A loop that reads more stack values than this is probably consuming the stack.
constexpr int kMaxStackDepth = 12;

ir::Value* findBasePointer(AbstractState& state) {
  frontend::LiveValues values;
  state.stack.collect(values);
  return state.stack.hasBasePointer() ? values.front() : nullptr;
}

}  // namespace

bool LoopTranslator::translateWord(Builtin word) {
  const ir::Value zero = b_.constant(0);
  InlinedFrame loop{
      {.body = Value::of(b_.getKnownQuote(state_.peek()))}, {zero, zero}, zero, zero, zero};
  if (word == Builtin::While) {
    kind_ = While;
    loop.subject = state_.peek(1);
  } else if (word == Builtin::Times || word == Builtin::For) {
    kind_ = word == Builtin::For ? For : Times;
    guards_.checkTag(state_.peek(1), Tag::Small);
    loop.limit = state_.peek(1).payload;
    if (kind_ == For && guards_.checkTag(state_.peek(2), Tag::Small)) {
      loop.index = state_.peek(2).payload;
    }
  } else {
    const std::optional<Tag> tag = checkSequence(b_, state_, guards_, 1, word == Builtin::Each);
    if (!tag) return false;
    kind_ = word == Builtin::Map      ? Map
            : word == Builtin::Filter ? Filter
            : tag == Tag::String      ? EachByte
                                      : EachItem;
    loop.subject = state_.peek(1);
    if (state_.isReachable) loop.limit = b_.loadLength(loop.subject);
  }
  if (!state_.isReachable || (collectsResults(kind_) && !stack_.requireMemory())) return true;

  state_.drop(operandCount(word));
  loop.frame.kind = kind_;
  if (collectsResults(kind_)) loop.resultBase = state_.stack.pointer(b_);
  translateLoop(loop);
  return true;
}

void LoopTranslator::translateOsrEntry(const Frame& start) {
  const ir::Value frame = b_.appendBlockParam(ir::kEntry);
  const auto loadField = [&](std::int64_t offset) {
    return b_.loadInt(kMachineState, frame, offset);
  };
  const std::int64_t subjectOffset = getOffset(&Frame::subject) + getOffset(&Value::bits);
  kind_ = start.kind;
  translateLoop({.frame = {.kind = kind_, .body = start.body},
                 .subject = kind_ == While
                                ? b_.constant(start.subject)
                                : b_.makeValue(start.subject.tag, loadField(subjectOffset)),
                 .index = loadField(getOffset(&Frame::index)),
                 .limit = loadField(getOffset(&Frame::limit)),
                 .resultBase = loadField(getOffset(&Frame::resultBase))});
}

void LoopTranslator::translateLoop(const InlinedFrame& loop) {
  frames_.pushFrame(loop);
  info_ = frames_.getInnermost().loopInfo;
  emitPreheader();
  if (!state_.isReachable) return frames_.popFrame();

  selectPhis();
  const ir::BlockId headerBlock = frontend::openLoop(b_, collectPhiValues());
  header_ = state_;
  b_.poll(frames_.emitFrameState());
  guards_.checkTierUp(*loop.frame.body.quote()->routine, runtime::Parameter::LoopBodyThreshold);
  const ir::Value shouldContinue = translateTest();
  if (!state_.isReachable) return frames_.popFrame();

  const ir::BranchTargets targets = b_.branch(shouldContinue, ir::BranchProbability::Usual);
  const InlinedFrame exitFrame = frames_.getInnermost();
  AbstractState exitState = state_;
  b_.switchToBlock(targets.ifTrue);
  translateIteration();
  const std::uint64_t revision = b_.compilation.getRevision();
  if (matchHeader()) frontend::closeLoop(b_, headerBlock, collectPhiValues());

  b_.switchToBlock(targets.ifFalse);
  frames_.getInnermost() = exitFrame;
  if (state_.isAbandoned) exitState.abandon();
  state_ = std::move(exitState);
  if (state_.isReachable && b_.compilation.getRevision() != revision) applyNewPhiInfo();
  if (state_.isReachable && collectsResults(kind_)) packResults();
  frames_.popFrame();
}

// Loads the values that the iterations use, and checks the tags that they preserve.
void LoopTranslator::emitPreheader() {
  stack_.checkOverflow();
  if (collectsResults(kind_) || (stack_.hasMemory() && !guards_.canSpeculate())) {
    state_.spillStack(b_);
  } else if (stack_.hasMemory()) {
    stack_.fetch(info_->stackDepth, DeoptKind::Speculation);
  }

  if (info_->clobbersVariables) {
    state_.variables.clear();
  } else {
    for (const Variable variable : info_->variables) names_.readVariable(variable);
  }

  for (const LiveValue& live : state_.collectLiveValues()) {
    const LoopPhiInfo& phi = info_->phis[live.key];
    if (phi.backEdgeTag && !phi.tagVaries && !b_.getKnownTag(live.get())) {
      guards_.speculateTag(live.get(), *phi.backEdgeTag);
    }
  }
  state_.stack.becomeLoopHeader();
}

void LoopTranslator::selectPhis() {
  hasBasePointerPhi_ = info_->movesStack && state_.stack.hasBasePointer();
  if (info_->movesStack) state_.isAtEntryStack = false;
  for (const LiveValue& live : state_.collectLiveValues()) {
    LoopPhiInfo& phi = info_->phis[live.key];
    // An integer gets a phi at once, which saves a pass. The optimizer removes redundant phis.
    if (b_.getKnownTag(live.get()) == Tag::Small) phi.payloadVaries = true;
    phis_.push_back(phi);
  }
}

frontend::LiveValues LoopTranslator::collectPhiValues() {
  frontend::LiveValues values;
  if (kind_ != While) values.push_back(&frames_.getInnermost().index);
  if (hasBasePointerPhi_) values.push_back(findBasePointer(state_));
  for (const auto& [live, phi] : std::views::zip(state_.collectLiveValues(), phis_)) {
    if (phi.tagVaries) values.push_back(live.tag);
    if (phi.payloadVaries) values.push_back(live.payload);
  }
  return values;
}

// Returns the condition under which another iteration runs.
ir::Value LoopTranslator::translateTest() {
  const InlinedFrame loop = frames_.getInnermost();
  if (kind_ != While) return b_.compare(Condition::Less, loop.index, loop.limit);
  frames_.getInnermost().frame.awaitsValue = true;
  calls_.translateCall(loop.subject, CallTranslator::Role::Operand);
  if (!stack_.fetch(1)) return kInvalid<ir::Value>;
  guards_.speculateSmallInteger(state_.peek());
  frames_.getInnermost().frame.awaitsValue = false;
  return state_.pop().payload;
}

void LoopTranslator::translateIteration() {
  const InlinedFrame loop = frames_.getInnermost();
  const ir::Value previousTop = kind_ == Map ? state_.stack.pointer(b_) : kInvalid<ir::Value>;
  TaggedValue element = b_.makeSmall(loop.index);
  if (kind_ != Times && kind_ != While) {
    if (kind_ != For) element = loadElement(b_, guards_, loop.subject, loop.index);
    state_.push(element);
  }

  frames_.getInnermost().frame.index = 1;
  frames_.getInnermost().frame.awaitsValue = collectsResults(kind_);
  calls_.translateCall(*loop.frame.body.quote(), CallTranslator::Role::Operand);

  if (kind_ == Map && state_.isReachable) {
    const ir::Value expectedTop = b_.add(previousTop, kValueBytes);
    guards_.check(b_.compare(Condition::Equal, state_.stack.pointer(b_), expectedTop),
                  {"the quote leaves exactly one value", DeoptKind::OperandCheck});
  } else if (kind_ == Filter && stack_.fetch(1)) {
    // The element is stored unconditionally, which avoids an unpredictable branch.
    guards_.checkTag(state_.peek(), Tag::Small);
    stack_.checkOverflow();
    const ir::Value isKept = b_.compare(Condition::NotEqual, state_.pop().payload, 0);
    state_.spillStack(b_);
    const ir::Value top = state_.stack.pointer(b_);
    b_.storeValue({memory::kStack}, element, top);
    state_.resetStack(b_.add(top, b_.mul(isKept, b_.constant(kValueBytes))));
  }
  frames_.getInnermost().frame = loop.frame;
  if (kind_ != While) frames_.getInnermost().index = b_.add(loop.index, 1);
}

// Gives the state the layout of `header_`. Returns whether the back edge is reachable.
bool LoopTranslator::matchHeader() {
  const int cachedCount = header_.stack.cached();
  if (!state_.isReachable) return false;
  if (state_.stack.cached() != cachedCount && !stack_.requireMemory()) return false;

  const int depth = std::min(cachedCount + state_.fetchCount - header_.fetchCount, kMaxStackDepth);
  if (depth > std::max(cachedCount, info_->stackDepth) && !info_->clobbersVariables) {
    info_->stackDepth = depth;
    b_.compilation.revise();
  }
  stack_.checkOverflow();
  stack_.fetch(cachedCount, DeoptKind::Speculation);
  state_.stack.matchLoopHeader(b_, header_.stack);
  if (stack_.hasMemory() && *findBasePointer(state_) != *findBasePointer(header_)) {
    b_.compilation.setAndRevise(info_->movesStack);
  }

  std::vector<AbstractState::CachedVariable> variables = header_.variables;
  for (auto& [variable, value] : variables) value = names_.readVariable(variable);
  state_.variables = std::move(variables);
  updatePhiInfo();
  return state_.isReachable;
}

void LoopTranslator::updatePhiInfo() {
  for (const auto& [before, after] :
       std::views::zip(header_.collectLiveValues(), state_.collectLiveValues())) {
    LoopPhiInfo& phi = info_->phis[before.key];
    if (*before.payload != *after.payload) b_.compilation.setAndRevise(phi.payloadVaries);
    if (*before.tag == *after.tag || phi.tagVaries) continue;

    const std::optional<Tag> tag = b_.getKnownTag(after.get());
    if (tag && !phi.backEdgeTag && !b_.getKnownTag(before.get()) && guards_.canSpeculate()) {
      phi.backEdgeTag = tag;
    } else {
      phi.tagVaries = phi.payloadVaries = true;
    }
    b_.compilation.revise();
  }
}

// The back edge has changed `info_`, so the IR of this pass will be discarded. Gives the state
// after the loop the values that it will have in the next pass. The enclosing loops are then
// analyzed in this pass, and the number of passes does not grow with the nesting depth.
void LoopTranslator::applyNewPhiInfo() {
  ir::Value* basePointer = findBasePointer(state_);
  if (basePointer && info_->movesStack && !hasBasePointerPhi_) *basePointer = b_.addPlaceholder();

  for (const auto& [atHeader, atExit, assumed] :
       std::views::zip(header_.collectLiveValues(), state_.collectLiveValues(), phis_)) {
    if (atExit.key != atHeader.key || *atExit.payload != *atHeader.payload) continue;
    const LoopPhiInfo& actual = info_->phis[atHeader.key];
    if (actual.payloadVaries && !assumed.payloadVaries) *atExit.payload = b_.addPlaceholder();
    if (*atExit.tag != *atHeader.tag || assumed.tagVaries) continue;
    if (actual.tagVaries) {
      *atExit.tag = b_.addPlaceholder();
    } else if (actual.backEdgeTag && !assumed.backEdgeTag) {
      *atExit.tag = b_.constant(*actual.backEdgeTag);
    }
  }
  if (stack_.hasMemory() && guards_.canSpeculate() && !collectsResults(kind_)) {
    stack_.fetch(info_->stackDepth, DeoptKind::Speculation);  // As emitPreheader() will.
  }
}

void LoopTranslator::packResults() {
  const ir::Value base = frames_.getInnermost().resultBase;
  state_.spillStack(b_);
  const ir::Value list = guards_.callRuntime("packList", b_.address(callbacks::packList),
                                             {b_.context(), base, state_.stack.pointer(b_)})[0];
  state_.resetStack(base);
  state_.push(b_.makeValue(Tag::Quote, list));
}

}  // namespace hotglass::omega
