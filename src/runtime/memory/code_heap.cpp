// The heap is a set of fixed-size chunks, each the mapping of a CodeFile. One chunk is open, and
// functions are bump-allocated in its free ranges. Where memory files are refused, each function
// gets private pages.
//
// Invariant: code is never written over other code in the same mapping. A forked process may still
// run the old code, another core may have prefetched it, and Valgrind and qemu cache translations
// of it. So freed memory is reused only by replacing a chunk's file with a copy, which the kernel
// and those tools treat as a new mapping.
#include "runtime/memory/code_heap.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "codegen/codegen.h"
#include "codegen/processor.h"
#include "runtime/memory/code_file.h"
#include "support/cancellation.h"
#include "support/mapping.h"

namespace hotglass::runtime {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
constexpr std::size_t kGranuleBytes = codegen::kCodeAlignment;

// Larger functions get private pages.
constexpr std::size_t kMaxPackedBytes = kChunkBytes / 4;

// A chunk is reopened only if that yields this much, which amortizes the cost of copying it.
constexpr std::size_t kMinReusableBytes = kChunkBytes / 2;

// Makes every core discard the instructions that it has already fetched. It is also a full memory
// barrier on each of them.
bool synchronizeCores() {
  const auto request = [](int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; };
  return request(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) ||
         (request(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) &&
          request(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE));
}

// Lets any thread run the code as soon as it learns the address, with no barrier of its own.
// Flushing reaches every core's cache, but only this core's pipeline.
bool publish(Bytes code) {
  char* first = reinterpret_cast<char*>(const_cast<std::uint8_t*>(code.data()));
  __builtin___clear_cache(first, first + code.size());
  return codegen::fetchesNewCodeUnasked() || __libc_single_threaded != 0 || synchronizeCores();
}

const std::uint8_t* installOnOwnPages(Bytes code) {
  void* pages =
      mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  std::memcpy(pages, code.data(), code.size());
  if (mprotect(pages, code.size(), PROT_READ | PROT_EXEC) == 0) {
    return static_cast<const std::uint8_t*>(pages);
  }
  munmap(pages, code.size());
  return nullptr;
}

void unmap(Bytes pages) { munmap(const_cast<std::uint8_t*>(pages.data()), pages.size()); }

// Records which granules of a mapping hold live code.
class Chunk {
 public:
  explicit Chunk(Bytes pages) : pages_(pages), isLive_(pages.size() / kGranuleBytes) {}

  Bytes getPages() const { return pages_; }
  std::size_t getFreeBytes() const { return pages_.size() - liveBytes_; }
  bool isEmpty() const { return liveBytes_ == 0; }

  void setLive(Bytes block, bool isLive) {
    const std::size_t size = roundUp(block.size(), kGranuleBytes);
    const auto first = isLive_.begin() + (block.data() - pages_.data()) / kGranuleBytes;
    std::fill(first, first + size / kGranuleBytes, isLive);
    liveBytes_ = isLive ? liveBytes_ + size : liveBytes_ - size;
  }

  // Returns the maximal free ranges of at least `minSize` bytes.
  std::vector<Bytes> findFreeRanges(std::size_t minSize) const {
    std::vector<Bytes> ranges;
    for (auto end = isLive_.begin(); end != isLive_.end();) {
      const auto start = std::find(end, isLive_.end(), false);
      end = std::find(start, isLive_.end(), true);
      const Bytes range =
          pages_.subspan((start - isLive_.begin()) * kGranuleBytes, (end - start) * kGranuleBytes);
      if (range.size() >= minSize) ranges.push_back(range);
    }
    return ranges;
  }

 private:
  Bytes pages_;
  std::vector<bool> isLive_;
  std::size_t liveBytes_ = 0;
};

class Heap {
 public:
  // Never destroyed: other threads may still be running code while the process exits.
  static Heap& instance() {
    static Heap& heap = *new Heap;
    return heap;
  }

  const std::uint8_t* install(Bytes code) {
    if (code.size() > kMaxPackedBytes) return installOnOwnPages(code);
    const CancellationGuard cancellationGuard;
    const std::lock_guard lock(mutex_);
    if (const std::uint8_t* address = appendToOpenChunk(code)) return address;
    closeChunk();
    if (!reopenChunk(code.size())) openNewChunk();
    if (const std::uint8_t* address = appendToOpenChunk(code)) return address;
    closeChunk();
    return installOnOwnPages(code);
  }

  void release(Bytes code) {
    const std::lock_guard lock(mutex_);
    Chunk* chunk = findChunk(code.data());
    if (chunk == nullptr) return unmap(code);
    chunk->setLive(code, false);
    if (chunk != openChunk_) unmapIfEmpty(*chunk);
  }

 private:
  // The child must not keep a descriptor with which it could change its parent's code.
  Heap() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] {
                     instance().closeChunk();
                     instance().mutex_.unlock();
                   });
  }

  Chunk* findChunk(const std::uint8_t* address) {
    const auto next = chunks_.upper_bound(address);
    if (next == chunks_.begin()) return nullptr;
    auto& [start, chunk] = *std::prev(next);
    return address < start + kChunkBytes ? &chunk : nullptr;
  }

  // Returns null if no chunk is open, or it is full or can no longer be written.
  const std::uint8_t* appendToOpenChunk(Bytes code) {
    const std::size_t size = roundUp(code.size(), kGranuleBytes);
    while (!freeRanges_.empty() && freeRanges_.back().size() < size) freeRanges_.pop_back();
    if (freeRanges_.empty()) return nullptr;
    const std::uint8_t* address = freeRanges_.back().data();
    freeRanges_.back() = freeRanges_.back().subspan(size);
    if (!openFile_->write(address, code)) return nullptr;
    openChunk_->setLive({address, size}, true);
    return address;
  }

  // Opens a chunk that has kMinReusableBytes in free ranges of at least `minSize` bytes, if any.
  bool reopenChunk(std::size_t minSize) {
    for (auto& [start, chunk] : chunks_) {
      if (chunk.getFreeBytes() < kMinReusableBytes) continue;
      std::vector<Bytes> ranges = chunk.findFreeRanges(minSize);
      std::size_t reusableBytes = 0;
      for (const Bytes range : ranges) reusableBytes += range.size();
      if (reusableBytes < kMinReusableBytes) continue;

      openFile_ = CodeFile::createInPlace(chunk.getPages());
      if (!openFile_) return false;
      openChunk_ = &chunk;
      freeRanges_ = std::move(ranges);
      return true;
    }
    return false;
  }

  void openNewChunk() {
    freeRanges_.reserve(1);
    openFile_ = CodeFile::create(kChunkBytes);
    if (!openFile_) return;
    const Bytes pages = openFile_->getPages();
    try {
      openChunk_ = &chunks_.try_emplace(pages.data(), pages).first->second;
    } catch (const std::bad_alloc&) {
      unmap(pages);
      throw;
    }
    freeRanges_.push_back(pages);
  }

  void closeChunk() {
    freeRanges_.clear();
    openFile_.reset();
    if (Chunk* chunk = std::exchange(openChunk_, nullptr)) unmapIfEmpty(*chunk);
  }

  void unmapIfEmpty(const Chunk& chunk) {
    if (!chunk.isEmpty()) return;
    const Bytes pages = chunk.getPages();
    unmap(pages);
    chunks_.erase(pages.data());
  }

  std::mutex mutex_;
  std::map<const std::uint8_t*, Chunk> chunks_;  // By start address.
  Chunk* openChunk_ = nullptr;
  std::unique_ptr<CodeFile> openFile_;
  std::vector<Bytes> freeRanges_;  // Of the open chunk; not written since its file was mapped.
};

// A fork while another thread was making the heap would leave the child waiting for it for ever.
[[maybe_unused]] const Heap& kMadeAtStart = Heap::instance();

}  // namespace

CodeBlock::CodeBlock(std::span<const std::uint8_t> code, Packing packing) {
  const std::uint8_t* address =
      packing == Packing::Dense ? Heap::instance().install(code) : installOnOwnPages(code);
  if (address == nullptr) return;
  bytes_ = {address, code.size()};
  if (!publish(bytes_)) Heap::instance().release(std::exchange(bytes_, {}));
}

CodeBlock::~CodeBlock() {
  if (!bytes_.empty()) Heap::instance().release(bytes_);
}

}  // namespace hotglass::runtime
