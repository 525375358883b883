#include "lang/brainfuck/jit/lowering.h"

#include <algorithm>
#include <array>

#include "lang/brainfuck/jit/abstract_state.h"
#include "lang/brainfuck/jit/bounds_checks.h"
#include "lang/brainfuck/jit/idioms/decrement_chain.h"
#include "lang/brainfuck/jit/idioms/scan_transfer.h"
#include "lang/brainfuck/jit/lower_summary.h"
#include "lang/brainfuck/jit/strategy.h"
#include "lang/brainfuck/loop_summary/summary_search.h"

namespace hotglass::brainfuck {
namespace {

using ir::Value;
using Kind = Op::Kind;

// Beyond either limit, inner loops are not inlined.
constexpr int kMaxDepth = 300;
constexpr std::uint32_t kMaxValues = 60'000;

// Scans gain most from the surrounding state, so they have a higher limit.
constexpr std::uint32_t kMaxValuesWithScans = 400'000;

constexpr std::size_t kMaxDuplicatedOps = 6;

void append(AbstractStates& states, AbstractStates more) {
  states.insert(states.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

// Returns at most one state.
AbstractStates mergeStates(AbstractStates states, std::span<const Op> next = {}) {
  if (states.size() > 1) states = {AbstractState::merge(std::move(states), next)};
  return states;
}

// Jump threading: merges only states that agree on the outcome of the test that ends `next`. This
// turns the flag cells that implement "else" into direct jumps.
AbstractStates mergeByTestOutcome(AbstractStates states, std::span<const Op> next,
                                  IdiomControl& idioms) {
  if (states.size() <= 1 || !idioms.isEnabled(Idiom::JumpThreading))
    return mergeStates(std::move(states), next);
  enum Outcome : std::uint8_t { Unknown, Zero, Nonzero, OutcomeCount };
  std::array<AbstractStates, OutcomeCount> groups;
  for (AbstractState& state : states) {
    const std::optional<std::uint32_t> value = state.getKnownValue(next.back().offset);
    groups[!value ? Unknown : *value == 0 ? Zero : Nonzero].push_back(std::move(state));
  }
  states.clear();
  for (AbstractStates& group : groups) append(states, mergeStates(std::move(group), next));
  if (states.size() > 1) idioms.recordHit(Idiom::JumpThreading);
  return states;
}

class Lowering {
 public:
  Lowering(ir::Builder& b, const Target& target, LoweringHost& host)
      : b_(b), target_(target), idioms_(target.idioms), host_(host), checks_(host) {}

  // Lowers `loop` from the top of its body, and returns the states after it.
  AbstractStates lowerIterations(Loop& loop, AbstractState state) {
    if (!loop.canRepeat()) return lowerBody(loop, std::move(state));
    if (loop.motion != Motion::ConstantStride) return lowerPlainLoop(loop, std::move(state), 1);
    NonzeroRanges ranges = state.getRangesAfterStores();
    const Address start = state.getAddress();
    const std::optional<NonzeroRange> range =
        loop.isScan() ? ranges.takeRangeFor(loop) : std::nullopt;
    const bool skipsRange =
        range && state.getKnownValue(loop.stride) != 0 && idioms_.tryApply(Idiom::NonzeroRange);
    if (skipsRange) skipRange(*range, state);

    const StridedLoopPlan plan =
        planStridedLoop(loop, skipsRange ? range->producer : nullptr, target_);
    AbstractStates finished = mergeStates(lowerStridedLoop(loop, plan, std::move(state)));
    for (AbstractState& each : finished) {
      checks_.emitExitCheck(each, loop);
      each.getRanges() = ranges;
      each.getRanges().recordLoop(loop, start, each.getAddress());
    }
    return finished;
  }

 private:
  // Basic blocks

  AbstractStates lowerBody(const Loop& loop, AbstractState entry) {
    AbstractStates states{std::move(entry)};
    for (auto op = loop.body.begin(); op != loop.body.end() && !states.empty(); ++op) {
      const auto control =
          std::find_if(op, loop.body.end(), [](const Op& each) { return each.isControl(); });
      const std::span<const Op> straight(op, control);
      if (straight.size() > kMaxDuplicatedOps || (control->kind == Kind::Leave && op != control)) {
        states = mergeStates(std::move(states), {op, control + 1});
      } else if (control->kind != Kind::Leave) {
        states = mergeByTestOutcome(std::move(states), {op, control + 1}, idioms_);
      }
      for (AbstractState& state : states) {
        for (const Op& each : straight) lowerOp(each, state);
        state.move(control->offset);
      }
      op = control;
      b_.setPosition(getPosition(*op));
      if (op->kind == Kind::Enter) states = lowerEnter(*op, std::move(states));
    }
    return states;
  }

  void lowerOp(const Op& op, AbstractState& state) {
    if (op.isArithmetic()) return state.run(op);
    state.getBuilder().setPosition(getPosition(op));
    if (op.kind == Kind::Write) return host_.write(b_, state.get(op.offset));
    state.set(op.offset, lowerRead(op, state));
  }

  Value lowerRead(const Op& op, AbstractState& state) {
    const Value byte = host_.read(b_);
    const EndOfInput convention = target_.dialect.endOfInput;
    if (convention == EndOfInput::MinusOne) return byte;
    const Value atEnd = convention == EndOfInput::Zero ? state.constant(0) : state.get(op.offset);
    return b_.select(b_.compare(ir::Condition::Less, byte, 0), atEnd, byte);
  }

  // Loops

  AbstractStates lowerEnter(const Op& op, AbstractStates states) {
    const std::optional<DecrementChainIdiom> chain = DecrementChainIdiom::match(op);
    if (!chain || !idioms_.tryApply(Idiom::DecrementChain)) return lowerTest(op, std::move(states));
    AbstractState state = AbstractState::merge(std::move(states));
    chain->lower(state);
    return lowerTest(*chain->innerEnter, {std::move(state)});
  }

  AbstractStates lowerTest(const Op& op, AbstractStates states) {
    Loop& loop = *op.loop;
    AbstractStates entering;
    AbstractStates after;
    for (AbstractState& state : states)
      std::move(state).testCell(getEntryProbability(loop), entering, after);
    if (loop.motion == Motion::ConstantStride && loop.canRepeat()) {
      for (AbstractState& state : after)
        state.getRanges().recordSkippedLoop(loop, state.getAddress());
    }
    if (entering.empty()) return after;

    AbstractState state = AbstractState::merge(std::move(entering));
    const std::uint32_t valueCount = b_.function().valueCount();
    const bool isWithinLimits = depth_ < kMaxDepth && valueCount < kMaxValues;
    if (loop.isScan() ? valueCount < kMaxValuesWithScans
                      : isWithinLimits && host_.shouldInline(loop)) {
      ++depth_;
      append(after, lowerIterations(loop, std::move(state)));
      --depth_;
    } else {
      append(after, emitOutOfLineLoop(op, std::move(state)));
    }
    return after;
  }

  AbstractStates emitOutOfLineLoop(const Op& enter, AbstractState state) {
    state.flushCells();
    const Value before = state.emitPointer();
    const Value pointer = host_.emitOutOfLineLoop(state.getBuilder(), enter, before);
    if (pointer == kInvalid<Value>) return {};
    AbstractState after(b_, target_.dialect, pointer);
    after.assumeValue(0, 0);
    return {after};
  }

  // At the top of a scan's body: if the pointer is in `range` or at its end, moves it to the start.
  void skipRange(const NonzeroRange& range, AbstractState& state) {
    const auto isAfter = range.producer->stride > 0 ? ir::Condition::Above : ir::Condition::Below;
    state.flushCells();
    const Value here = state.emitPointer();
    const Value first = state.emitAddress(range.first);
    Value destination =
        state.getBuilder().select(state.getBuilder().compare(isAfter, here, first), first, here);
    if (range.pastEnd.max > 0) {
      destination =
          b_.select(b_.compare(isAfter, here, state.emitAddress(range.end)), here, destination);
    }
    state.setPointer(destination);
  }

  AbstractStates lowerStridedLoop(Loop& loop, const StridedLoopPlan& plan, AbstractState state) {
    AbstractStates running{std::move(state)};
    AbstractStates finished;
    for (int iteration = 0; !running.empty(); ++iteration) {
      // Peel the first iteration if a known constant decides its test.
      const bool isDecided =
          iteration == 0 && isSmall(loop) && running.front().getKnownValue(loop.stride);
      if (!isDecided && (!plan.vectorScan || iteration >= plan.copies)) break;
      running = lowerIteration(loop, std::move(running.front()), finished);
    }
    for (AbstractState& rest : running) {
      append(finished, plan.vectorScan
                           ? AbstractStates{plan.vectorScan->lower(std::move(rest), checks_)}
                           : lowerPlainLoop(loop, std::move(rest), plan.copies));
    }
    return finished;
  }

  AbstractStates lowerPlainLoop(Loop& loop, AbstractState state, int copies) {
    if (isWorthSearching(loop, target_)) findSummaries(loop, target_.dialect, idioms_);

    const Header header{b_.createBlock(), findCarriedCells(loop, target_),
                        findCarriedScanRange(loop, target_)};
    if (!header.carried.empty()) idioms_.recordHit(Idiom::CarriedCells);
    jumpToHeader(state, loop, header);
    startHeader(state, loop, header);

    AbstractStates running{std::move(state)};
    AbstractStates finished;
    for (int copy = 0; copy < copies && !running.empty(); ++copy) {
      running = lowerIteration(loop, std::move(running.front()), finished);
    }
    for (AbstractState& again : running) jumpToHeader(again, loop, header);
    return finished;
  }

  // A loop header, and its block parameters other than the pointer.
  struct Header {
    ir::BlockId block;
    std::vector<std::int32_t> carried;
    std::optional<CarriedScanRange> scanRange;
  };

  static void jumpToHeader(AbstractState& state, const Loop& loop, const Header& header) {
    std::vector<Value> arguments;
    if (loop.motion != Motion::None) arguments.push_back(state.emitPointer());
    for (const std::int32_t offset : header.carried) arguments.push_back(state.get(offset));
    state.storeAll(header.carried);
    if (header.scanRange)
      arguments.push_back(emitKnownScanEnd(state, *header.scanRange->outwardScan));
    state.getBuilder().jump(header.block, arguments);
  }

  // Returns the farthest address that the scan of `enter` is known to reach, if it is entered.
  static Value emitKnownScanEnd(AbstractState& state, const Op& enter) {
    NonzeroRanges ranges = state.getRanges();
    ranges.move(enter.offset);
    const std::optional<NonzeroRange> range = ranges.takeRangeFor(*enter.loop);
    return range && range->pastEnd.max <= 0 ? state.emitAddress(range->first)
                                            : state.emitPointer(enter.offset);
  }

  // Reduces `state` to what holds at the start of every iteration.
  void startHeader(AbstractState& state, const Loop& loop, const Header& header) {
    const std::optional<std::vector<std::int32_t>> changed = findChangedCells(loop);
    state.keepConstantsIf(
        [&](std::int32_t offset) { return changed && std::ranges::count(*changed, offset) == 0; });
    if (changed) {
      for (const std::int32_t offset : *changed) state.getRanges().recordWrite(offset);
    } else {
      state.getRanges().clear();
    }
    state.continueIn(header.block);
    if (loop.motion != Motion::None) state.setPointer(b_.appendBlockParam(header.block));
    for (const std::int32_t offset : header.carried)
      state.set(offset, b_.appendBlockParam(header.block));
    if (header.scanRange) {
      const auto [outwardScan, back] = *header.scanRange;
      state.move(outwardScan->offset);
      state.getRanges().assume(*back, {b_.appendBlockParam(header.block), 0}, state.getAddress());
      state.move(-outwardScan->offset);
    }
  }

  // These return the state, if any, that takes the back edge.

  AbstractStates lowerIteration(const Loop& loop, AbstractState state, AbstractStates& finished) {
    std::optional<ScanTransferIdiom> transfer = ScanTransferIdiom::match(loop);
    if (transfer && idioms_.tryApply(Idiom::ScanTransfer)) {
      return lowerScanTransfer(loop, *transfer, std::move(state), finished);
    }
    AbstractStates ends = lowerBody(loop, std::move(state));
    for (const LoopSummary& summary : loop.summaries) {
      if (ends.empty() || !summary.isWorthTrying()) continue;
      AbstractState end = AbstractState::merge(std::exchange(ends, {}));
      lowerSummary(std::move(end), loop, summary, checks_, summary.finishes ? finished : ends,
                   ends);
    }
    return lowerRepeat(loop, std::move(ends), finished);
  }

  AbstractStates lowerScanTransfer(const Loop& loop, ScanTransferIdiom& transfer,
                                   AbstractState state, AbstractStates& finished) {
    const auto lowerScan = [&](const Op& enter, AbstractState from) {
      b_.setPosition(getPosition(enter));
      return AbstractState::merge(lowerTest(enter, {std::move(from)}));
    };
    AbstractStates running =
        lowerRepeat(loop, {transfer.lowerIteration(std::move(state), lowerScan)}, finished);
    for (AbstractState& again : running)
      again = transfer.lowerRemainingIterations(std::move(again));
    return running;
  }

  AbstractStates lowerRepeat(const Loop& loop, AbstractStates ends, AbstractStates& finished) {
    static constexpr Op kTest{Kind::Repeat};  // The pointer has already moved.
    b_.setPosition(getPosition(loop.body.back()));
    AbstractStates running;
    for (AbstractState& end : mergeByTestOutcome(std::move(ends), {&kTest, 1}, idioms_)) {
      if (loop.motion == Motion::ConstantStride) end.storeAll(findCarriedCells(loop, target_));
      std::move(end).testCell(getRepeatProbability(loop), running, finished);
    }
    running = mergeStates(std::move(running));
    for (AbstractState& again : running) checks_.emitBackEdgeCheck(again, loop);
    return running;
  }

  ir::Builder& b_;
  const Target& target_;
  IdiomControl& idioms_;
  LoweringHost& host_;
  const BoundsChecks checks_;
  int depth_ = 0;
};

}  // namespace

void lowerLoop(ir::Builder& b, Loop& loop, Value pointer, const Target& target,
               LoweringHost& host) {
  b.function().results = {ir::Type::Int};
  b.setPosition(getPosition(loop.body.front()));
  Lowering lowering(b, target, host);
  for (AbstractState& state :
       mergeStates(lowering.lowerIterations(loop, AbstractState(b, target.dialect, pointer)))) {
    state.storeAll();
    const Value result = state.emitPointer();
    state.getBuilder().ret({result});
  }
}

}  // namespace hotglass::brainfuck
