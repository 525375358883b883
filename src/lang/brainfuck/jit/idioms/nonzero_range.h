// A constant-stride loop stops at the first zero, so the cells that it tested form a nonzero range
// until they are overwritten. A scan in the opposite direction can skip that range: in [>>]+[<<],
// the second scan starts where the first one did.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "lang/brainfuck/bytecode/bytecode.h"

namespace hotglass::brainfuck {

// A base pointer and an index in cells.
struct Address {
  ir::Value base;
  std::int64_t index;

  bool operator==(const Address&) const = default;
};

struct NonzeroRange {
  // Bounds on the pointer's distance from an address, in cells, in the producer's direction.
  struct Distance {
    static constexpr std::int64_t kUnbounded = INT64_MAX / 2;

    std::int64_t min = 0;
    std::int64_t max = 0;

    bool isExact() const { return min == max; }
  };

  const Loop* producer;
  Address first;
  Address end;  // Exclusive. The range may be empty.
  Distance pastFirst;
  Distance pastEnd;

  // The pointer's distance from `first` is congruent to `lane` modulo `laneCount`.
  std::int64_t lane;
  std::int32_t laneCount;
};

// The nonzero ranges of one abstract state, and the pointer's position relative to each.
class NonzeroRanges {
 public:
  void clear() { ranges_.clear(); }
  void move(std::int32_t cells);

  // The cell at this offset may have become zero.
  void recordWrite(std::int32_t offset);

  // These record a constant-stride loop at `start` that was skipped, or that ran until `end`.
  void recordSkippedLoop(const Loop& loop, Address start);
  void recordLoop(const Loop& loop, Address start, Address end);

  // Adds a range from `first` to the pointer, whose address is `here`.
  void assume(const Loop& producer, Address first, Address here);

  // Removes and returns the latest range that `scan` may skip from the current pointer.
  std::optional<NonzeroRange> takeRangeFor(const Loop& scan);

  // Keeps the ranges that also hold in `other`. `here` is the pointer after the merge.
  void meet(const NonzeroRanges& other, Address here);

 private:
  std::vector<NonzeroRange> ranges_;  // The latest is last.
};

}  // namespace hotglass::brainfuck
