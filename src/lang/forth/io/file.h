// An open file or pipe: a descriptor with an input buffer and an output buffer.
//
// A signal loses no data, and a write raises neither SIGPIPE nor SIGXFSZ. A read that waits for
// input ends when the program is interrupted. Every Cell result is an ior.
#pragma once

#include <sys/types.h>

#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "lang/forth/vm/cell.h"

namespace hotglass::runtime {
class Context;
}

namespace hotglass::forth {

// In data files and in source text. CRLF counts as one line end.
inline bool endsLine(char byte) { return byte <= '\r' && (byte == '\n' || byte == '\r'); }

// Leaves the interrupt pending, so that it also stops a program that ignores an ior.
bool hasPendingInterrupt(runtime::Context& context);

class File {
 public:
  File(runtime::Context& context, std::string path) : context_(context), path_(std::move(path)) {}
  File(const File&) = delete;
  ~File() { close(); }

  // One of these must succeed before any other call. `flags` are those of open(2).
  Cell open(int flags);
  Cell openPipe(bool isForWriting);

  // Also waits for a pipe's command.
  Cell close();
  int getWaitStatus() const { return waitStatus_; }

  // For a pipe, the command.
  const std::string& getPath() const { return path_; }

  // Returns the next bytes without consuming them: none at end of file or after a read error.
  std::string_view peek() {
    if (unread_.empty()) fillInput();
    return unread_;
  }
  void consume(std::size_t count) { unread_.remove_prefix(count); }

  // Returns the byte count, which is short only at end of file or after a read error.
  std::size_t read(std::span<char> destination) {
    if (destination.size() != 1 || unread_.empty()) return readInChunks(destination);
    destination[0] = unread_[0];
    consume(1);
    return 1;
  }

  Cell takeReadError() { return std::exchange(readError_, 0); }
  bool hasReachedEnd() const { return hasReachedEnd_; }

  Cell write(std::string_view bytes) {
    if (outputSize_ + bytes.size() >= outputLimit_) return writeWithFlush(bytes);
    appendOutput(bytes);
    return 0;
  }

  // Also reports a deferred error.
  Cell flush();

  // For a flush that the program did not request: a failure is kept for flush() or close().
  void flushDeferringError();
  Cell takeDeferredError() { return std::exchange(deferredError_, 0); }

  // These return -1 with errno set on failure.
  off_t getPosition() const;
  off_t getSize();

  Cell seek(off_t position);
  Cell resize(off_t size);

 private:
  static constexpr std::size_t kBufferBytes = 1 << 15;
  static constexpr std::size_t kFirstReadBytes = 1 << 12;

  void appendOutput(std::string_view bytes) {
    std::memcpy(output_.get() + outputSize_, bytes.data(), bytes.size());
    outputSize_ += bytes.size();
  }

  void fillInput();
  std::size_t readInChunks(std::span<char> destination);
  std::size_t readDescriptor(std::span<char> destination);
  bool waitForInput();
  void discardReadAhead();
  Cell writeWithFlush(std::string_view bytes);
  Cell writeOutput();

  runtime::Context& context_;
  std::string path_;
  int descriptor_ = -1;
  pid_t child_ = 0;
  int waitStatus_ = 0;
  bool isReadable_ = false;
  bool isWritable_ = false;
  bool mayBlock_ = true;
  bool isTerminal_ = false;

  std::unique_ptr<char[]> input_;
  std::string_view unread_;
  std::size_t nextReadBytes_ = kFirstReadBytes;  // Doubles while access is sequential.
  Cell readError_ = 0;
  bool hasReachedEnd_ = false;

  std::unique_ptr<char[]> output_;
  std::size_t outputSize_ = 0;
  std::size_t outputLimit_ = 0;  // 0 sends the next write to writeWithFlush().
  Cell deferredError_ = 0;
};

}  // namespace hotglass::forth
