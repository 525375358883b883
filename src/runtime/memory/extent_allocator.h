// The heap's page-level allocator: best fit with coalescing, in segments of reserved address space.
//
// Its metadata is outside the segments, which have a guard at each end. Each new segment is mapped
// below the earlier ones, so the order of addresses depends only on the sequence of calls, and not
// on what else the process has mapped. No member throws.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace hotglass::runtime {

class ExtentAllocator {
 public:
  // Every extent's address and size are multiples of this, and it is one of every page size.
  static constexpr std::size_t kChunkBytes = 64 << 10;

  // Freed pages stay resident for reuse, up to this total.
  static constexpr std::size_t kMaxDirtyBytes = 32 << 20;

  struct Allocation {
    std::byte* address;  // The contents are unspecified.
    bool isDirty;        // Whether its pages may be resident.
  };

  ExtentAllocator();
  ExtentAllocator(const ExtentAllocator&) = delete;
  ExtentAllocator& operator=(const ExtentAllocator&) = delete;
  ~ExtentAllocator();

  std::optional<Allocation> allocateExtent(std::size_t size);
  void freeExtent(std::byte* address);

  // Changes the size in place. Returns false, with nothing changed, if that is impossible.
  bool resizeExtent(std::byte* address, std::size_t size);

  // Whether RLIMIT_AS makes address space scarce.
  bool hasAddressSpaceLimit() const { return hasAddressSpaceLimit_; }

 private:
  struct Segment {
    std::byte* base;
    std::size_t size;
    std::byte* committedEnd;  // From here on the pages are inaccessible.
  };

  using FreeIndex = std::set<std::pair<std::size_t, std::byte*>>;  // By size, then by address.

  struct Extent {
    std::size_t size;
    std::size_t dirtyBytes;  // Of a free extent: the length of the prefix that may be resident.
    Segment* segment;
    FreeIndex::node_type indexNode;  // Kept while allocated, so that freeing needs no memory.

    bool isFree() const { return indexNode.empty(); }
  };

  using ExtentIterator = std::map<std::byte*, Extent>::iterator;

  bool addSegment(std::size_t extentSize);
  bool removeSegmentIfUnused(ExtentIterator extent);
  static bool commitPages(Segment& segment, std::byte* end);

  // These take and return allocated extents, and end() if there is no memory for metadata.
  ExtentIterator insertExtent(std::byte* address, std::size_t size, Segment& segment);
  ExtentIterator splitExtent(ExtentIterator extent, std::size_t size);
  void mergeWithNext(ExtentIterator extent);

  bool allocatePrefix(ExtentIterator extent, std::size_t size);
  void markAllocated(ExtentIterator extent);
  void markFree(ExtentIterator extent);
  bool isFreeNeighbor(ExtentIterator extent, ExtentIterator neighbor) const;
  void purgeExtent(ExtentIterator extent);

  bool hasAddressSpaceLimit_;
  std::map<std::byte*, Segment> segments_;
  std::map<std::byte*, Extent> extents_;
  FreeIndex freeIndex_;
  std::size_t dirtyBytes_ = 0;  // Of all free extents.
};

}  // namespace hotglass::runtime
