// A memory file that is mapped executable and filled with pwrite(). Unlike mprotect(), that does
// not disturb a thread that runs in the same page, so functions pack densely.
//
// The file descriptor is in the host's table, and the host may close it, fork without running
// fork handlers, or lower RLIMIT_FSIZE. write() detects each of those and fails without an effect.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

namespace hotglass::runtime {

class CodeFile {
 public:
  using Bytes = std::span<const std::uint8_t>;

  // Maps a new file of `size` zero bytes. Returns null if the system refuses.
  static std::unique_ptr<CodeFile> create(std::size_t size);

  // Atomically replaces the mapping `pages` by a new file with the same contents, which no other
  // process shares. Returns null, with `pages` unchanged, if the system refuses.
  static std::unique_ptr<CodeFile> createInPlace(Bytes pages);

  CodeFile(const CodeFile&) = delete;
  CodeFile& operator=(const CodeFile&) = delete;

  // Closes the descriptor. The mapping stays, and the caller unmaps it.
  ~CodeFile();

  Bytes getPages() const { return pages_; }

  // Copies `code` to `address` in getPages(). After a failure, the file must not be written again.
  bool write(const std::uint8_t* address, Bytes code);

 private:
  using WriteCount = std::atomic<std::uint64_t>;

  CodeFile() = default;

  bool open(std::size_t size);
  bool map(const void* address, std::size_t size, int flags);
  off_t getMarkerOffset() const;
  bool ownsDescriptor() const;

  int descriptor_ = -1;
  Bytes pages_;

  // The counts differ once another process has written. The first to write after a fork keeps the
  // file, since its compare-and-swap succeeds.
  WriteCount* sharedWriteCount_ = nullptr;
  std::uint64_t writeCount_ = 0;
};

}  // namespace hotglass::runtime
