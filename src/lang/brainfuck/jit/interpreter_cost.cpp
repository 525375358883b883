#include "lang/brainfuck/jit/interpreter_cost.h"

namespace hotglass::brainfuck {
namespace {

constexpr std::uint64_t kCostToEnterCode = 12;
constexpr std::uint64_t kCostToAttemptSummary = 20;
constexpr std::uint64_t kOpsToUnroll = 8;  // Added by unrolling or vectorization.
constexpr int kMaxDepth = 300;

void accumulateCost(const Loop& loop, int depth, InterpreterCost& cost) {
  const Profile& profile = loop.profile;
  cost.size += loop.body.size();
  if (loop.motion == Motion::ConstantStride && loop.canRepeat()) cost.size += kOpsToUnroll;
  cost.work += (profile.entries + profile.repeats) * loop.body.size();
  if (loop.tieringState.getEntryPoint() != nullptr) cost.work += profile.entries * kCostToEnterCode;
  for (const LoopSummary& summary : loop.summaries)
    cost.work += summary.attemptCount * kCostToAttemptSummary;
  cost.chargedWork += loop.chargedWork;
  for (const Op& op : loop.body) {
    const bool hasRun = op.kind == Op::Kind::Enter && op.loop->profile.entries > 0;
    if (hasRun && depth < kMaxDepth) accumulateCost(*op.loop, depth + 1, cost);
  }
}

}  // namespace

InterpreterCost computeInterpreterCost(const Loop& loop) {
  InterpreterCost cost;
  accumulateCost(loop, 0, cost);
  return cost;
}

}  // namespace hotglass::brainfuck
