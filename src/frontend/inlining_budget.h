// Decides which calls one function inlines. Sizes count bytecode instructions.
#pragma once

#include <cstdint>

namespace hotglass::frontend {

// runtime/tiering/parameters.h describes each limit.
struct InliningLimits {
  std::uint32_t tinySize;
  std::uint32_t calleeSize;
  std::uint32_t loopCalleeSize;
  std::uint32_t softTotalSize;
  std::uint32_t hardTotalSize;
  std::uint32_t depth;
  std::uint32_t recursiveSize;
  std::uint32_t recursiveDepth;
};

struct CallSite {
  enum class Frequency : std::uint8_t { Cold, Normal, InLoop };

  std::uint32_t calleeSize;
  std::uint32_t depth = 0;  // The number of frames that are already inlined around the call.
  Frequency frequency = Frequency::Normal;

  // Whether `calleeSize` leaves out calls that the callee makes, so that it cannot count as tiny.
  bool hasUncountedCalls = false;

  // For a recursive call: the callee's copies around the site, and the calls of itself in each.
  std::uint32_t recursionDepth = 0;
  std::uint32_t selfCallCount = 1;
};

class InliningBudget {
 public:
  explicit InliningBudget(const InliningLimits& limits) : limits_(limits) {}

  // Counts bytecode that has been translated, inlined or not.
  void charge(std::uint32_t size = 1) { totalSize_ += size; }

  // Whether the hard limits allow one more frame at `depth`. This is the only test for a callee
  // that is far slower when it is called, such as the body of a loop.
  bool hasCapacity(std::uint32_t depth) const {
    return totalSize_ <= limits_.hardTotalSize && depth < limits_.depth;
  }

  bool shouldInline(const CallSite& site) const;

 private:
  InliningLimits limits_;
  std::uint32_t totalSize_ = 0;
};

}  // namespace hotglass::frontend
