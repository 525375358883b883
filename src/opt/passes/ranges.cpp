// Ranges: bounds each integer, using the branches and guards that dominate it, and removes the
// comparisons, guards, overflow checks and extensions that the bounds decide.
//
// One linear walk of the dominator tree, without iteration. A loop's parameter is bounded by the
// loop's counter, and by what its back edges carried when this pass last ran, so a second run knows
// more. Assumes folded code, and leaves the constants that it finds for value numbering to fold.
#include "ir/arithmetic.h"
#include "opt/analysis/knowledge.h"
#include "opt/analysis/loops.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

// A preorder in which a merge still comes after all its predecessors.
std::vector<BlockId> dominatorOrder(const Cfg& cfg, std::size_t blockCount) {
  IndexVector<BlockId, std::uint32_t> next(blockCount, 1);  // First a subtree's size.
  for (std::size_t i = cfg.order().size(); i-- > 1;) {
    next[cfg.dominator(cfg.order()[i])] += next[cfg.order()[i]];
  }
  std::vector<BlockId> order(cfg.order().size(), kEntry);
  next[kEntry] = 1;
  for (const BlockId block : cfg.order().subspan(1)) {
    std::uint32_t& free = next[cfg.dominator(block)];
    order[free] = block;
    free += std::exchange(next[block], free + 1);
  }
  return order;
}

// The values that a counter has at its loop's header.
Range rangeOfCounter(const Counter& counter, Range start, Range limit) {
  using enum Condition;
  const bool rises = counter.step > 0;
  const Range step{counter.step, counter.step};
  Condition staysIf = counter.staysIf;
  if (staysIf == NotEqual && std::abs(counter.step) == 1) {
    const std::optional<Range> first = counter.testsNext ? exactRangeOf(Add, start, step) : start;
    if (!first || (rises ? first->high > limit.low : first->low < limit.high)) return {};
    staysIf = rises ? Less : Greater;
  }
  std::optional<Range> carried = narrowed({}, staysIf, limit);
  if (carried->isEmpty()) return start;
  const Range onward = rises ? Range{start.low, INT64_MAX} : Range{INT64_MIN, start.high};
  if ((*carried & onward).isEmpty()) return counter.testsNext ? Range{} : start;
  carried = *carried & onward;
  if (!counter.testsNext) carried = exactRangeOf(Add, *carried, step);
  if (!carried || !exactRangeOf(Add, start | *carried, step)) return {};
  return start | *carried;
}

template <class RangeOfInput>
Range rangeFromInputs(const Function& function, Value value, RangeOfInput rangeOfInput) {
  const Inst& inst = function[value];
  if (inst.op == Load || inst.op == Compare || inst.op == FCompare) return rangeOf(inst, {}, {});
  if (inst.op == VByteSigns && function[function.input(value, 0)].type != Type::Vec512) {
    return rangeOf(Width::U32);
  }
  if (inst.op == VExtract) return rangeOf(inst.width());
  if (!infoOf(inst.op).signature.starts_with('i') && inst.op != Select) return {};
  const int first = inst.op == Select ? 1 : 0;
  const Value a = function.input(value, first);
  const Value b = function.input(value, inst.inputCount > 1 ? first + 1 : 0);
  const Range range = rangeOf(inst, rangeOfInput(a), rangeOfInput(b));
  const bool isSquare = inst.op == MulChecked && a == b;
  return isSquare ? range & Range{0, INT64_MAX} : range;
}

class Ranges {
 public:
  explicit Ranges(Editor& editor)
      : editor_(editor), function_(editor.function()), cfg_(editor.cfg()), known_(function_) {
    editor.paramRanges.resize(function_.valueCount());
    if (editor.hasLoops()) homes_ = editor.findHomes();
  }

  void run() {
    for (const BlockId block : cfg_.order().subspan(1)) {
      for (const Value param : function_[block].params) known_.define(param, Range::empty());
    }
    std::vector<std::pair<BlockId, std::size_t>> path;  // With the mark of each block's start.
    for (const BlockId block : dominatorOrder(cfg_, function_.blockCount())) {
      for (; !path.empty() && !cfg_.dominates(path.back().first, block); path.pop_back()) {
        known_.backtrack(path.back().second);
      }
      path.emplace_back(block, known_.mark());
      if (block != kEntry) enter(block);
      for (const Value value : function_[block].insts) visit(block, value);
    }
  }

 private:
  void enter(BlockId block) {
    if (cfg_.isHeader(block)) enterLoop({editor_, homes_, cfg_.loops()[cfg_.loopOf(block)]});
    for (const Value param : function_[block].params) {
      editor_.paramRanges[param].whole = known_.rangeOf(param);
      markLocal(param);
    }
    const BlockId from = cfg_.predecessors(block)[0];
    const std::vector<BlockId>& successors = function_[from].successors;
    if (successors.size() == 1) return;
    const Value terminator = function_[from].terminator();
    const Value tested = function_.input(terminator, 0);
    if (function_[terminator].op == Branch) known_.assume(tested, block == successors[0]);
  }

  // So far the parameters have the ranges that they enter with.
  void enterLoop(const LoopView& loop) {
    const std::optional<Counter> counter = loop.findCounter();
    const std::vector<Value>& params = function_[loop.header].params;
    for (std::size_t i = 0; i < params.size(); ++i) {
      const Range start = known_.rangeOf(params[i]);
      const Range carried = std::exchange(editor_.paramRanges[params[i]].carried, Range::empty());
      Range range = start | carried;
      if (loop.isSimple()) range = range & rangeByDirection(loop, i, start, carried);
      if (counter && counter->index == i) {
        const Range limit = known_.rangeOf(editor_.resolve(counter->limit));
        range = range & rangeOfCounter(*counter, start, limit);
      }
      known_.define(params[i], range);
    }
  }

  // A parameter that moves one way and never wraps stays on that side of its start.
  Range rangeByDirection(const LoopView& loop, std::size_t index, Range start, Range carried) {
    const Value stepValue = loop.stepOf(index);
    if (stepValue == kInvalid<Value>) return {};
    const Range step = known_.rangeOf(editor_.resolve(stepValue));
    const bool isChecked = function_[loop.nextOf(index)].op == AddChecked;
    if (!isChecked && (carried.isEmpty() || !exactRangeOf(Sub, carried, step))) return {};
    return {step.low >= 0 ? start.low : INT64_MIN, step.high <= 0 ? start.high : INT64_MAX};
  }

  Range inputRange(Value value, int index) const {
    return known_.rangeOf(function_.input(value, index));
  }

  void visit(BlockId block, Value value) {
    const Opcode op = function_[value].op;
    if (op != FrameState) inheritLocality(value);
    editor_.resolveInputs(value);
    if (op == FrameState) return;
    if (op == Jump) return visitJump(block);
    substituteConstants(value);
    if (op == Guard || op == Branch || op == Select) decideTest(value);
    if (op == Guard) known_.assume(function_.input(value, 0), true);
    if (function_[value].type != Type::Int) return;

    Range range = rangeFromInputs(function_, value, [&](Value v) { return known_.rangeOf(v); });
    if (op == Compare) {
      const std::optional<bool> holds = known_.decide(
          function_.input(value, 0), function_[value].condition(), function_.input(value, 1));
      if (holds) range = *holds ? Range{1, 1} : Range{0, 0};
    }
    known_.define(value, range);
    if (has(op, Partial) && op != DivWideU) noteDividend(value);
    simplify(value);
  }

  // A constant divisor becomes a multiplication, which is shorter for a smaller dividend.
  void noteDividend(Value division) {
    if (!function_.isConstant(function_.input(division, 1))) return;
    editor_.dividendRanges.resize(function_.valueCount());
    editor_.dividendRanges[division] = inputRange(division, 0);
    markLocal(division);
  }

  // A value that lost a mask, a choice or an input is right only under the conditions that hold
  // here, and so may any parameter be. An access to an address made of it may no longer move up.
  void markLocal(Value value) {
    isLocal_.resize(function_.valueCount());
    isLocal_[value] = true;
  }

  // The input at `index` is a local value.
  void taint(Value user, std::size_t index) {
    Inst& inst = function_[user];
    if (inst.type == Type::Int) markLocal(user);
    const bool isAddress = index == 0 && (inst.op == Load || inst.op == Store);
    if (isAddress && inst.flags == MemoryFlags::Always) inst.flags = MemoryFlags::Here;
  }

  void inheritLocality(Value user) {
    const std::span<const Value> inputs = function_.inputs(user);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (indexOf(inputs[i]) < isLocal_.size() && isLocal_[inputs[i]]) return taint(user, i);
    }
  }

  void substitute(Value user, std::size_t index, std::int64_t constant) {
    const Value value = editor_.builder().constant(constant);
    if (std::exchange(function_.inputs(user)[index], value) != value) editor_.note(ValuesChanged);
  }

  void substituteConstants(Value user) {
    for (std::size_t i = 0; i < function_[user].inputCount; ++i) {
      const Value input = function_.input(user, i);
      const Range range = known_.rangeOf(input);
      if (range.isSingle() && !function_.isConstant(input) && function_[user].op != Result) {
        substitute(user, i, range.low);
        taint(user, i);
      }
    }
  }

  void decideTest(Value value) {
    const Value tested = function_.input(value, 0);
    if (function_.isConstant(tested)) return;
    std::optional<bool> holds = known_.decide(tested);
    if (!holds && function_[tested].op == Compare) {
      holds = known_.decide(function_.input(tested, 0), function_[tested].condition(),
                            function_.input(tested, 1));
    }
    if (!holds) return;
    substitute(value, 0, *holds ? 1 : 0);
    if (function_[value].op == Select) markLocal(value);
  }

  void visitJump(BlockId block) {
    const BlockId target = function_[block].successors[0];
    const std::vector<Value>& params = function_[target].params;
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (function_[params[i]].type != Type::Int) {
        known_.define(params[i], {});
        continue;
      }
      const Value argument = editor_.arguments(block)[i];
      const Range range = known_.rangeOf(argument);
      if (range.isSingle() && argument != params[i] && !function_.isConstant(argument)) {
        substitute(function_[block].terminator(), i, range.low);
        if (cfg_.isHeader(target)) editor_.note(ConstantsPassed);
      }
      if (cfg_.isBackEdge(block, target)) {
        Range& carried = editor_.paramRanges[params[i]].carried;
        carried = carried | range;
      } else {
        known_.define(params[i], known_.rangeOf(params[i]) | range);
      }
    }
  }

  void become(Value value, Opcode op) {
    function_[value].op = op;
    function_[value].inputCount = 2;
    function_[value].immediate = 0;
    editor_.note(ValuesChanged);
  }

  void simplify(Value value) {
    const Inst inst = function_[value];
    switch (inst.op) {
      case AddChecked: return removeCheck(value, Add);
      case SubChecked: return removeCheck(value, Sub);
      case MulChecked: return removeCheck(value, Mul);
      case Div:
      case DivFloor: return makeUnsigned(value, DivU);
      case Rem:
      case RemFloor: return makeUnsigned(value, RemU);
      case Extend: return passOnIfWithin(value, rangeOf(inst.width()));
      case And:
        if (const Range mask = inputRange(value, 1); mask.isSingle() && mask.isNonNegative()) {
          const int ones = std::countr_one(static_cast<std::uint64_t>(mask.low));
          passOnIfWithin(value, {0, wrappingSub(std::uint64_t{1} << ones, 1)});
        }
        return;
      case RemU:
        if (const Range divisor = inputRange(value, 1); divisor.low > 0) {
          passOnIfWithin(value, {0, divisor.low - 1});
        }
        return;
      default: return;
    }
  }

  void removeCheck(Value value, Opcode op) {
    if (exactRangeOf(op, inputRange(value, 0), inputRange(value, 1))) become(value, op);
  }

  void makeUnsigned(Value value, Opcode op) {
    if (inputRange(value, 0).isNonNegative() && inputRange(value, 1).isNonNegative()) {
      become(value, op);
    }
  }

  void passOnIfWithin(Value value, Range range) {
    if (!range.contains(inputRange(value, 0))) return;
    editor_.replace(value, function_.input(value, 0));
    markLocal(value);
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  Knowledge known_;
  IndexVector<Value, BlockId> homes_;
  IndexVector<Value, std::uint8_t> isLocal_;
};

}  // namespace

void propagateRanges(Editor& editor) { Ranges(editor).run(); }

Range estimateRange(const Editor& editor, Value value, int depth) {
  const Function& function = editor.function();
  if (const auto constant = function.constantOf(value)) return {*constant, *constant};
  if (function[value].op == Param) {
    return indexOf(value) < editor.paramRanges.size() ? editor.paramRanges[value].whole : Range{};
  }
  if (depth == 0) return {};
  return rangeFromInputs(function, value,
                         [&](Value input) { return estimateRange(editor, input, depth - 1); });
}

}  // namespace hotglass::opt
