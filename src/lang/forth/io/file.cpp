#include "lang/forth/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "lang/forth/io/paths.h"
#include "runtime/context.h"
#include "support/child_process.h"
#include "support/descriptor_io.h"

namespace hotglass::forth {

bool hasPendingInterrupt(runtime::Context& context) {
  if (!context.takeInterrupt()) return false;
  context.interrupt();
  return true;
}

Cell File::open(int flags) {
  constexpr mode_t kReadAndWriteForAll = 0666;
  const std::optional<std::string> systemPath = toSystemPath(path_);
  if (!systemPath) return iorOf(errno);
  // Opening a FIFO blocks until its other end is open.
  while ((descriptor_ = ::open(systemPath->c_str(), flags | O_CLOEXEC, kReadAndWriteForAll)) < 0) {
    if (errno != EINTR) return iorOf(errno);
    if (hasPendingInterrupt(context_)) return kUserInterrupt;
  }
  isReadable_ = (flags & O_ACCMODE) != O_WRONLY;
  isWritable_ = (flags & O_ACCMODE) != O_RDONLY;
  if (struct stat status{}; fstat(descriptor_, &status) == 0) {
    mayBlock_ = !S_ISREG(status.st_mode);
    isTerminal_ = S_ISCHR(status.st_mode) && isatty(descriptor_) != 0;
  }
  return 0;
}

Cell File::openPipe(bool isForWriting) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return iorOf(errno);
  descriptor_ = ends[isForWriting ? 1 : 0];
  isWritable_ = isForWriting;
  isReadable_ = !isForWriting;
  const int childEnd = ends[isForWriting ? 0 : 1];
  child_ = spawnShell(path_, {childEnd, isForWriting ? STDIN_FILENO : STDOUT_FILENO});
  const Cell ior = child_ < 0 ? iorOf(errno) : 0;
  ::close(childEnd);
  return ior;
}

Cell File::close() {
  if (descriptor_ < 0) return 0;
  Cell ior = flush();
  // Linux releases the descriptor even if close() is interrupted.
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR && ior == 0)
    ior = iorOf(errno);
  if (child_ > 0) waitStatus_ = waitForChild(child_);
  return ior == 0 && waitStatus_ < 0 ? iorOf(errno) : ior;
}

void File::fillInput() {
  if (!input_) input_ = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  unread_ = {input_.get(), readDescriptor({input_.get(), nextReadBytes_})};
  nextReadBytes_ = std::min(2 * nextReadBytes_, kBufferBytes);
}

std::size_t File::readInChunks(std::span<char> destination) {
  std::span<char> rest = destination;
  while (!rest.empty()) {
    std::size_t count = 0;
    if (unread_.empty() && rest.size() >= nextReadBytes_) {
      count = readDescriptor(rest);
    } else {
      count = peek().copy(rest.data(), rest.size());
      consume(count);
    }
    if (count == 0) break;
    rest = rest.subspan(count);
  }
  return destination.size() - rest.size();
}

std::size_t File::readDescriptor(std::span<char> destination) {
  flushDeferringError();
  outputLimit_ = 0;
  std::ptrdiff_t count = isReadable_ ? -EINTR : -EBADF;
  while (count == -EINTR && waitForInput()) count = readSome(descriptor_, destination);
  hasReachedEnd_ = count == 0;
  if (count >= 0) return count;
  readError_ = count == -EINTR ? kUserInterrupt : iorOf(-count);
  return 0;
}

// Returns false if the program is interrupted. Another thread's interrupt sends no signal, so the
// wait has a timeout.
bool File::waitForInput() {
  constexpr int kTimeoutMilliseconds = 20;
  pollfd request{.fd = descriptor_, .events = POLLIN};
  while (mayBlock_) {
    const int readyCount = poll(&request, 1, kTimeoutMilliseconds);
    if (readyCount > 0 || (readyCount < 0 && errno != EINTR)) break;
    if (hasPendingInterrupt(context_)) return false;
  }
  return true;
}

// Moves the descriptor back to the program's position. Input that cannot be read again is kept.
void File::discardReadAhead() {
  if (!unread_.empty() && lseek(descriptor_, -std::ssize(unread_), SEEK_CUR) >= 0) unread_ = {};
  nextReadBytes_ = kFirstReadBytes;
}

Cell File::writeWithFlush(std::string_view bytes) {
  if (bytes.empty()) return 0;
  if (!isWritable_) return iorOf(EBADF);
  if (!output_) output_ = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  discardReadAhead();
  outputLimit_ = isTerminal_ ? 0 : kBufferBytes;
  if (outputSize_ + bytes.size() > kBufferBytes) {
    if (const Cell ior = writeOutput()) return ior;
  }
  if (bytes.size() >= kBufferBytes) return iorOf(writeAllWithoutSignals(descriptor_, bytes));
  appendOutput(bytes);
  return isTerminal_ && bytes.find('\n') != bytes.npos ? writeOutput() : 0;
}

// After a failure the buffered bytes are dropped.
Cell File::writeOutput() {
  if (outputSize_ == 0) return 0;
  return iorOf(writeAllWithoutSignals(descriptor_, {output_.get(), std::exchange(outputSize_, 0)}));
}

void File::flushDeferringError() {
  if (const Cell ior = writeOutput()) deferredError_ = ior;
}

Cell File::flush() {
  flushDeferringError();
  discardReadAhead();
  return takeDeferredError();
}

off_t File::getPosition() const {
  const off_t position = lseek(descriptor_, 0, SEEK_CUR);
  return position < 0 ? position : position - std::ssize(unread_) + static_cast<off_t>(outputSize_);
}

off_t File::getSize() {
  flushDeferringError();
  struct stat status{};
  return fstat(descriptor_, &status) == 0 ? status.st_size : -1;
}

Cell File::seek(off_t position) {
  flushDeferringError();
  if (lseek(descriptor_, position, SEEK_SET) < 0) return iorOf(errno);
  unread_ = {};
  nextReadBytes_ = kFirstReadBytes;
  hasReachedEnd_ = false;
  return 0;
}

Cell File::resize(off_t size) {
  const off_t currentSize = getSize();
  discardReadAhead();
  // ftruncate() would raise SIGXFSZ.
  if (rlimit limit{}; size > currentSize && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                      static_cast<rlim_t>(size) > limit.rlim_cur) {
    return iorOf(EFBIG);
  }
  while (ftruncate(descriptor_, size) != 0) {
    if (errno != EINTR) return iorOf(errno);
  }
  return 0;
}

}  // namespace hotglass::forth
