#include "runtime/memory/code_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <new>

#include "support/cancellation.h"

namespace hotglass::runtime {
namespace {

// A write or a truncation beyond RLIMIT_FSIZE would raise SIGXFSZ.
bool isWithinFileSizeLimit(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

// Avoids descriptors 0 to 2, so that output to a closed standard stream cannot reach the code.
int createMemoryFile() {
  const int descriptor = memfd_create("hotglass", MFD_CLOEXEC);
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return duplicate;
}

}  // namespace

std::unique_ptr<CodeFile> CodeFile::create(std::size_t size) {
  std::unique_ptr<CodeFile> file(new CodeFile);
  if (!file->open(size) || !file->map(nullptr, size, 0)) return nullptr;
  return file;
}

std::unique_ptr<CodeFile> CodeFile::createInPlace(Bytes pages) {
  std::unique_ptr<CodeFile> file(new CodeFile);
  if (!file->open(pages.size()) ||
      pwrite(file->descriptor_, pages.data(), pages.size(), 0) != std::ssize(pages) ||
      !file->map(pages.data(), pages.size(), MAP_FIXED)) {
    return nullptr;
  }
  return file;
}

CodeFile::~CodeFile() {
  const CancellationGuard cancellationGuard;
  if (ownsDescriptor()) close(descriptor_);
  if (sharedWriteCount_ != nullptr) munmap(sharedWriteCount_, sizeof(WriteCount));
}

bool CodeFile::write(const std::uint8_t* address, Bytes code) {
  if (!sharedWriteCount_->compare_exchange_strong(writeCount_, writeCount_ + 1)) return false;
  ++writeCount_;
  return ownsDescriptor() && isWithinFileSizeLimit(pages_.size()) &&
         pwrite(descriptor_, code.data(), code.size(), address - pages_.data()) == std::ssize(code);
}

bool CodeFile::open(std::size_t size) {
  if (!isWithinFileSizeLimit(size)) return false;
  const int descriptor = createMemoryFile();
  if (descriptor < 0) return false;
  if (lseek(descriptor, getMarkerOffset(), SEEK_SET) != getMarkerOffset()) {
    close(descriptor);
    return false;
  }
  descriptor_ = descriptor;

  void* sharedPage =
      mmap(nullptr, sizeof(WriteCount), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (sharedPage == MAP_FAILED) return false;
  sharedWriteCount_ = new (sharedPage) WriteCount(0);
  return ftruncate(descriptor_, static_cast<off_t>(size)) == 0;
}

bool CodeFile::map(const void* address, std::size_t size, int flags) {
  void* pages = mmap(const_cast<void*>(address), size, PROT_READ | PROT_EXEC, MAP_SHARED | flags,
                     descriptor_, 0);
  if (pages == MAP_FAILED) return false;
  pages_ = {static_cast<const std::uint8_t*>(pages), size};
  return true;
}

// pwrite() ignores the file offset, so that can identify the open file, at half the cost of
// fstat(). The marker is beyond the size of any real file, and unique to this object.
off_t CodeFile::getMarkerOffset() const {
  constexpr off_t kBase = off_t{1} << 62;
  return kBase | static_cast<off_t>(reinterpret_cast<std::uintptr_t>(this) >> 2);
}

bool CodeFile::ownsDescriptor() const {
  return lseek(descriptor_, 0, SEEK_CUR) == getMarkerOffset();
}

}  // namespace hotglass::runtime
