#include "runtime/memory/program_heap.h"

#include <algorithm>
#include <new>
#include <numeric>

#include "runtime/memory/zero_fill.h"
#include "support/mapping.h"

namespace hotglass::runtime {
namespace {

constexpr std::size_t kChunkBytes = ExtentAllocator::kChunkBytes;
constexpr std::size_t kMaxBlockBytes = std::size_t{1} << 39;

// A block that has to move to grow gets spare capacity, which makes the total copying linear: a
// quarter of its size, and if address space is plentiful, three times its size up to this limit.
constexpr std::size_t kMaxExtraSpareBytes = 512 << 20;

// A reused extent up to this size is zeroed by memset without asking which pages are resident.
constexpr std::size_t kMaxUncheckedBytes = 256 << 10;

// Zeroing keeps pages resident even if the program has stopped using them, so every so many reuses
// they are discarded.
constexpr std::uint32_t kReusesPerDiscard = 256;

constexpr std::size_t kCopyStepBytes = 1 << 20;

bool isAllZero(std::span<const std::byte> bytes) {
  return bytes[0] == std::byte{} &&
         std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

// `target` is zeroed, so pages that the program never touched need not become resident. A large
// source is discarded on the way, so that the two are never resident together.
void moveContents(std::span<std::byte> source, std::byte* target) {
  constexpr std::size_t kPageBytes = 4096;
  for (std::size_t start = 0; start < source.size(); start += kCopyStepBytes) {
    const std::size_t end = std::min(start + kCopyStepBytes, source.size());
    for (std::size_t offset = start; offset < end; offset += kPageBytes) {
      const std::span<std::byte> page = source.subspan(offset, std::min(kPageBytes, end - offset));
      if (!isAllZero(page)) std::memcpy(target + offset, page.data(), page.size());
    }
    if (source.size() > kCopyStepBytes) zeroByDiscarding(source.subspan(start, end - start));
  }
}

}  // namespace

void* ProgramHeap::allocateUncached(std::size_t size) noexcept {
  if (size > kMaxSmallBytes) return allocateLargeBlock(size, size);
  Slab* slab = partialSlabs_[computeSizeClass(size)];
  return slab != nullptr ? allocateSlot(*slab, size) : allocateInNewSlab(size);
}

bool ProgramHeap::releaseUncached(void* block) noexcept {
  Slab* slab = findSlab(block);
  return slab != nullptr ? releaseFromSlab(*slab, block) : releaseLargeBlock(block);
}

void* ProgramHeap::resize(void* block, std::size_t size) noexcept {
  auto* const address = static_cast<std::byte*>(block);
  const bool isChunkAligned = reinterpret_cast<std::uintptr_t>(block) % kChunkBytes == 0;
  const auto large = isChunkAligned ? largeBlocks_.find(block) : largeBlocks_.end();
  if (large == largeBlocks_.end()) {
    Slab* slab = findSlab(block);
    return slab != nullptr ? resizeSmallBlock(*slab, address, size) : nullptr;
  }
  if (size > kMaxBlockBytes) return nullptr;
  if (size <= kMaxSmallBytes / 2) {
    if (void* moved = moveLargeBlock(address, large->second.size, size)) return moved;
  }
  if (resizeInPlace(address, large->second, size)) return block;
  return moveLargeBlock(address, large->second.size, size);
}

// Small blocks

ProgramHeap::Slab* ProgramHeap::findSlab(const void* block) {
  const std::uintptr_t chunkNumber = getChunkNumber(block);
  SlabCacheEntry& entry = slabCache_[chunkNumber % slabCache_.size()];
  if (entry.chunkNumber != chunkNumber) {
    const auto found = slabs_.find(chunkNumber);
    if (found == slabs_.end()) return nullptr;
    entry = {chunkNumber, &found->second};
  }
  return entry.slab;
}

[[gnu::noinline]] void* ProgramHeap::allocateInNewSlab(std::size_t size) {
  static_assert(computeSizeClass(kMaxLinearClassBytes + 1) ==
                computeSizeClass(kMaxLinearClassBytes) + 1);
  static_assert(computeSizeClass(kMaxSmallBytes) + 1 == kSizeClassCount);
  const std::size_t classSpacing =
      size <= kMaxLinearClassBytes ? kAlignment : std::bit_ceil(size) / 8;
  const std::uint32_t slotBytes = std::max(roundUp(size, classSpacing), kAlignment);
  const std::size_t slotCount = kSlabBytes / slotBytes;

  const auto allocation = extents_.allocateExtent(kSlabBytes);
  if (!allocation) return nullptr;
  try {
    // The extra state is that of the remainder after the last slot, which is never allocated.
    std::vector<std::uint16_t> states(slotCount + 1, kFreeFlag + kNoSlot);
    std::iota(states.begin(), states.end() - 2, kFreeFlag + 1);
    Slab& slab = slabs_[getChunkNumber(allocation->address)];
    slab = {.address = allocation->address,
            .slotBytes = slotBytes,
            .slotBytesReciprocal = UINT32_MAX / slotBytes + 1,
            .sizeClass = static_cast<std::uint32_t>(computeSizeClass(size)),
            .slotStates = std::move(states)};
    if (size <= kMaxLinearClassBytes) slab.cache = &blockCaches_[slab.sizeClass];
    linkSlab(slab);
    return allocateSlot(slab, size);
  } catch (const std::bad_alloc&) {
    extents_.freeExtent(allocation->address);
    return nullptr;
  }
}

// Follows the release of a slot, which now links to `nextFreeSlot`. An empty slab is kept if its
// class has no other with a free slot.
void ProgramHeap::relinkSlab(Slab& slab, std::uint32_t nextFreeSlot) noexcept {
  if (nextFreeSlot == kNoSlot) linkSlab(slab);
  if (slab.allocatedCount == 0 && (slab.previous != nullptr || slab.next != nullptr))
    removeSlab(slab);
}

void ProgramHeap::removeSlab(Slab& slab) {
  const std::uintptr_t chunkNumber = getChunkNumber(slab.address);
  unlinkSlab(slab);
  extents_.freeExtent(slab.address);
  slabCache_[chunkNumber % slabCache_.size()] = {};
  slabs_.erase(chunkNumber);
}

// A block stays in its slot while it fills at least half of that.
void* ProgramHeap::resizeSmallBlock(Slab& slab, std::byte* block, std::size_t size) {
  std::uint16_t* state = findSlotState(slab, block);
  if (state == nullptr) return nullptr;
  std::uint16_t& blockSize = *state;
  const std::size_t slotBytes = slab.slotBytes;
  const bool isShrunkByHalf = size < blockSize && size + kAlignment < slotBytes / 2;
  if (size > slotBytes || isShrunkByHalf) {
    if (void* moved = allocate(size)) {
      std::memcpy(moved, block, std::min<std::size_t>(size, blockSize));
      releaseFromSlab(slab, block);
      return moved;
    }
    if (size > slotBytes) return nullptr;
  }
  if (size > blockSize) std::memset(block + blockSize, 0, size - blockSize);
  blockSize = size;
  return block;
}

// Large blocks

std::byte* ProgramHeap::allocateLargeBlock(std::size_t size, std::size_t capacity) {
  if (size > kMaxBlockBytes) return nullptr;
  capacity = roundUp(capacity, kChunkBytes);
  const auto allocation = extents_.allocateExtent(capacity);
  if (!allocation) return nullptr;
  try {
    largeBlocks_[allocation->address] = {size, size, capacity};
  } catch (const std::bad_alloc&) {
    extents_.freeExtent(allocation->address);
    return nullptr;
  }

  // Even an extent that was never allocated may hold what an overrun wrote.
  const std::span<std::byte> bytes(allocation->address, size);
  if (allocation->isDirty && shouldKeepPages(bytes)) {
    std::memset(bytes.data(), 0, size);
  } else {
    zeroByDiscarding(bytes);
  }
  return bytes.data();
}

// Whether memset is likely to cost less than the page faults that follow a discard.
bool ProgramHeap::shouldKeepPages(std::span<std::byte> dirtyBytes) {
  if (dirtyBytes.size() <= kMaxUncheckedBytes) return true;
  return dirtyBytes.size() <= ExtentAllocator::kMaxDirtyBytes &&
         ++residencyCheckCount_ % kReusesPerDiscard != 0 && isMostlyResident(dirtyBytes);
}

bool ProgramHeap::releaseLargeBlock(void* block) {
  if (largeBlocks_.erase(block) == 0) return false;
  extents_.freeExtent(static_cast<std::byte*>(block));
  return true;
}

// Spare capacity is given up only once the size has halved, so that a block whose size goes up and
// down does not move each time.
bool ProgramHeap::resizeInPlace(std::byte* address, LargeBlock& block, std::size_t size) {
  if (size > block.capacity || size <= block.peakSize / 2) {
    const std::size_t capacity = std::max(roundUp(size, kChunkBytes), kChunkBytes);
    if (extents_.resizeExtent(address, capacity)) {
      block.capacity = capacity;
      block.peakSize = size;
    }
    if (size > block.capacity) return false;
  }
  if (size > block.size) zeroByDiscarding({address + block.size, size - block.size});
  block.size = size;
  block.peakSize = std::max(block.peakSize, size);
  return true;
}

void* ProgramHeap::moveLargeBlock(std::byte* address, std::size_t oldSize, std::size_t size) {
  void* moved = nullptr;
  if (size > kMaxSmallBytes) {
    const std::size_t capacity = size + size / 4;
    if (!extents_.hasAddressSpaceLimit())
      moved = allocateLargeBlock(size, capacity + std::min(3 * size, kMaxExtraSpareBytes));
    if (moved == nullptr) moved = allocateLargeBlock(size, capacity);
  }
  if (moved == nullptr) moved = allocate(size);
  if (moved == nullptr) return nullptr;
  moveContents({address, std::min(oldSize, size)}, static_cast<std::byte*>(moved));
  releaseLargeBlock(address);
  return moved;
}

}  // namespace hotglass::runtime
