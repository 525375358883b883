#include "runtime/memory/zero_fill.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "support/mapping.h"

namespace hotglass::runtime {
namespace {

// Below this, memset is faster than a system call.
constexpr std::size_t kMinDiscardedBytes = 16 << 10;

std::span<std::byte> getWholePages(std::span<std::byte> bytes) {
  const std::size_t pageBytes = pageSize();
  const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
  bytes = bytes.subspan(std::min(roundUp(address, pageBytes) - address, bytes.size()));
  return bytes.first(bytes.size() / pageBytes * pageBytes);
}

}  // namespace

void zeroByDiscarding(std::span<std::byte> bytes) {
  if (bytes.size() >= kMinDiscardedBytes) {
    // madvise fails on locked memory.
    const std::span<std::byte> pages = getWholePages(bytes);
    if (!pages.empty() && madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0) {
      std::fill(bytes.data(), pages.data(), std::byte{});
      bytes = {pages.data() + pages.size(), bytes.data() + bytes.size()};
    }
  }
  std::memset(bytes.data(), 0, bytes.size());
}

bool isMostlyResident(std::span<std::byte> bytes) {
  const std::size_t pageBytes = pageSize();
  const std::span<std::byte> pages = getWholePages(bytes);
  const std::size_t pageCount = pages.size() / pageBytes;
  std::size_t residentCount = 0;
  std::array<unsigned char, 4096> flags;
  for (std::size_t first = 0; first < pageCount; first += flags.size()) {
    const std::size_t count = std::min(flags.size(), pageCount - first);
    if (mincore(&pages[first * pageBytes], count * pageBytes, flags.data()) != 0) return false;
    for (const unsigned char flag : std::span(flags).first(count)) residentCount += flag & 1;
  }
  return 2 * residentCount >= pageCount;
}

}  // namespace hotglass::runtime
