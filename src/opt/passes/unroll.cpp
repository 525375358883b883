// Unrolling: puts a loop that does several rounds at a time in front of a small counted loop.
//
// The new loop runs while the counter is far enough from its limit, so it needs none of the
// counter's tests and only one round's polls. The old loop does the rest. Assumes that dead code
// has been removed. The loops are small and innermost, so the function grows linearly.
#include "opt/analysis/loops.h"
#include "opt/duplicator.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Condition;

constexpr int kCopies = 4;
constexpr std::size_t kMaxSize = 18;  // In a larger loop, the test and the poll hardly count.
constexpr int kLeastRounds = 12;      // Each time the loop is entered, where that is known.

struct Plan {
  const Loop* loop;
  BlockId preheader;
  BlockId latch;
  Counter counter;
  bool staysIfTrue;
  std::optional<RegionId> region;
};

bool approachesLimit(const Counter& counter) {
  const Condition upward = counter.step > 0 ? counter.staysIf : mirrored(counter.staysIf);
  return upward == NotEqual || upward == Less || upward == LessEqual;
}

// The share of rounds in which the profile saw the loop left, by any exit.
int percentLeaving(const Function& function, const LoopView& loop) {
  int percent = 0;
  for (const BlockId block : loop.blocks()) {
    const Inst& last = function[function[block].terminator()];
    if (last.op != Opcode::Branch || last.getProbability() == BranchProbability::Unknown) continue;
    if (!loop.contains(function[block].successors[0])) percent += last.detail;
    if (!loop.contains(function[block].successors[1])) percent += 100 - last.detail;
  }
  return percent;
}

bool mayHaveEnoughRounds(Editor& editor, const Counter& counter) {
  const Range start = estimateRange(editor, counter.start);
  const Range limit = estimateRange(editor, counter.limit);
  const Range distance = counter.step > 0 ? rangeOf({Opcode::Sub}, limit, start)
                                          : rangeOf({Opcode::Sub}, start, limit);
  return distance.high >= kLeastRounds * std::abs(counter.step);
}

std::optional<Plan> planFor(Editor& editor, const IndexVector<Value, BlockId>& homes,
                            const Loop& loop) {
  if (!loop.isInnermost || editor.cfg().isCold(loop.header)) return std::nullopt;
  const Function& function = editor.function();
  const LoopView view(editor, homes, loop);
  if (sizeOf(function, view.blocks()) > kMaxSize || hasCalls(function, view.blocks())) {
    return std::nullopt;
  }
  const std::optional<Counter> counter = view.findCounter();
  if (!counter || !approachesLimit(*counter) || !mayHaveEnoughRounds(editor, *counter) ||
      percentLeaving(function, view) * kLeastRounds > 100) {
    return std::nullopt;
  }
  const bool staysIfTrue = view.contains(function[counter->test].successors[0]);
  return Plan{&loop, view.preheader, view.latch, *counter, staysIfTrue};
}

// Whether the counter, now at `count`, stays short of its limit in each of the copies.
Value buildTest(Editor& editor, const Plan& plan, BlockId header, Value count) {
  const Counter& counter = plan.counter;
  const bool rises = counter.step > 0;
  const std::int64_t reach = (kCopies - (counter.testsNext ? 0 : 1)) * counter.step;
  Builder& b = editor.builder();
  const Condition isShortOf = rises ? Less : Greater;
  const std::int64_t farEnd = rises ? INT64_MIN : INT64_MAX;
  const Value bound = editor.buildAtEnd(plan.preheader, b.origin(), [&](Builder&) {
    const Value wouldWrap = b.compare(isShortOf, counter.limit, farEnd + reach);
    return b.select(wouldWrap, b.constant(farEnd), b.add(counter.limit, -reach));
  });
  b.switchToBlock(header);
  return b.compare(isShortOf, count, bound);
}

void unroll(Editor& editor, Duplicator& duplicator, const Plan& plan, RegionId region) {
  Function& function = editor.function();
  Builder& b = editor.builder();
  const Value branch = function[plan.counter.test].terminator();
  const BlockId header = editor.addBlockLike(plan.loop->header);

  BlockId next = header;
  for (int i = kCopies; i-- > 0;) {
    const BlockId first = duplicator.copy(region);
    function[duplicator.copyOf(plan.latch)].successors = {next};
    const BlockId test = duplicator.copyOf(plan.counter.test);
    editor.makeJump(test, duplicator.copyOf(branch),
                    function[test].successors[plan.staysIfTrue ? 0 : 1]);
    for (const BlockId block : editor.cfg().blocksOf(*plan.loop)) {
      std::erase_if(function[duplicator.copyOf(block)].insts,
                    [&](Value value) { return i > 0 && function[value].op == Opcode::Poll; });
    }
    next = first;
  }

  const std::vector<Value> params = function[header].params;
  b.setOrigin(function[branch].origin);
  const BranchTargets fork = b.branch(buildTest(editor, plan, header, params[plan.counter.index]));
  b.switchToBlock(fork.ifTrue);
  b.jump(next, params);
  b.switchToBlock(fork.ifFalse);
  b.jump(plan.loop->header, params);
  function[plan.preheader].successors = {header};
}

}  // namespace

void unrollLoops(Editor& editor) {
  const IndexVector<Value, BlockId> homes = editor.findHomes();
  std::vector<Plan> plans;
  for (const Loop& loop : editor.cfg().loops()) {
    if (const std::optional<Plan> plan = planFor(editor, homes, loop)) plans.push_back(*plan);
  }
  if (plans.empty()) return;

  Duplicator duplicator(editor);
  for (Plan& plan : plans) plan.region = duplicator.select(editor.cfg().blocksOf(*plan.loop));
  duplicator.close();
  for (Plan& plan : plans) {
    if (!plan.region) continue;
    plan.counter.limit = duplicator.renamed(plan.counter.limit, plan.counter.test);
    unroll(editor, duplicator, plan, *plan.region);
  }
}

}  // namespace hotglass::opt
