// Intervals of signed integers, and what each opcode does to them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "hotglass/engine/function.hpp"

namespace hotglass::opt {

// Both ends are included.
struct Range {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;

  static constexpr Range empty() { return {INT64_MAX, INT64_MIN}; }

  bool isEmpty() const { return low > high; }
  bool isSingle() const { return low == high; }
  bool isNonNegative() const { return low >= 0; }
  bool contains(std::int64_t value) const { return low <= value && value <= high; }
  bool contains(Range other) const { return low <= other.low && other.high <= high; }

  Range operator|(Range other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  Range operator&(Range other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  bool operator==(const Range&) const = default;
};

// What fits the width.
Range rangeOf(ir::Width width);

// The range of an integer instruction, given those of its last two inputs other than a state. One
// with a single input has it twice.
Range rangeOf(const ir::Inst& inst, Range a, Range b);

// The range of an addition, subtraction or multiplication, checked or not, if it cannot overflow.
std::optional<Range> exactRangeOf(ir::Opcode op, Range a, Range b);

// What is left of `a`, given that it meets the condition with some value of `b`.
Range narrowed(Range a, ir::Condition condition, Range b);

}  // namespace hotglass::opt
