#include "runtime/memory/extent_allocator.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "runtime/memory/zero_fill.h"
#include "support/mapping.h"

namespace hotglass::runtime {
namespace {

constexpr std::size_t kChunkBytes = ExtentAllocator::kChunkBytes;
constexpr std::size_t kSegmentBytes = std::size_t{4} << 30;
constexpr std::size_t kSegmentBytesUnderLimit = 8 << 20;
constexpr std::size_t kCommitStepBytes = 1 << 20;

// A segment has a guard chunk and a padding chunk at each end, and one more for alignment. The
// padding is accessible, so a small overrun of the outermost block behaves like any other.
constexpr std::size_t kSegmentOverheadBytes = 5 * kChunkBytes;

std::byte* alignToChunk(std::byte* address) {
  const auto bits = reinterpret_cast<std::uintptr_t>(address);
  return address + (roundUp(bits, kChunkBytes) - bits);
}

// Without MAP_NORESERVE, the system's overcommit policy applies when the pages become writable.
std::byte* reserveAddresses(std::uintptr_t hint, std::size_t size) {
  void* pages =
      mmap(reinterpret_cast<void*>(hint), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages != MAP_FAILED ? static_cast<std::byte*>(pages) : nullptr;
}

// Returns a range above `ceiling` only if the system grants none below it.
std::byte* reserveAddressesBelow(const void* ceiling, std::size_t size) {
  const auto end = reinterpret_cast<std::uintptr_t>(ceiling) / kChunkBytes * kChunkBytes;
  for (std::size_t distance = size; distance < end; distance *= 2) {
    std::byte* base = reserveAddresses(end - distance, size);
    if (reinterpret_cast<std::uintptr_t>(base) < end) return base;
    munmap(base, size);
  }
  return reserveAddresses(0, size);
}

}  // namespace

ExtentAllocator::ExtentAllocator() {
  rlimit limit{};
  hasAddressSpaceLimit_ = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

ExtentAllocator::~ExtentAllocator() {
  for (const auto& [base, segment] : segments_) munmap(base, segment.size);
}

std::optional<ExtentAllocator::Allocation> ExtentAllocator::allocateExtent(std::size_t size) {
  auto bestFit = freeIndex_.lower_bound({size, nullptr});
  if (bestFit == freeIndex_.end()) {
    if (!addSegment(size)) return std::nullopt;
    bestFit = freeIndex_.lower_bound({size, nullptr});
  }
  const auto extent = extents_.find(bestFit->second);
  const Allocation allocation{extent->first, extent->second.dirtyBytes > 0};
  if (allocatePrefix(extent, size)) return allocation;
  removeSegmentIfUnused(extent);
  return std::nullopt;
}

void ExtentAllocator::freeExtent(std::byte* address) {
  auto extent = extents_.find(address);
  extent->second.dirtyBytes = extent->second.size;
  if (const auto next = std::next(extent); isFreeNeighbor(extent, next)) {
    markAllocated(next);
    mergeWithNext(extent);
  }
  if (extent != extents_.begin() && isFreeNeighbor(extent, std::prev(extent))) {
    markAllocated(--extent);
    mergeWithNext(extent);
  }
  markFree(extent);

  if (removeSegmentIfUnused(extent)) return;
  if (extent->second.dirtyBytes > kMaxDirtyBytes) purgeExtent(extent);
  if (dirtyBytes_ <= kMaxDirtyBytes) return;
  for (const auto& [size, freeAddress] : freeIndex_) purgeExtent(extents_.find(freeAddress));
}

bool ExtentAllocator::resizeExtent(std::byte* address, std::size_t size) {
  const auto extent = extents_.find(address);
  if (size == extent->second.size) return true;
  if (size < extent->second.size) {
    const auto suffix = splitExtent(extent, size);
    if (suffix == extents_.end()) return false;
    freeExtent(suffix->first);
    return true;
  }
  const std::size_t growth = size - extent->second.size;
  const auto next = std::next(extent);
  if (!isFreeNeighbor(extent, next) || next->second.size < growth || !allocatePrefix(next, growth))
    return false;
  mergeWithNext(extent);
  return true;
}

// Segments

bool ExtentAllocator::addSegment(std::size_t extentSize) {
  const void* ceiling = this;
  if (!segments_.empty()) ceiling = segments_.begin()->first;
  const std::size_t minSize = extentSize + kSegmentOverheadBytes;
  std::size_t size = hasAddressSpaceLimit_ ? std::max(minSize, kSegmentBytesUnderLimit)
                                           : std::max(2 * minSize, kSegmentBytes);
  std::byte* base = reserveAddressesBelow(ceiling, size);
  if (base == nullptr) base = reserveAddressesBelow(ceiling, size = minSize);
  if (base == nullptr) return false;

  std::byte* const padding = alignToChunk(base) + kChunkBytes;
  auto extent = extents_.end();
  try {
    Segment& segment = segments_[base] = {base, size, padding};
    extent = insertExtent(padding + kChunkBytes, size - kSegmentOverheadBytes, segment);
  } catch (const std::bad_alloc&) {
    extent = extents_.end();
  }
  if (extent == extents_.end()) {
    segments_.erase(base);
    munmap(base, size);
    return false;
  }
  markFree(extent);
  return true;
}

// `extent` is free. One segment of the default size is kept, for the next allocation.
bool ExtentAllocator::removeSegmentIfUnused(ExtentIterator extent) {
  const Segment segment = *extent->second.segment;
  if (extent->second.size != segment.size - kSegmentOverheadBytes) return false;
  const std::size_t defaultSize = hasAddressSpaceLimit_ ? kSegmentBytesUnderLimit : kSegmentBytes;
  if (segments_.size() == 1 && segment.size == defaultSize) return false;
  markAllocated(extent);
  extents_.erase(extent);
  segments_.erase(segment.base);
  munmap(segment.base, segment.size);
  return true;
}

// Makes the pages up to `end` accessible, and a chunk of padding after them.
bool ExtentAllocator::commitPages(Segment& segment, std::byte* end) {
  if (end < segment.committedEnd) return true;
  const std::byte* const guard = alignToChunk(segment.base) + (segment.size - 2 * kChunkBytes);
  const std::size_t size =
      std::min<std::size_t>(roundUp(end + kChunkBytes - segment.committedEnd, kCommitStepBytes),
                            guard - segment.committedEnd);
  if (mprotect(segment.committedEnd, size, PROT_READ | PROT_WRITE) != 0) return false;
  segment.committedEnd += size;
  return true;
}

// Extents

ExtentAllocator::ExtentIterator ExtentAllocator::insertExtent(std::byte* address, std::size_t size,
                                                              Segment& segment) {
  try {
    FreeIndex index{{size, address}};
    return extents_.emplace(address, Extent{size, 0, &segment, index.extract(index.begin())}).first;
  } catch (const std::bad_alloc&) {
    return extents_.end();
  }
}

// Shortens `extent` to `size`, and returns the rest.
ExtentAllocator::ExtentIterator ExtentAllocator::splitExtent(ExtentIterator extent,
                                                             std::size_t size) {
  Extent& prefix = extent->second;
  const auto suffix = insertExtent(extent->first + size, prefix.size - size, *prefix.segment);
  if (suffix == extents_.end()) return suffix;
  suffix->second.dirtyBytes = std::max(prefix.dirtyBytes, size) - size;
  prefix.size = size;
  return suffix;
}

void ExtentAllocator::mergeWithNext(ExtentIterator extent) {
  const auto next = std::next(extent);
  if (next->second.dirtyBytes > 0)
    extent->second.dirtyBytes = extent->second.size + next->second.dirtyBytes;
  extent->second.size += next->second.size;
  extents_.erase(next);
}

// Allocates the first `size` bytes of a free extent.
bool ExtentAllocator::allocatePrefix(ExtentIterator extent, std::size_t size) {
  if (!commitPages(*extent->second.segment, extent->first + size)) return false;
  markAllocated(extent);
  if (size == extent->second.size) return true;
  const auto suffix = splitExtent(extent, size);
  markFree(suffix != extents_.end() ? suffix : extent);
  return suffix != extents_.end();
}

void ExtentAllocator::markAllocated(ExtentIterator extent) {
  extent->second.indexNode = freeIndex_.extract({extent->second.size, extent->first});
  dirtyBytes_ -= extent->second.dirtyBytes;
}

void ExtentAllocator::markFree(ExtentIterator extent) {
  FreeIndex::node_type node = std::exchange(extent->second.indexNode, {});
  node.value() = {extent->second.size, extent->first};
  freeIndex_.insert(std::move(node));
  dirtyBytes_ += extent->second.dirtyBytes;
}

bool ExtentAllocator::isFreeNeighbor(ExtentIterator extent, ExtentIterator neighbor) const {
  return neighbor != extents_.end() && neighbor->second.isFree() &&
         neighbor->second.segment == extent->second.segment;
}

// Returns a free extent's pages to the system.
void ExtentAllocator::purgeExtent(ExtentIterator extent) {
  const std::size_t size = std::exchange(extent->second.dirtyBytes, 0);
  zeroByDiscarding({extent->first, size});
  dirtyBytes_ -= size;
}

}  // namespace hotglass::runtime
