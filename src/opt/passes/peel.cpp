// Peeling: runs the first round of a small innermost loop ahead of it, or every round of a loop
// that has only a few.
//
// Guards, divisions and loads that may not move up cannot be hoisted. But once the first round has
// done them, the loop's own are redundant. Assumes that invariants have been hoisted and dead code
// removed. The loops are small, so the function grows linearly.
#include "ir/arithmetic.h"
#include "opt/analysis/loops.h"
#include "opt/analysis/memory.h"
#include "opt/duplicator.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr std::size_t kMaxSize = 120;
constexpr int kMaxRounds = 8;
constexpr std::size_t kMaxUnrolledSize = 160;

// A few values from this range can be added without a check.
constexpr Range kFarFromOverflow{INT64_MIN / 4, INT64_MAX / 4};

// How often the header runs, if that is a small constant; otherwise 0.
int countRounds(const Function& function, const LoopView& loop) {
  const std::optional<Counter> counter = loop.findCounter();
  if (!counter || !function.isConstant(counter->start) || !function.isConstant(counter->limit)) {
    return 0;
  }
  for (int round = 0; round <= kMaxRounds; ++round) {
    const std::int64_t steps = round + (counter->testsNext ? 1 : 0);
    const std::int64_t tested =
        wrappingAdd(function[counter->start].immediate, steps * counter->step);
    if (!holds(counter->staysIf, tested, function[counter->limit].immediate)) return round + 1;
  }
  return 0;
}

class Prospects {
 public:
  Prospects(Editor& editor, const LoopView& loop)
      : editor_(editor), function_(editor.function()), loop_(loop) {}

  bool areGood() const {
    for (const BlockId block : loop_.blocks()) {
      if (!loop_.runsEveryRound(block)) continue;
      for (const Value value : function_[block].insts) {
        if (becomesRedundant(block, value)) return true;
      }
    }
    return false;
  }

 private:
  // Comparisons are never hoisted.
  bool isInvariant(Value value) const {
    const Opcode op = function_[value].op;
    if (op != Compare && op != FCompare) return op == FrameState || loop_.isInvariant(value);
    return loop_.isInvariant(function_.input(value, 0)) &&
           loop_.isInvariant(function_.input(value, 1));
  }

  // Whether the value comes from a parameter that later rounds know more about than the first.
  bool settles(Value value, int depth = 2) const {
    if (loop_.isInvariant(value)) return false;
    const std::vector<Value>& params = function_[loop_.header].params;
    const std::size_t index = std::ranges::find(params, value) - params.begin();
    if (index == params.size()) {
      return depth > 0 && has(function_[value].op, Pure) && function_[value].op != FrameState &&
             std::ranges::any_of(function_.inputs(value),
                                 [&](Value input) { return settles(input, depth - 1); });
    }
    if (indexOf(value) >= editor_.paramRanges.size()) return false;
    const ParamRanges& ranges = editor_.paramRanges[value];
    return kFarFromOverflow.contains(ranges.carried) && !kFarFromOverflow.contains(ranges.whole);
  }

  bool becomesRedundant(BlockId block, Value value) const {
    const Opcode op = function_[value].op;
    if (op == Load) return isForwardable(value);
    const std::vector<BlockId>& successors = function_[block].successors;
    const bool leaves =
        op == Branch && !(loop_.contains(successors[0]) && loop_.contains(successors[1]));
    if (!leaves && !has(op, Partial) && (!has(op, MayDeopt) || op == Poll)) return false;
    const std::span<const Value> inputs = function_.inputs(value);
    return std::ranges::all_of(inputs, [&](Value input) { return isInvariant(input); }) ||
           (has(op, MayDeopt) &&
            std::ranges::any_of(inputs, [&](Value input) { return settles(input); }));
  }

  // Whether the place stays put, and nothing in the loop writes only maybe or partly to it.
  bool isForwardable(Value load) const {
    const Place place = placeOf(editor_, load);
    if (function_[load].flags == MemoryFlags::Always || place.alias == Alias::Volatile ||
        (place.base != kInvalid<Value> && !loop_.isInvariant(place.base))) {
      return false;
    }
    for (const BlockId block : loop_.blocks()) {
      for (const Value value : function_[block].insts) {
        if (function_[value].op == Call && place.alias != Alias::Immutable) return false;
        if (function_[value].op != Store) continue;
        const Place written = placeOf(editor_, value);
        if (written != place && mayOverlap(editor_, written, place)) return false;
      }
    }
    return true;
  }

  Editor& editor_;
  const Function& function_;
  const LoopView& loop_;
};

struct Plan {
  RegionId region;
  BlockId header;
  int rounds;
};

void peel(Editor& editor, Duplicator& duplicator, const Plan& plan) {
  Function& function = editor.function();
  const std::span<const BlockId> sources = editor.cfg().predecessors(plan.header);
  BlockId next = plan.header;
  for (int i = 0; i < plan.rounds; ++i) {
    const BlockId first = duplicator.copy(plan.region);
    for (const BlockId latch : sources.subspan(1))
      function[duplicator.copyOf(latch)].successors = {next};
    next = first;
  }
  function[sources[0]].successors = {next};
}

}  // namespace

void peelLoops(Editor& editor) {
  const Function& function = editor.function();
  const IndexVector<Value, BlockId> homes = editor.findHomes();
  std::vector<std::pair<const Loop*, int>> chosen;
  for (const Loop& loop : editor.cfg().loops()) {
    if (!loop.isInnermost || editor.cfg().isCold(loop.header)) continue;
    const LoopView view(editor, homes, loop);
    const std::size_t size = sizeOf(function, view.blocks());
    if (view.preheader == kInvalid<BlockId> || size > kMaxSize) continue;
    const int rounds = countRounds(function, view);
    if (rounds > 0 && rounds * size <= kMaxUnrolledSize) {
      chosen.emplace_back(&loop, rounds);
    } else if (Prospects(editor, view).areGood()) {
      chosen.emplace_back(&loop, 1);
    }
  }
  if (chosen.empty()) return;

  Duplicator duplicator(editor);
  std::vector<Plan> plans;
  for (const auto& [loop, rounds] : chosen) {
    const std::optional<RegionId> region = duplicator.select(editor.cfg().blocksOf(*loop));
    if (region) plans.push_back({*region, loop->header, rounds});
  }
  duplicator.close();
  for (const Plan& plan : plans) peel(editor, duplicator, plan);
}

}  // namespace hotglass::opt
