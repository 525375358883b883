// A heap that a program manages by hand. It belongs to one instance, and holds only that data.
//
// A small block is a slot in a slab of its size class, and a large one is an extent of its own. All
// metadata is out of band, so an overrun can change only other blocks, and freeing an address that
// is not an allocated block is only an error. No member throws, or accesses a caller's address
// before it has found that block.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/memory/extent_allocator.h"

namespace hotglass::runtime {

class ProgramHeap {
 public:
  // Returns `size` zeroed bytes, or null if there is not enough memory.
  [[gnu::always_inline]] void* allocate(std::size_t size) noexcept {
    if (size > kMaxLinearClassBytes) [[unlikely]]
      return allocateUncached(size);
    BlockCache& cache = blockCaches_[computeSizeClass(size)];
    if (cache.count > 0) {
      const CachedBlock& block = cache.blocks[--cache.count];
      *block.state = size;
      return zeroSlot(block.address, size);
    }
    Slab* slab = partialSlabs_[computeSizeClass(size)];
    if (slab == nullptr) [[unlikely]]
      return allocateUncached(size);
    return allocateSlot(*slab, size);
  }

  // Returns false if `block` is not an allocated block.
  [[gnu::always_inline]] bool release(void* block) noexcept {
    const SlabCacheEntry& entry = slabCache_[getChunkNumber(block) % slabCache_.size()];
    if (entry.chunkNumber != getChunkNumber(block)) [[unlikely]]
      return releaseUncached(block);
    return releaseFromSlab(*entry.slab, block);
  }

  // Zeroes any bytes past the old size. Returns null, with nothing changed, if `block` is not an
  // allocated block or there is not enough memory.
  void* resize(void* block, std::size_t size) noexcept;

 private:
  static constexpr std::size_t kSlabBytes = ExtentAllocator::kChunkBytes;
  static constexpr std::size_t kAlignment = 16;
  static constexpr std::size_t kMaxLinearClassBytes = 128;
  static constexpr std::size_t kMaxSmallBytes = 16 << 10;
  static constexpr std::size_t kSizeClassCount = 37;

  // A slot's state is the size of its block, or kFreeFlag plus the index of the next free slot.
  static constexpr std::uint16_t kFreeFlag = 0x8000;
  static constexpr std::uint16_t kNoSlot = 0x7FFF;

  struct CachedBlock {
    std::byte* address;
    std::uint16_t* state;
  };

  // Recently freed blocks of one size class. Their slabs count them as allocated.
  struct alignas(sizeof(CachedBlock)) BlockCache {
    std::size_t count = 0;
    std::array<CachedBlock, 31> blocks;
  };

  struct Slab {
    std::byte* address;
    std::uint32_t slotBytes;
    std::uint32_t slotBytesReciprocal;  // 2^32 / slotBytes, rounded up.
    std::uint32_t sizeClass;
    std::uint32_t firstFreeSlot = 0;
    std::uint32_t allocatedCount = 0;
    std::vector<std::uint16_t> slotStates;
    BlockCache* cache = nullptr;  // Only the linear size classes have one.
    Slab* previous = nullptr;     // In partialSlabs_.
    Slab* next = nullptr;
  };

  struct LargeBlock {
    std::size_t size;
    std::size_t peakSize;  // Since the capacity was last reduced.
    std::size_t capacity;
  };

  struct SlabCacheEntry {
    std::uintptr_t chunkNumber = UINTPTR_MAX;
    Slab* slab = nullptr;
  };

  // Classes are kAlignment apart up to kMaxLinearClassBytes. Then each doubling has four.
  static constexpr std::size_t computeSizeClass(std::size_t size) {
    if (size <= kMaxLinearClassBytes) return (size + kAlignment - 1) / kAlignment;
    const std::size_t shift = std::bit_width(size - 1) - 3;
    return 4 * shift + ((size - 1) >> shift) - 15;
  }

  static std::uintptr_t getChunkNumber(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) / kSlabBytes;
  }

  // Two overlapping stores of a constant size are faster than a call of memset.
  [[gnu::always_inline]] static void* zeroSlot(std::byte* slot, std::size_t size) {
    const auto zeroBothEnds = [&](std::size_t storeBytes) {
      std::memset(slot + size - storeBytes, 0, storeBytes);
      return std::memset(slot, 0, storeBytes);
    };
    if (size <= 16) return std::memset(slot, 0, 16);
    if (size <= 32) return zeroBothEnds(16);
    if (size <= 64) return zeroBothEnds(32);
    return size <= 128 ? zeroBothEnds(64) : std::memset(slot, 0, size);
  }

  [[gnu::always_inline]] void* allocateSlot(Slab& slab, std::size_t size) {
    const std::size_t index = slab.firstFreeSlot;
    slab.firstFreeSlot = std::exchange(slab.slotStates[index], size) - kFreeFlag;
    ++slab.allocatedCount;
    if (slab.firstFreeSlot == kNoSlot) [[unlikely]]
      unlinkSlab(slab);
    return zeroSlot(slab.address + index * slab.slotBytes, size);
  }

  // Returns the state of the allocated slot that starts at `block`, or null. The low half of the
  // product is below kSlabBytes exactly if the offset is a multiple of the slot size.
  [[gnu::always_inline]] static std::uint16_t* findSlotState(Slab& slab, const void* block) {
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(block) % kSlabBytes;
    const std::uint64_t product = offset * slab.slotBytesReciprocal;
    std::uint16_t& state = slab.slotStates[product >> 32];
    return static_cast<std::uint32_t>(product) < kSlabBytes && state < kFreeFlag ? &state : nullptr;
  }

  [[gnu::always_inline]] bool releaseFromSlab(Slab& slab, void* block) {
    std::uint16_t* state = findSlotState(slab, block);
    if (state == nullptr) [[unlikely]]
      return false;
    if (BlockCache* cache = slab.cache; cache != nullptr && cache->count < cache->blocks.size()) {
      *state = kFreeFlag;
      cache->blocks[cache->count++] = {static_cast<std::byte*>(block), state};
      return true;
    }
    const std::uint32_t nextFreeSlot =
        std::exchange(slab.firstFreeSlot, state - slab.slotStates.data());
    *state = kFreeFlag + nextFreeSlot;
    if (--slab.allocatedCount == 0 || nextFreeSlot == kNoSlot) [[unlikely]]
      relinkSlab(slab, nextFreeSlot);
    return true;
  }

  void linkSlab(Slab& slab) {
    slab.previous = nullptr;
    slab.next = std::exchange(partialSlabs_[slab.sizeClass], &slab);
    if (slab.next != nullptr) slab.next->previous = &slab;
  }

  void unlinkSlab(const Slab& slab) {
    (slab.previous != nullptr ? slab.previous->next : partialSlabs_[slab.sizeClass]) = slab.next;
    if (slab.next != nullptr) slab.next->previous = slab.previous;
  }

  void* allocateUncached(std::size_t size) noexcept;
  bool releaseUncached(void* block) noexcept;
  void relinkSlab(Slab& slab, std::uint32_t nextFreeSlot) noexcept;

  Slab* findSlab(const void* block);
  void* allocateInNewSlab(std::size_t size);
  void removeSlab(Slab& slab);
  void* resizeSmallBlock(Slab& slab, std::byte* block, std::size_t size);

  std::byte* allocateLargeBlock(std::size_t size, std::size_t capacity);
  bool releaseLargeBlock(void* block);
  bool resizeInPlace(std::byte* address, LargeBlock& block, std::size_t size);
  void* moveLargeBlock(std::byte* address, std::size_t oldSize, std::size_t size);
  bool shouldKeepPages(std::span<std::byte> dirtyBytes);

  std::array<BlockCache, kMaxLinearClassBytes / kAlignment + 1> blockCaches_;
  std::array<Slab*, kSizeClassCount> partialSlabs_{};  // Lists of the slabs that have a free slot.
  std::array<SlabCacheEntry, 256> slabCache_{};        // Direct-mapped.
  std::unordered_map<std::uintptr_t, Slab> slabs_;     // By chunk number.
  std::unordered_map<void*, LargeBlock> largeBlocks_;
  std::uint32_t residencyCheckCount_ = 0;
  ExtentAllocator extents_;
};

}  // namespace hotglass::runtime
