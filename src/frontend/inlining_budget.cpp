#include "frontend/inlining_budget.h"

namespace hotglass::frontend {
namespace {

// Returns the size of the callee with all of its calls of itself inlined `recursionDepth` deep.
std::uint64_t computeExpandedSize(const CallSite& site, std::uint64_t limit) {
  std::uint64_t size = site.calleeSize;
  for (std::uint32_t level = 0; level < site.recursionDepth && size <= limit; ++level) {
    size = site.calleeSize + size * site.selfCallCount;
  }
  return size;
}

}  // namespace

bool InliningBudget::shouldInline(const CallSite& site) const {
  using enum CallSite::Frequency;
  if (!hasCapacity(site.depth)) return false;

  // A tiny callee is no larger than the call that it replaces.
  const bool isRecursive = site.recursionDepth > 0;
  if (!isRecursive && !site.hasUncountedCalls && site.calleeSize <= limits_.tinySize) return true;
  if (site.frequency == Cold || totalSize_ > limits_.softTotalSize) return false;
  if (isRecursive) {
    return site.recursionDepth <= limits_.recursiveDepth &&
           computeExpandedSize(site, limits_.recursiveSize) <= limits_.recursiveSize;
  }
  return site.calleeSize <=
         (site.frequency == InLoop ? limits_.loopCalleeSize : limits_.calleeSize);
}

}  // namespace hotglass::frontend
