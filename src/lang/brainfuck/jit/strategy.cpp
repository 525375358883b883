#include "lang/brainfuck/jit/strategy.h"

#include <algorithm>

namespace hotglass::brainfuck {
namespace {

constexpr std::uint32_t kSmallBody = 6;
constexpr std::uint32_t kMaxSizeToListWrites = 200;
constexpr std::size_t kMaxCarriedCells = 6;

// Below this repeat count, unrolling and vectorization do not repay their compile time.
constexpr std::uint64_t kWarmRepeats = 64;
constexpr int kCopiesOfScan = 4;
constexpr int kCopiesOfSmallBody = 2;

// A vector comparison has a long latency, especially after a store, so predicted branches are
// faster for low trip counts. The fewer records per vector, the higher the trip count must be.
constexpr int kPeeledIterations = 6;
constexpr int kPeeledIterationsAfterSkip = 2;
constexpr int kDenseRecords = 5;
constexpr std::uint64_t kLongDenseRun = 20;
constexpr std::uint64_t kLongSparseRun = 48;

// The result is clamped so that neither successor is laid out as cold.
ir::BranchProbability estimateProbability(std::uint64_t taken, std::uint64_t notTaken,
                                          ir::BranchProbability otherwise) {
  if (taken + notTaken == 0) return otherwise;
  return std::clamp(ir::computeProbability(taken, notTaken), ir::BranchProbability::Rare,
                    ir::BranchProbability::Usual);
}

std::vector<std::int32_t> collectWrittenCells(const Loop& loop) {
  std::vector<std::int32_t> written;
  forEachWrite(loop, [&](std::int32_t offset) {
    if (std::ranges::count(written, offset) == 0) written.push_back(offset);
  });
  return written;
}

}  // namespace

ir::BranchProbability getEntryProbability(const Loop& loop) {
  return estimateProbability(loop.profile.entries, loop.profile.skips,
                             ir::BranchProbability::Unknown);
}

ir::BranchProbability getRepeatProbability(const Loop& loop) {
  constexpr ir::BranchProbability kDefaultProbability{75};
  return estimateProbability(loop.profile.repeats, loop.profile.finishes, kDefaultProbability);
}

// Without a profile, every loop is searched. With one, the interpreter has already searched the
// loops with high trip counts, and the others gain little.
bool isWorthSearching(const Loop& loop, const Target& target) {
  if (!loop.summaries.empty() || !target.hasProfile) return loop.summaries.empty();
  const Profile& profile = loop.profile;
  if (loop.motion == Motion::None) return profile.repeats > 0;
  return !loop.wasSearchedConcretely && profile.getMeanRepeatCount() > 0;
}

bool isSmall(const Loop& loop) { return loop.isStraightLine() && loop.size <= kSmallBody; }

StridedLoopPlan planStridedLoop(const Loop& loop, const Loop* rangeProducer, const Target& target) {
  if (target.hasProfile && loop.profile.repeats < kWarmRepeats) return {std::nullopt, 1};
  std::uint64_t tripCount = loop.profile.getMeanRepeatCount();
  const std::uint64_t skipped =
      rangeProducer != nullptr ? rangeProducer->profile.getMeanRepeatCount() : 0;
  const bool endsAfterSkip =
      rangeProducer != nullptr && target.hasProfile && skipped >= tripCount - tripCount / 4;
  tripCount = endsAfterSkip ? 0 : tripCount - std::min(tripCount, skipped);
  if (std::optional<VectorScan> vectorScan = VectorScan::match(loop, target)) {
    const bool isDense = vectorScan->getRecordsPerVector() >= kDenseRecords;
    const bool isLong = tripCount >= (isDense ? kLongDenseRun : kLongSparseRun);
    if ((isLong || isDense) && target.idioms.tryApply(Idiom::VectorScan)) {
      return {std::move(vectorScan), isLong          ? 0
                                     : endsAfterSkip ? kPeeledIterationsAfterSkip
                                                     : kPeeledIterations};
    }
  }
  const int copies = loop.isScan() ? kCopiesOfScan : kCopiesOfSmallBody;
  const bool isLong = target.hasProfile ? tripCount >= kCopiesOfScan : loop.isScan();
  return {std::nullopt,
          isSmall(loop) && isLong && target.idioms.tryApply(Idiom::LoopUnrolling) ? copies : 1};
}

std::optional<CarriedScanRange> findCarriedScanRange(const Loop& loop, const Target& target) {
  const Op& outwardScan = *std::ranges::find_if(loop.body, &Op::isControl);
  if (outwardScan.kind != Op::Kind::Enter || !outwardScan.loop->isScan()) return std::nullopt;
  const Op& back = *std::find_if(loop.body.rbegin(), loop.body.rend(), [](const Op& op) {
    return op.kind == Op::Kind::Enter && op.loop->motion != Motion::None;
  });
  if (back.loop->motion != Motion::ConstantStride || back.loop->stride != -outwardScan.loop->stride)
    return std::nullopt;
  if (target.hasProfile && outwardScan.loop->profile.getMeanRepeatCount() == 0) return std::nullopt;
  if (!target.idioms.tryApply(Idiom::CarriedScanRange)) return std::nullopt;
  return CarriedScanRange{&outwardScan, back.loop};
}

// A cell is carried if two consecutive iterations of a straight-line loop write it.
std::vector<std::int32_t> findCarriedCells(const Loop& loop, const Target& target) {
  if (!target.idioms.isEnabled(Idiom::CarriedCells)) return {};
  if (!loop.isStraightLine() || loop.size > kMaxSizeToListWrites) return {};
  const std::vector<std::int32_t> written = collectWrittenCells(loop);
  std::vector<std::int32_t> carried;
  for (const std::int32_t offset : written) {
    const bool wasWritten = std::ranges::count(written, offset + loop.stride) > 0;
    if (wasWritten && carried.size() < kMaxCarriedCells) carried.push_back(offset);
  }
  return carried;
}

std::optional<std::vector<std::int32_t>> findChangedCells(const Loop& loop) {
  if (loop.motion != Motion::None || loop.size > kMaxSizeToListWrites) return std::nullopt;
  return collectWrittenCells(loop);
}

}  // namespace hotglass::brainfuck
