// Polls: removes those of an innermost loop that is sure to end soon, and those that another poll
// precedes in the same round.
//
// A request to stop then waits a bounded time longer. A poll is also the stack check of the native
// calls below it, so in a function with any, the first poll on each path stays. Assumes the ranges
// of parameters. Linear.
#include "opt/analysis/loops.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

constexpr std::int64_t kMaxUnpolledRounds = 4096;

bool endsSoon(Editor& editor, const LoopView& loop) {
  const std::optional<Counter> counter = loop.findCounter();
  if (!counter || hasCalls(editor.function(), loop.blocks())) return false;
  const Range range = estimateRange(editor, editor.function()[loop.header].params[counter->index]);
  const std::optional<Range> spread = exactRangeOf(Opcode::Sub, range, range);
  return spread && spread->high / std::abs(counter->step) < kMaxUnpolledRounds;
}

// Which polls have run by the end of a block.
struct Polled {
  bool inCall = false;  // Or no call needs one.
  bool inRound = false;
};

}  // namespace

void removeNeedlessPolls(Editor& editor) {
  Function& function = editor.function();
  const Cfg& cfg = editor.cfg();
  const IndexVector<Value, BlockId> homes = editor.findHomes();
  IndexVector<BlockId, Polled> atEnd(function.blockCount());
  atEnd[kEntry].inCall =
      std::ranges::count(function.callees, Convention::Native, &Callee::convention) == 0;
  for (const BlockId block : cfg.order()) {
    Polled& polled = atEnd[block];
    if (block != kEntry) {
      polled = atEnd[cfg.dominator(block)];
      polled.inRound = polled.inRound && cfg.loopOf(cfg.dominator(block)) == cfg.loopOf(block);
    }
    if (cfg.isHeader(block)) {
      const Loop& loop = cfg.loops()[cfg.loopOf(block)];
      polled.inRound = polled.inCall && loop.isInnermost && endsSoon(editor, {editor, homes, loop});
    }
    const auto isNeedless = [&](Value value) {
      return function[value].op == Opcode::Poll && std::exchange(polled, {true, true}).inRound;
    };
    if (std::erase_if(function[block].insts, isNeedless) > 0) editor.note(UsesRemoved);
  }
}

}  // namespace hotglass::opt
