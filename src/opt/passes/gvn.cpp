// Value numbering: folds each instruction again, and reuses an equal one that dominates it.
//
// That includes guards and checked arithmetic, whatever their states. A branch on a constant
// becomes a jump, and a guard that must fail becomes an exit. Assumes nothing, and moves nothing.
// One sweep with one hash table, after Briggs, Cooper and Simpson, "Value Numbering".
#include "ir/fold/fold.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr std::uint64_t kFibonacciMultiplier = 0x9E3779B97F4A7C15;

class Numbering {
 public:
  explicit Numbering(Editor& editor) : editor_(editor), function_(editor.function()) {}

  void run() {
    const std::span<const BlockId> blocks = editor_.blocks();
    std::size_t count = 0;
    for (const BlockId block : blocks) count += function_[block].insts.size();
    entries_.resize(std::bit_ceil(2 * count));

    IndexVector<BlockId, std::uint8_t> isReached(blocks.size() > 1 ? function_.blockCount() : 0);
    for (const BlockId block : blocks) {
      if (block != kEntry && !isReached[block]) continue;
      block_ = block;
      hasExited_ = false;
      editor_.rewrite(block,
                      [&](Value value) { return hasExited_ ? kInvalid<Value> : visit(value); });
      for (const BlockId successor : function_[block].successors) isReached[successor] = true;
    }
    editor_.usesAreResolved();
  }

 private:
  struct Entry {
    Value value = kInvalid<Value>;
    BlockId block{};
  };

  Value visit(Value value) {
    const Inst inst = function_[value];
    if (inst.op == FrameState) return value;
    if (has(inst.op, Terminator)) return visitTerminator(value);
    if (inst.op == Guard && function_.constantOf(function_.input(value, 0)) == 0) {
      return exitAt(value);
    }
    const std::size_t built = function_[block_].insts.size();
    const std::optional<Value> folded = fold(editor_.builder(), inst, function_.inputs(value));
    if (!folded) return number(value);
    numberFrom(built);
    return *folded == kInvalid<Value> ? *folded : editor_.resolve(*folded);
  }

  // What the folder built may repeat earlier instructions too.
  void numberFrom(std::size_t first) {
    std::vector<Value>& insts = function_[block_].insts;
    std::size_t kept = first;
    for (const Value value : std::span(insts).subspan(first)) {
      editor_.resolveInputs(value);
      const Value earlier = number(value);
      if (earlier == value) {
        insts[kept++] = value;
      } else {
        editor_.replace(value, earlier);
      }
    }
    insts.resize(kept);
  }

  Value visitTerminator(Value value) {
    Inst& inst = function_[value];
    if (inst.op != Branch && inst.op != Switch) return value;
    Value& tested = function_.inputs(value)[0];
    if (const auto input = function_.constantOf(tested)) {
      editor_.makeJump(block_, value, successorFor(function_, block_, inst.op, *input));
    } else if (inst.op == Branch) {
      const Truth truth = truthOf(function_, tested);
      tested = truth.value;
      if (truth.isInverted) {
        std::swap(function_[block_].successors[0], function_[block_].successors[1]);
        if (inst.getProbability() != BranchProbability::Unknown) inst.detail = 100 - inst.detail;
      }
    }
    return value;
  }

  Value exitAt(Value guard) {
    const Value state = function_.getFrameState(guard);
    function_[guard].op = Deopt;
    function_.setInputs(guard, {&state, 1});
    function_[block_].successors.clear();
    editor_.note(EdgesChanged);
    hasExited_ = true;
    return guard;
  }

  // The inputs that the result depends on.
  std::span<const Value> operands(Value value) const {
    const std::span<const Value> inputs = function_.inputs(value);
    return has(function_[value].op, MayDeopt) ? inputs.first(inputs.size() - 1) : inputs;
  }

  bool areEqual(Value a, Value b) const {
    const Inst& first = function_[a];
    const Inst& second = function_[b];
    if (first.op != second.op || first.type != second.type || first.detail != second.detail || first.lane != second.lane ||
        (first.immediate != second.immediate && !has(first.op, MayDeopt))) {
      return false;
    }
    const std::span<const Value> x = operands(a);
    const std::span<const Value> y = operands(b);
    return std::ranges::equal(x, y) || (has(first.op, Commutative) && x[0] == y[1] && x[1] == y[0]);
  }

  Value number(Value value) {
    const Inst& inst = function_[value];
    const bool isImmutable = inst.op == Load && inst.alias == Alias::Immutable;
    if (!has(inst.op, Pure) && !isImmutable && (!has(inst.op, MayDeopt) || inst.op == Poll)) {
      return value;
    }

    // The order of the inputs does not count, so commuted instructions meet.
    const bool hashesImmediate = isImmutable || inst.op == SymbolAddress;
    std::uint64_t hash = static_cast<int>(inst.op) + (hashesImmediate ? inst.immediate << 8 : 0);
    for (const Value input : operands(value)) {
      const std::uint64_t mixed = (indexOf(input) + 1) * kFibonacciMultiplier;
      hash += mixed ^ mixed >> 29;
    }
    for (std::size_t i = hash * kFibonacciMultiplier >> 32;; ++i) {
      Entry& entry = entries_[i & (entries_.size() - 1)];
      if (entry.value == kInvalid<Value>) {
        if (++used_ > entries_.size() * 3 / 4) return value;  // Folding made many more.
      } else if (!areEqual(entry.value, value)) {
        continue;
      } else if (entry.block == block_ || editor_.cfg().dominates(entry.block, block_)) {
        return entry.value;
      }
      entry = {value, block_};
      return value;
    }
  }

  Editor& editor_;
  Function& function_;
  std::vector<Entry> entries_;  // Open addressing.
  std::size_t used_ = 0;
  BlockId block_ = kEntry;
  bool hasExited_ = false;
};

}  // namespace

void numberValues(Editor& editor) { Numbering(editor).run(); }

}  // namespace hotglass::opt
