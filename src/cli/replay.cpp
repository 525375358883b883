#include "cli/replay.h"

namespace hotglass::cli {

Feed Replay::newFeed() {
  return [this, next = std::size_t{0}](std::span<char> buffer) mutable -> std::ptrdiff_t {
    if (next == kept_.size() && !hasEnded_) {
      readMore();
      if (source_.error() != 0) return -source_.error();
    }
    const std::size_t count = kept_.copy(buffer.data(), buffer.size(), next);
    next += count;
    return static_cast<std::ptrdiff_t>(count);
  };
}

void Replay::readMore() {
  const auto began = std::chrono::steady_clock::now();
  do {
    const int byte = source_.get();
    hasEnded_ = byte == Input::kEnd && source_.error() == 0;
    if (byte != Input::kEnd) kept_ += static_cast<char>(byte);
  } while (source_.hasBuffered());
  waitingTime_ += std::chrono::steady_clock::now() - began;
}

}  // namespace hotglass::cli
