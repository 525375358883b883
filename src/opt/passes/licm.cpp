// Hoisting: moves each invariant instruction to the preheader of the outermost loop that it can
// leave, and regroups sums so that their invariant terms can go too.
//
// Only pure, total instructions move, and loads that are always valid and whose class the loop does
// not write. Comparisons stay, to be fused with their users. Assumes preheaders. One sweep, with a
// binary search of the enclosing loops for each instruction.
#include "ir/float_environment.h"
#include "ir/fold/fold.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

class Hoisting {
 public:
  explicit Hoisting(Editor& editor)
      : editor_(editor),
        function_(editor.function()),
        cfg_(editor.cfg()),
        homes_(editor.findHomes()),
        writes_(cfg_.loops().size()) {}

  void run() {
    findWrites();
    for (const BlockId block : cfg_.order()) {
      while (!around_.empty() && !cfg_.contains(loop(around_.back()), block)) around_.pop_back();
      if (cfg_.isHeader(block)) around_.push_back(cfg_.loopOf(block));
      if (around_.empty() || cfg_.isCold(block)) continue;
      block_ = block;
      editor_.rewrite(block, [&](Value value) {
        if (hoist(value)) return kInvalid<Value>;
        return function_[value].op == Add ? regroup(value) : value;
      });
    }
  }

 private:
  const Loop& loop(LoopId id) const { return cfg_.loops()[id]; }
  std::uint32_t rankOf(Value value) const {
    return has(function_[value].op, Floating) ? 0 : cfg_.rank(homes_[value]);
  }
  bool isInvariant(Value value) const { return rankOf(value) < loop(around_.back()).begin; }

  void findWrites() {
    for (const BlockId block : cfg_.order()) {
      if (cfg_.loopOf(block) == kInvalid<LoopId>) continue;
      AliasSet& writes = writes_[cfg_.loopOf(block)];
      for (const Value value : function_[block].insts) {
        if (function_[value].op == Store) writes |= setOf(function_[value].alias);
        if (function_[value].op == Call) writes |= function_.calleeOf(value).writes;
      }
    }
    for (std::uint32_t i = 0; i < writes_.size(); ++i) {
      writes_[LoopId{i}] = (writes_[LoopId{i}] | setOf(Alias::Volatile)) & ~setOf(Alias::Immutable);
      const LoopId parent = loop(LoopId{i}).parent;
      if (parent != kInvalid<LoopId>) writes_[parent] |= writes_[LoopId{i}];
    }
  }

  static bool isMovable(const Inst& inst) {
    if (inst.op == Load) return inst.flags == MemoryFlags::Always;
    return has(inst.op, Pure) && !has(inst.op, Partial) && inst.op != FrameState &&
           inst.op != Compare && inst.op != FCompare;
  }

  // kInvalid if the loop has no preheader, or one that runs more often than the current block.
  BlockId destinationFor(LoopId id) const {
    const std::span<const BlockId> sources = cfg_.predecessors(loop(id).header);
    const bool isBetter =
        cfg_.contains(loop(id), sources[1]) && cfg_.frequency(sources[0]) <= cfg_.frequency(block_);
    return isBetter ? sources[0] : kInvalid<BlockId>;
  }

  bool hoist(Value value) {
    const Inst& inst = function_[value];
    if (!isMovable(inst) || mayTrapOnFloats(function_, inst.op)) return false;
    std::uint32_t latest = 0;
    for (const Value input : function_.inputs(value)) latest = std::max(latest, rankOf(input));
    if (latest >= loop(around_.back()).begin) return false;

    const AliasSet reads = inst.op == Load ? setOf(inst.alias) : 0;
    const auto outermost = std::ranges::partition_point(
        around_, [&](LoopId id) { return loop(id).begin <= latest || (writes_[id] & reads) != 0; });
    if (outermost == around_.end()) return false;
    BlockId destination = destinationFor(*outermost);
    if (destination == kInvalid<BlockId>) destination = destinationFor(around_.back());
    if (destination == kInvalid<BlockId>) return false;

    std::vector<Value>& insts = function_[destination].insts;
    insts.insert(insts.end() - 1, value);
    homes_[value] = destination;
    return true;
  }

  struct Terms {
    Value varying;
    Value invariant;
  };

  // A small constant costs nothing where it is.
  std::optional<Terms> termsOf(Value sum) const {
    if (function_[sum].op != Add) return std::nullopt;
    Terms terms{function_.input(sum, 0), function_.input(sum, 1)};
    if (isInvariant(terms.varying)) std::swap(terms.varying, terms.invariant);
    const bool isSmall = isOffset(function_.constantOf(terms.invariant).value_or(INT64_MAX));
    if (isInvariant(terms.varying) || !isInvariant(terms.invariant) || isSmall) return std::nullopt;
    return terms;
  }

  Value build(Opcode op, Value a, Value b) {
    const Value value = function_.add(
        {.op = op, .type = Type::Int, .origin = editor_.builder().origin()}, Values{a, b});
    homes_.resize(function_.valueCount(), block_);
    if (!hoist(value)) function_[block_].insts.push_back(value);
    return value;
  }

  // ((i + a) << k) + b  =>  (i << k) + ((a << k) + b), with or without the shift.
  Value regroup(Value sum) {
    const std::optional<Terms> outer = termsOf(sum);
    if (!outer) return sum;
    const Value scaled = outer->varying;
    const bool isScaled = function_[scaled].op == Shl && isInvariant(function_.input(scaled, 1));
    std::optional<Terms> inner = termsOf(isScaled ? function_.input(scaled, 0) : scaled);
    if (!inner) return sum;
    if (isScaled) {
      inner->varying = build(Shl, inner->varying, function_.input(scaled, 1));
      inner->invariant = build(Shl, inner->invariant, function_.input(scaled, 1));
    }
    return build(Add, inner->varying, build(Add, inner->invariant, outer->invariant));
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  IndexVector<Value, BlockId> homes_;
  IndexVector<LoopId, AliasSet> writes_;
  std::vector<LoopId> around_;  // The loops around the current block, outermost first.
  BlockId block_ = kEntry;
};

}  // namespace

void hoistInvariants(Editor& editor) { Hoisting(editor).run(); }

}  // namespace hotglass::opt
