// The interpreter of threaded code: the control operations, and the loop that dispatches them all.

#include <algorithm>
#include <bit>

#include "lang/forth/jit/frame_state.h"
#include "lang/forth/vm/executor.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

enum class Flow : std::uint8_t {
  Next,
  Perform,  // The current instruction has been replaced by a primitive's.
  Leave,
};

[[gnu::cold, gnu::noinline]] void explainForgottenCode(Vm& vm) {
  vm.explain(kInvalidAddress, "return to a forgotten definition");
}

// Has a method for each control operation, named after it.
class Interpreter : public Executor {
 public:
  HOTGLASS_INLINE Interpreter(Vm& vm, Position start, const Level& level)
      : Executor(vm, start),
        returnFloor_(level.returnFloor),
        isAboveNativeCode_(level.isAboveNativeCode) {}

  HOTGLASS_INLINE Op fetch() { return (current_ = ip_++)->op; }
  HOTGLASS_INLINE Op substitute(const Instruction& cell) { return (current_ = &cell)->op; }
  HOTGLASS_INLINE Op current() const { return current_->op; }

  HOTGLASS_INLINE Outcome leave() {
    save();
    vm_.suspendedAt = current_;
    if (outcome_ == Outcome::Suspended && isAboveNativeCode_) return outcome_;
    return failure_ != 0 ? vm_.fail(failure_) : outcome_;
  }

  HOTGLASS_INLINE bool admits(const Effect& effect) {
    return admits(effect.data, sp_, vm_.at(layout::kDataStack.base), layout::kDataStack,
                  kStackUnderflow, kStackOverflow) &&
           admits(effect.floats, vm_.fp, vm_.at(layout::kFloatStack.base), layout::kFloatStack,
                  kFloatStackUnderflow, kFloatStackOverflow) &&
           admits(effect.returns, rp_, returnFloor_, layout::kReturnStack, kReturnStackUnderflow,
                  kReturnStackOverflow);
  }

  // Runs an inline operation, and takes back its pops if it fails.
  template <void (*meaning)(Executor&)>
  HOTGLASS_INLINE Flow perform() {
    Signed* const before = sp_;
    failure_ = 0;
    meaning(*this);
    if (failure_ == 0) return Flow::Next;
    sp_ = before;
    return Flow::Leave;
  }

  HOTGLASS_INLINE Flow Stop() { return end(Outcome::Returned); }
  HOTGLASS_INLINE Flow Literal() { return give(operand()); }
  HOTGLASS_INLINE Flow Address() { return give(vm_.dataAddress(operand())); }
  HOTGLASS_INLINE Flow Register() { return give(cellOf(&vm_.registers) + operand()); }

  HOTGLASS_INLINE Flow StackRegister() {
    return exposeStacks(getRequiredExposure(*current_)) ? Register() : reachFloor();
  }

  HOTGLASS_INLINE Flow FloatLiteral() {
    pushFloat(std::bit_cast<Float>(operand()));
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow Service() {
    const forth::Service& service = serviceAt(operand());
    if (!admits({service.effect.data, service.effect.floats})) return Flow::Leave;
    save();
    service.invoke(vm_);
    restore();
    return Flow::Next;
  }

  // The commonest kinds of word are told apart by branches, which predict better than a table.
  HOTGLASS_INLINE Flow Call() {
    const WordId id = wordOf(operand());
    const Word& word = vm_.words[id];
    if (word.kind == Kind::Colon) return isInterrupted() ? fail(kUserInterrupt) : enterColon(id);
    if (word.kind == Kind::Constant) return giveChecked(word.operand());
    const Cell body = vm_.dataAddress(word.body);
    if (word.kind == Kind::Value) return giveChecked(loadFrom<Cell>(body));
    if (word.kind == Kind::Created || word.kind == Kind::Variable) return giveChecked(body);
    return enter(&word, true);
  }

  HOTGLASS_INLINE Flow Execute() {
    const Signed xt = pop();
    const Word* word = vm_.words.wordAt(xt);
    if (word == nullptr) return fail(kInvalidAddress);
    recordTarget(xt);
    return enter(word);
  }

  HOTGLASS_INLINE Flow Exit() {
    if (!vm_.code.isReturnAddress(*rp_)) return fail(kReturnStackImbalance);
    vm_.notePosition(nextPosition() - 1);
    ip_ = code_ + (popReturn() - kReturnTag);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow Branch() {
    Instruction* const target = code_ + operand();
    if (target < ip_) {
      if (isInterrupted()) return fail(kUserInterrupt);
      if (++ip_[-1].feedback.branch.backEdgeCount >= vm_.tiering.backEdgeInterval) [[unlikely]] {
        save();
        return resume(vm_.tiering.runLoop(ip_[-1], returnFloor_));
      }
    }
    ip_ = target;
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow BranchIfZero() { return isTaken(pop() == 0) ? Branch() : Flow::Next; }

  HOTGLASS_INLINE Flow QuestionDo() {
    if (!isTaken(sp_[0] == sp_[1])) return perform<primitives::TwoToR>();
    sp_ += 2;
    return Branch();
  }

  HOTGLASS_INLINE Flow Loop() {
    const Cell index = returnItem(0) + 1;
    return continueLoop(index, index != returnItem(1));
  }

  // The loop ends when the index crosses the boundary between limit - 1 and limit: that is, when
  // its distance from the limit changes sign, and not by wrapping around at the far side.
  HOTGLASS_INLINE Flow PlusLoop() {
    const Cell step = pop();
    const Cell distance = returnItem(0) - returnItem(1);
    const Signed crossing = (distance ^ (distance + step)) & (distance ^ step);
    return continueLoop(returnItem(0) + step, crossing >= 0);
  }

  HOTGLASS_INLINE Flow Catch() {
    const Word* word = vm_.words.wordAt(pop());
    save();
    vm_.beginCatch(nextPosition());
    ip_ = code_ + kEndCatch;
    return word != nullptr ? enter(word) : fail(kInvalidAddress);
  }

  HOTGLASS_INLINE Flow EndCatch() {
    if (vm_.catches.empty()) return fail(kReturnStackImbalance);
    ip_ = code_ + vm_.catches.back().resume;
    vm_.catches.pop_back();
    return give(0);
  }

  HOTGLASS_INLINE Flow Throw() {
    if (*sp_ != 0 && hasOwnCell()) vm_.tiering.recordThrow(ip_[-1].feedback.throws, rp_);
    return failUnlessZero(pop());
  }

  HOTGLASS_INLINE Flow Quit() { return end(Outcome::Quit); }

  HOTGLASS_INLINE Flow Bye() {
    vm_.exitStatus = pop();
    return end(Outcome::Bye);
  }

  // A jump can skip a local's declaration, and compiled code then finds zero.
  HOTGLASS_INLINE Flow EnterLocals() {
    constexpr Signed kCellsPerStore = 4;
    const Signed cellCount = operand();
    Signed* const end = vm_.lp;
    if (end - vm_.at(layout::kLocalsStack.limit) < cellCount + kCellsPerStore)
      return fail(kReturnStackOverflow);
    vm_.lp = end - cellCount;
    std::fill(end - kCellsPerStore, end, 0);
    if (cellCount > kCellsPerStore) std::fill(end - cellCount, end, 0);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow LeaveLocals() { return closeFrame(vm_.lp, layout::kLocalsStack); }
  HOTGLASS_INLINE Flow PinLocals() { return openFrame(vm_.pinned, layout::kPinnedStack); }
  HOTGLASS_INLINE Flow UnpinLocals() { return closeFrame(vm_.pinned, layout::kPinnedStack); }

  HOTGLASS_INLINE Flow LocalAddress() { return give(cellOf(vm_.pinned + operand())); }
  HOTGLASS_INLINE Flow LocalFetch() { return give(loadFrom<Cell>(local())); }

  HOTGLASS_INLINE Flow LocalStore() {
    storeTo(local(), pop());
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow FloatLocalFetch() {
    pushFloat(loadFrom<Float>(local()));
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow FloatLocalStore() {
    storeTo(local(), popFloat());
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow QuestionDup() { return *sp_ != 0 ? give(*sp_) : Flow::Next; }
  HOTGLASS_INLINE Flow Depth() { return give(depth()); }
  HOTGLASS_INLINE Flow FloatDepth() { return give(vm_.floatStack().size()); }

  HOTGLASS_INLINE Flow Pick() {
    if (static_cast<Cell>(*sp_) >= depth() - 1) return fail(kStackUnderflow);
    *sp_ = sp_[*sp_ + 1];
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow Roll() {
    if (static_cast<Cell>(*sp_) >= depth() - 1) return fail(kStackUnderflow);
    const Cell count = pop();
    rollStack(sp_, count);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow FloatPick() {
    if (static_cast<Cell>(*sp_) >= vm_.floatStack().size()) return fail(kFloatStackUnderflow);
    pushFloat(vm_.fp[pop()]);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow SpFetch() {
    exposeStacks(StackExposure::DataAndFloat);
    return give(cellOf(sp_));
  }

  HOTGLASS_INLINE Flow FpFetch() {
    exposeStacks(StackExposure::DataAndFloat);
    return give(cellOf(vm_.fp));
  }

  HOTGLASS_INLINE Flow RpFetch() {
    return exposeStacks(StackExposure::All) ? give(cellOf(rp_)) : reachFloor();
  }

  HOTGLASS_INLINE Flow SpStore() {
    exposeStacks(StackExposure::DataAndFloat);
    if (!isWithin(*sp_, layout::kDataStack)) return fail(kInvalidAddress);
    sp_ = reinterpret_cast<Signed*>(*sp_);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow FpStore() {
    exposeStacks(StackExposure::DataAndFloat);
    if (!isWithin(*sp_, layout::kFloatStack)) return fail(kInvalidAddress);
    vm_.fp = reinterpret_cast<Float*>(pop());
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow RpStore() {
    if (!exposeStacks(StackExposure::All)) return reachFloor();
    if (!isWithin(*sp_, layout::kReturnStack)) return fail(kInvalidAddress);
    if (*sp_ > cellOf(returnFloor_)) return reachFloor();
    rp_ = reinterpret_cast<Signed*>(pop());
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow SetDoes() {
    return failUnlessZero(vm_.setDoes(vm_.registers.latest, pop()));
  }

  HOTGLASS_INLINE Flow Forget() {
    const Signed xt = pop();
    save();
    return failUnlessZero(vm_.forgetFrom(xt));
  }

  HOTGLASS_INLINE Flow Forgotten() {
    explainForgottenCode(vm_);
    return fail(kInvalidAddress);
  }

 private:
  HOTGLASS_INLINE Signed operand() const { return current_->operand; }
  HOTGLASS_INLINE Cell local() const { return cellOf(vm_.lp + operand()); }
  HOTGLASS_INLINE Cell depth() const { return vm_.at(layout::kDataStack.base) - sp_; }

  HOTGLASS_INLINE Flow openFrame(Signed*& pointer, layout::Stack stack) {
    if (pointer - vm_.at(stack.limit) < operand()) return fail(kReturnStackOverflow);
    pointer -= operand();
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow closeFrame(Signed*& pointer, layout::Stack stack) {
    if (vm_.at(stack.base) - pointer < operand()) return fail(kReturnStackImbalance);
    pointer += operand();
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow give(Cell cell) {
    push(cell);
    return Flow::Next;
  }

  HOTGLASS_INLINE Flow fail(Signed code) {
    failure_ = code;
    return Flow::Leave;
  }

  HOTGLASS_INLINE Flow failUnlessZero(Signed code) { return code != 0 ? fail(code) : Flow::Next; }

  HOTGLASS_INLINE Flow end(Outcome outcome) {
    outcome_ = outcome;
    return fail(0);
  }

  HOTGLASS_INLINE Flow reachFloor() {
    outcome_ = Outcome::Suspended;
    return fail(kReturnStackUnderflow);
  }

  // Returns false if native frames must first be put on the return stack.
  HOTGLASS_INLINE bool exposeStacks(StackExposure exposure) {
    if (exposure == StackExposure::All && isAboveNativeCode_) return false;
    if (exposure > vm_.tiering.getStackExposure()) [[unlikely]] {
      save();
      vm_.tiering.exposeStacks(exposure);
    }
    return true;
  }

  // Takes over from native code.
  HOTGLASS_INLINE Flow resume(const Resumption& resumption) {
    restore();
    ip_ = code_ + resumption.next;
    if (resumption.outcome) return end(*resumption.outcome);
    current_ = resumption.first;
    return current_ != nullptr ? Flow::Perform : Flow::Next;
  }

  HOTGLASS_INLINE bool isTaken(bool condition) {
    ip_[-1].feedback.branch.directions.record(condition);
    return condition;
  }

  HOTGLASS_INLINE void recordTarget(Signed xt) {
    if (hasOwnCell()) vm_.tiering.callTargets.record(ip_[-1].feedback.targets, wordOf(xt));
  }

  HOTGLASS_INLINE bool admits(StackEffect effect, const void* top, const void* floor,
                              layout::Stack stack, Signed underflow, Signed overflow) {
    constexpr Signed kBytes = sizeof(Cell);
    if (effect.in > 0 && cellOf(top) + (effect.in - 1) * kBytes >= cellOf(floor)) [[unlikely]] {
      if (underflow == kReturnStackUnderflow) outcome_ = Outcome::Suspended;
      failure_ = underflow;
      return false;
    }
    const Signed limit = cellOf(vm_.at(stack.limit));
    if (effect.growth() > 0 && cellOf(top) < limit + effect.growth() * kBytes) [[unlikely]] {
      failure_ = overflow;
      return false;
    }
    return true;
  }

  HOTGLASS_INLINE bool isWithin(Cell address, layout::Stack stack) const {
    const Cell offset = address - cellOf(vm_.at(stack.limit));
    return offset <= stack.base - stack.limit && offset % sizeof(Cell) == 0;
  }

  HOTGLASS_INLINE bool isInterrupted() {
    vm_.notePosition(nextPosition() - 1);
    if (!vm_.isSafepointRequested()) [[likely]]
      return false;
    vm_.handleSafepoint();
    return vm_.takeInterrupt();
  }

  HOTGLASS_INLINE Flow continueLoop(Cell index, bool goesOn) {
    if (!isTaken(goesOn)) return perform<primitives::Unloop>();
    *rp_ = index;
    return Branch();
  }

  HOTGLASS_INLINE Flow giveChecked(Cell cell) {
    return admits({.data = {0, 1}}) ? give(cell) : Flow::Leave;
  }

  HOTGLASS_INLINE Flow enterColon(WordId id) {
    if (!admits({.returns = {0, 1}})) return Flow::Leave;
    pushReturn(returnAddressOf(nextPosition()));
    runtime::TieringState& state = vm_.tiering.getStackEntry(id);
    if (state.getEntryPoint() != nullptr || vm_.jit().getTieringPolicy().countCall(state)) {
      save();
      return resume(vm_.tiering.runWord(id));
    }
    ip_ = code_ + vm_.words[id].start;
    return Flow::Next;
  }

  // Executes a word of any kind. Some kinds lead on to another word.
  HOTGLASS_INLINE Flow enter(const Word* word, bool isOperand = false) {
    for (;; isOperand = false) {
      if (isInterrupted()) return fail(kUserInterrupt);
      if (word->kind == Kind::Colon) return enterColon(vm_.words.idOf(*word));
      const Cell body = vm_.dataAddress(word->body);
      Signed next = word->operand();
      switch (word->kind) {
        case Kind::Primitive: current_ = &word->instruction; return Flow::Perform;
        case Kind::Created:
        case Kind::Variable: return giveChecked(body);
        case Kind::Constant: return giveChecked(word->operand());
        case Kind::Value: return giveChecked(loadFrom<Cell>(body));
        case Kind::Host: return callHost(*word);
        case Kind::Does:
          if (giveChecked(body) == Flow::Leave) return Flow::Leave;
          break;
        case Kind::Defer:
          next = loadFrom<Signed>(body);
          if (isOperand) recordTarget(next);
          break;
        case Kind::Alias: break;
        default: return fail(kInvalidAddress);
      }
      word = vm_.words.wordAt(next);
      if (word == nullptr) return fail(kInvalidAddress);
    }
  }

  HOTGLASS_INLINE Flow callHost(const Word& word) {
    save();
    const Signed failure = vm_.callHostWord(word);
    restore();
    return failUnlessZero(failure);
  }

  const Signed* const returnFloor_;
  const bool isAboveNativeCode_;
  Outcome outcome_ = Outcome::Returned;
};

}  // namespace

// NOLINTNEXTLINE(readability-function-size): the tables expand into one handler for each operation.
[[gnu::flatten]] Outcome Vm::dispatch(Position start, Level level, const Instruction* first) {
#define LABEL(name, text, effect, extra) &&name,
  static const void* const kLabels[] = {HOTGLASS_FORTH_CONTROL_OPS(LABEL)
                                            HOTGLASS_FORTH_INLINE_OPS(LABEL)};
#undef LABEL

  Interpreter m(*this, start, level);
  goto* kLabels[static_cast<int>(first != nullptr ? m.substitute(*first) : m.fetch())];

#define HANDLE(name, action)                                            \
  name: {                                                               \
    constexpr Effect kEffect = infoOf(Op::name).effect;                 \
    const Flow flow = m.admits(kEffect) ? action : Flow::Leave;         \
    if (flow == Flow::Next) goto* kLabels[static_cast<int>(m.fetch())]; \
    if (flow == Flow::Leave) goto leave;                                \
    goto* kLabels[static_cast<int>(m.current())];                       \
  }
#define CONTROL(name, text, effect, operand) HANDLE(name, m.name())
#define INLINE(name, text, effect, meaning) HANDLE(name, m.perform<primitives::name>())
  HOTGLASS_FORTH_CONTROL_OPS(CONTROL)
  HOTGLASS_FORTH_INLINE_OPS(INLINE)
#undef INLINE
#undef CONTROL
#undef HANDLE

leave:
  return m.leave();
}

Outcome Vm::interpret(Position start, Level level, const Instruction* first) {
  const std::size_t outerCatches = catches.size();
  for (;; first = nullptr) {
    Outcome outcome = Outcome::Returned;
    if (!runWithFaultRecovery([&] { outcome = dispatch(start, level, first); }))
      outcome = failAfterFault();
    if (outcome != Outcome::Threw || catches.size() <= outerCatches || mustEnd()) return outcome;
    start = unwind();
  }
}

Outcome Vm::failAfterFault() {
  const std::span<const runtime::TranslatedFrame> callers = getLastDeopt().frames;
  if (const auto trail = faultPositions(); !trail.empty()) {
    position = trail[0];
    nativeTrail.assign(trail.begin() + 1, trail.end());
  } else if (!callers.empty()) {
    position = kExit;  // It was in the code of a primitive, which has no cells.
  }
  restoreCallerFrames(*this, callers);
  areStackPointersExact = false;
  return fail(kInvalidAddress);
}

}  // namespace hotglass::forth
