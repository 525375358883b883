// Vectorizes constant-stride loops that search for a zero, as [>>] does, or for another sentinel
// value.
//
// The tape is divided into records of one stride. An iteration may add to its own record and to the
// adjacent ones, as [-<+] does, if the addends of each column sum to zero. They then cancel between
// iterations, except at the two ends.
#pragma once

#include <optional>
#include <vector>

#include "lang/brainfuck/jit/abstract_state.h"
#include "lang/brainfuck/jit/bounds_checks.h"

namespace hotglass::brainfuck {

class VectorScan {
 public:
  // Returns nullopt if the body or the stride of `loop` cannot be vectorized.
  static std::optional<VectorScan> match(const Loop& loop, const Target& target);

  int getRecordsPerVector() const { return (vectorBytes_ - cellBytes_) / getStrideBytes() + 1; }

  // Lowers the loop from the top of its body, and returns the state after it.
  AbstractState lower(AbstractState state, const BoundsChecks& checks) const;

 private:
  struct Addend {
    std::int32_t offset;
    std::uint32_t value;
  };

  VectorScan(const Loop& loop, const Target& target);

  std::int32_t getDistanceAhead(std::int32_t offset) const {
    return movesRight() ? offset : -offset;
  }
  int getStrideBytes() const { return std::abs(loop_->stride) * cellBytes_; }
  bool movesRight() const { return loop_->stride > 0; }
  int getByteIndex(std::int32_t ahead) const;
  std::int64_t getTestedByteMask() const;

  const Loop* loop_;
  ir::Type vector_;
  int vectorBytes_;
  int cellBytes_;

  std::vector<Addend> boundaryAddends_;  // Added before the loop, and subtracted after it.
  std::uint32_t sentinel_ = 0;
};

}  // namespace hotglass::brainfuck
