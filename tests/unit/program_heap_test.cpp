// ProgramHeap, against a model of its blocks.
#include "runtime/memory/program_heap.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "runtime/memory/zero_fill.h"
#include "tests/support/process.h"
#include "tests/support/random_source.h"

namespace hotglass::runtime {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

std::byte* allocateBytes(ProgramHeap& heap, std::size_t size) {
  return static_cast<std::byte*>(heap.allocate(size));
}

bool isFilledWith(const std::byte* bytes, std::size_t size, std::byte expected) {
  return size == 0 || (bytes[0] == expected && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Each block is filled with a nonzero tag, so an overlap changes another block's contents.
TEST(ProgramHeap, MatchesModelUnderRandomOperations) {
  struct Block {
    std::byte* address = nullptr;
    std::size_t size = 0;
  };
  ProgramHeap heap;
  harness::RandomSource random(1);
  std::array<Block, 255> blocks;
  for (int step = 0; step < 20'000; ++step) {
    const int index = random.drawBelow(blocks.size());
    const auto tag = static_cast<std::byte>(index + 1);
    Block& block = blocks[index];
    const std::size_t size = random.drawOneIn(3)
                                 ? block.size + random.drawBelow(40)
                                 : random.drawBelow(std::size_t{2} << random.drawBelow(20));
    ASSERT_TRUE(isFilledWith(block.address, block.size, tag)) << "step " << step;
    if (block.address != nullptr && random.drawOneIn(3)) {
      ASSERT_FALSE(heap.release(block.address + 8));
      ASSERT_TRUE(heap.release(block.address));
      ASSERT_FALSE(heap.release(block.address));
      block = {};
      continue;
    }
    const std::size_t keptSize = std::min(size, block.size);
    block = {block.address == nullptr ? allocateBytes(heap, size)
                                      : static_cast<std::byte*>(heap.resize(block.address, size)),
             size};
    ASSERT_NE(block.address, nullptr);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.address) % 16, 0);
    ASSERT_TRUE(isFilledWith(block.address, keptSize, tag)) << "step " << step;
    ASSERT_TRUE(isFilledWith(block.address + keptSize, size - keptSize, {})) << "step " << step;
    std::fill_n(block.address, size, tag);
  }
}

TEST(ProgramHeap, AcceptsOnlyAllocatedAddressesInEverySizeClass) {
  for (std::size_t size = 0; size < 20'000; size += 1 + size / 9) {
    ProgramHeap heap;
    std::set<std::byte*> blocks;
    for (std::size_t total = 0; total < 100'000; total += size + 16)
      ASSERT_TRUE(blocks.insert(allocateBytes(heap, size)).second);
    std::byte* const first = *blocks.begin();
    for (std::byte* address = first; address < first + 200'000; address += 8)
      ASSERT_EQ(heap.release(address), blocks.contains(address)) << "size " << size;
  }
}

TEST(ProgramHeap, ZeroesMemoryThatAnOverrunWrote) {
  ProgramHeap heap;
  std::byte* block = allocateBytes(heap, 24);
  std::fill_n(block - 100, 300'000, std::byte{0xFF});
  for (const std::size_t size : {24, 24, 0, 3000, 100'000})
    EXPECT_TRUE(isFilledWith(allocateBytes(heap, size), size, {})) << "size " << size;
  EXPECT_TRUE(isFilledWith(static_cast<std::byte*>(heap.resize(block, 32)) + 24, 8, {}));
}

TEST(ProgramHeap, MovesInterleavedGrowingBlocksLogarithmicallyOften) {
  ProgramHeap heap;
  std::array<void*, 3> blocks{heap.allocate(0), heap.allocate(0), heap.allocate(0)};
  int moveCount = 0;
  for (std::size_t size = 1000; size < 8 * kMebibyte; size += 1000) {
    for (void*& block : blocks) {
      void* resized = heap.resize(block, size);
      moveCount += std::exchange(block, resized) != resized ? 1 : 0;
    }
  }
  EXPECT_LT(moveCount, 150);
}

TEST(ProgramHeap, ReturnsFreedAndUntouchedPagesToTheSystem) {
  if (harness::isEmulated()) GTEST_SKIP() << "residency is the emulator's";
  constexpr std::size_t kSize = ExtentAllocator::kMaxDirtyBytes + kMebibyte;
  ProgramHeap heap;
  const std::span block(allocateBytes(heap, kSize), kSize);
  EXPECT_FALSE(isMostlyResident(block));
  std::ranges::fill(block, std::byte{1});
  EXPECT_TRUE(isMostlyResident(block));
  heap.release(block.data());
  EXPECT_FALSE(isMostlyResident(block));
}

TEST(ProgramHeap, LeavesABlockUnchangedIfResizingFails) {
  ProgramHeap heap;
  for (const std::size_t size : {std::size_t{10}, kMebibyte}) {
    std::byte* block = allocateBytes(heap, size);
    std::fill_n(block, size, std::byte{7});
    EXPECT_EQ(heap.resize(block, SIZE_MAX), nullptr);
    EXPECT_TRUE(isFilledWith(block, size, std::byte{7}));
    EXPECT_TRUE(heap.release(block));
  }
}

}  // namespace
}  // namespace hotglass::runtime
