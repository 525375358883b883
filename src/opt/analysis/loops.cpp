#include "opt/analysis/loops.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxBlocksSearched = 64;
constexpr std::int64_t kMaxStep = INT32_MAX;

}  // namespace

LoopView::LoopView(Editor& editor, const IndexVector<Value, BlockId>& homes, const Loop& loop)
    : header(loop.header),
      function_(editor.function()),
      cfg_(editor.cfg()),
      homes_(homes),
      loop_(loop),
      zero_(editor.builder().constant(0)) {
  const std::span<const BlockId> sources = cfg_.predecessors(header);
  if (contains(sources[1])) preheader = sources[0];
  if (!contains(sources[sources.size() - 2])) latch = sources.back();
}

bool LoopView::runsEveryRound(BlockId block) const {
  return std::ranges::all_of(cfg_.predecessors(header), [&](BlockId from) {
    return !contains(from) || cfg_.dominates(block, from);
  });
}

Value LoopView::startOf(std::size_t index) const {
  return function_.input(function_[preheader].terminator(), index);
}

Value LoopView::nextOf(std::size_t index) const {
  return function_.input(function_[latch].terminator(), index);
}

Value LoopView::stepOf(std::size_t index) const {
  const Value next = nextOf(index);
  if (function_[next].op != Add && function_[next].op != AddChecked) return kInvalid<Value>;
  for (const int side : {0, 1}) {
    const Value step = function_.input(next, 1 - side);
    if (function_.input(next, side) == function_[header].params[index] && isInvariant(step)) {
      return step;
    }
  }
  return kInvalid<Value>;
}

std::optional<Counter> LoopView::findCounter() const {
  if (!isSimple()) return std::nullopt;
  BlockId block = latch;
  for (int i = 0; i < kMaxBlocksSearched && block != header; ++i) {
    const BlockId above = cfg_.dominator(block);
    if (const std::optional<Counter> counter = counterTestedBy(above, block)) return counter;
    block = above;
  }
  return std::nullopt;
}

std::optional<Counter> LoopView::counterTestedBy(BlockId test, BlockId staying) const {
  const Value branch = function_[test].terminator();
  if (function_[branch].op != Branch) return std::nullopt;
  const std::vector<BlockId>& successors = function_[test].successors;
  if (contains(successors[0]) && contains(successors[1])) return std::nullopt;

  Value tested = function_.input(branch, 0);
  Counter counter{.test = test, .staysIf = Condition::NotEqual};
  if (function_[tested].op == Compare) {
    counter.staysIf = function_[tested].condition();
    counter.limit = function_.input(tested, 1);
    tested = function_.input(tested, 0);
  } else {
    counter.limit = zero_;
  }
  if (staying != successors[0]) counter.staysIf = negated(counter.staysIf);
  if (isInvariant(tested)) {
    std::swap(tested, counter.limit);
    counter.staysIf = mirrored(counter.staysIf);
  }
  if (!isInvariant(counter.limit)) return std::nullopt;

  const std::vector<Value>& params = function_[header].params;
  for (counter.index = 0; counter.index < params.size(); ++counter.index) {
    counter.testsNext = tested == nextOf(counter.index);
    if (!counter.testsNext && tested != params[counter.index]) continue;
    const Value step = stepOf(counter.index);
    counter.step = step == kInvalid<Value> ? 0 : function_.constantOf(step).value_or(0);
    if (counter.step == 0 || counter.step < -kMaxStep || counter.step > kMaxStep) continue;
    counter.start = startOf(counter.index);
    return counter;
  }
  return std::nullopt;
}

std::size_t sizeOf(const Function& function, std::span<const BlockId> blocks) {
  std::size_t size = 0;
  for (const BlockId block : blocks) {
    size += function[block].params.size() / 4;
    for (const Value value : function[block].insts)
      size += function[value].op == FrameState ? 0 : 1;
  }
  return size;
}

bool hasCalls(const Function& function, std::span<const BlockId> blocks) {
  return std::ranges::any_of(blocks, [&](BlockId block) {
    return std::ranges::any_of(function[block].insts, [&](Value value) {
      return function[value].op == Call || function[value].op == CallPure;
    });
  });
}

}  // namespace hotglass::opt
