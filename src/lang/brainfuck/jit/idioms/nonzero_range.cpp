#include "lang/brainfuck/jit/idioms/nonzero_range.h"

#include <algorithm>
#include <numeric>

namespace hotglass::brainfuck {
namespace {

using Distance = NonzeroRange::Distance;

constexpr std::size_t kMaxRanges = 4;

// A write more than this many strides before a range's end invalidates it instead of truncating it.
constexpr std::int64_t kMaxTruncatedStrides = 4;

std::int64_t getDirectedDistance(const NonzeroRange& range, std::int64_t cells) {
  return range.producer->stride > 0 ? cells : -cells;
}

Distance operator+(Distance distance, std::int64_t cells) {
  return {distance.min + cells, distance.max + cells};
}

Distance joinDistances(Distance a, Distance b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

// Whether `loop` is straight-line code that stores a nonzero constant in the cell that it tested.
bool setsTestedCellNonzero(const Loop& loop) {
  bool isMarked = false;
  for (const Op& op : loop.body) {
    // Nonzero at every cell width.
    const auto isNonzero = [](std::uint32_t value) { return value % 256 != 0; };
    if (!op.isControl() && op.offset == 0)
      isMarked = op.kind == Op::Kind::Set && isNonzero(op.value);
    if (op.resetsSource() && op.product.source == 0) isMarked = isNonzero(op.sourceValue);
  }
  return isMarked && loop.isStraightLine();
}

bool producesRange(const Loop& loop) {
  const bool isMarked = setsTestedCellNonzero(loop);
  bool isIntact = true;
  forEachWrite(loop, [&](std::int32_t offset) {
    isIntact &= offset == 0 ? isMarked : offset % loop.stride != 0;
  });
  return isIntact;
}

// Truncates `range` to exclude the cell at `offset`. Returns false if it must be invalidated.
bool truncateForWrite(NonzeroRange& range, std::int32_t offset) {
  const std::int64_t ahead = getDirectedDistance(range, offset);
  const std::int64_t depth = -(range.pastEnd.min + ahead);
  if (depth <= 0 || range.pastFirst.max + ahead < 0 ||
      (range.lane + ahead) % range.laneCount != 0) {
    return true;
  }
  if (depth > kMaxTruncatedStrides * std::abs(range.producer->stride)) return false;
  range.end.index -= getDirectedDistance(range, depth);
  range.pastEnd = range.pastEnd + depth;
  return true;
}

// Accounts for any number of pointer moves by `stride`.
void widenByStride(NonzeroRange& range, std::int32_t stride) {
  range.laneCount = std::gcd(range.laneCount, stride);
  for (Distance* distance : {&range.pastFirst, &range.pastEnd}) {
    if (getDirectedDistance(range, stride) > 0) {
      distance->max = Distance::kUnbounded;
    } else {
      distance->min = -Distance::kUnbounded;
    }
  }
}

}  // namespace

void NonzeroRanges::move(std::int32_t cells) {
  for (NonzeroRange& range : ranges_) {
    const std::int64_t ahead = getDirectedDistance(range, cells);
    range.pastFirst = range.pastFirst + ahead;
    range.pastEnd = range.pastEnd + ahead;
    range.lane += ahead;
  }
}

void NonzeroRanges::recordWrite(std::int32_t offset) {
  for (std::size_t i = ranges_.size(); i-- > 0;) {
    if (!truncateForWrite(ranges_[i], offset)) ranges_.erase(ranges_.begin() + i);
  }
}

void NonzeroRanges::recordSkippedLoop(const Loop& loop, Address start) {
  if (!producesRange(loop)) return;
  if (ranges_.size() >= kMaxRanges) ranges_.erase(ranges_.begin());
  ranges_.push_back({&loop, start, start, {}, {}, 0, std::abs(loop.stride)});
}

void NonzeroRanges::recordLoop(const Loop& loop, Address start, Address end) {
  for (NonzeroRange& range : ranges_) widenByStride(range, loop.stride);
  forEachWrite(loop, [&](std::int32_t offset) { recordWrite(offset); });
  std::erase_if(ranges_, [&](const NonzeroRange& range) { return range.producer == &loop; });
  recordSkippedLoop(loop, start);
  if (ranges_.empty() || ranges_.back().producer != &loop) return;
  ranges_.back().end = end;
  ranges_.back().pastFirst.max = Distance::kUnbounded;
}

void NonzeroRanges::assume(const Loop& producer, Address first, Address here) {
  constexpr Distance kAny{-Distance::kUnbounded, Distance::kUnbounded};
  ranges_.push_back({&producer, first, here, kAny, {}, 0, std::abs(producer.stride)});
}

std::optional<NonzeroRange> NonzeroRanges::takeRangeFor(const Loop& scan) {
  for (std::size_t i = ranges_.size(); i-- > 0;) {
    const NonzeroRange range = ranges_[i];
    const bool isInLane =
        range.laneCount == std::abs(scan.stride) && range.lane % range.laneCount == 0;
    if (range.producer->stride != -scan.stride || !isInLane) continue;
    if (range.pastFirst.max <= 0 || range.pastEnd.min > 0) continue;
    ranges_.erase(ranges_.begin() + i);
    return range;
  }
  return std::nullopt;
}

void NonzeroRanges::meet(const NonzeroRanges& other, Address here) {
  std::vector<NonzeroRange> kept;
  for (NonzeroRange range : ranges_) {
    const auto counterpart =
        std::ranges::find(other.ranges_, range.producer, &NonzeroRange::producer);
    if (counterpart == other.ranges_.end() || counterpart->first != range.first) continue;
    if (counterpart->end == range.end) {
      range.pastEnd = joinDistances(range.pastEnd, counterpart->pastEnd);
    } else if (range.pastEnd.isExact() && counterpart->pastEnd.isExact()) {
      // The end that is farther behind the pointer holds on both paths.
      range.pastEnd.min = range.pastEnd.max = std::max(range.pastEnd.min, counterpart->pastEnd.min);
      range.end = {here.base, here.index - getDirectedDistance(range, range.pastEnd.min)};
    } else {
      continue;
    }
    range.pastFirst = joinDistances(range.pastFirst, counterpart->pastFirst);
    range.laneCount =
        std::gcd(std::gcd(range.laneCount, counterpart->laneCount), range.lane - counterpart->lane);
    kept.push_back(range);
  }
  ranges_ = std::move(kept);
}

}  // namespace hotglass::brainfuck
