#include "support/streams.h"

#include <algorithm>
#include <cerrno>
#include <new>

#include "support/descriptor_io.h"
#include "support/source.h"

namespace hotglass {

Sink descriptorSink(int descriptor) {
  return [descriptor](std::string_view bytes) { return writeAll(descriptor, bytes); };
}

Sink stringSink(std::string& target) {
  return [&target](std::string_view bytes) {
    target += bytes;
    return 0;
  };
}

Feed descriptorFeed(int descriptor) {
  return [descriptor](std::span<char> buffer) { return readSome(descriptor, buffer); };
}

Feed stringFeed(std::string text) {
  return [text = std::move(text), next = std::size_t{0}](std::span<char> buffer) mutable {
    const std::size_t count = text.copy(buffer.data(), buffer.size(), next);
    next += count;
    return static_cast<std::ptrdiff_t>(count);
  };
}

Output::Output(Sink sink, Buffering buffering) : sink_(std::move(sink)), buffering_(buffering) {
  buffer_.reserve(kCapacity);
}

void Output::write(std::string_view bytes) {
  const bool endsLine = buffering_ == Buffering::Lines && bytes.find('\n') != bytes.npos;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kCapacity - buffer_.size());
    buffer_ += part;
    bytes.remove_prefix(part.size());
    if (buffer_.size() >= kCapacity) flush();
  }
  if (endsLine) flush();
}

void Output::flush() {
  try {
    if (error_ == 0 && !buffer_.empty()) error_ = sink_(buffer_);
  } catch (const std::bad_alloc&) {
    error_ = ENOMEM;
  }
  buffer_.clear();
}

Input::Input(Feed feed, Output* tied) : feed_(std::move(feed)), tied_(tied) {
  buffer_.reserve(kCapacity);
}

bool Input::refill() {
  if (tied_ != nullptr) tied_->flush();
  buffer_.resize(kCapacity);
  std::ptrdiff_t count = 0;
  try {
    count = feed_(buffer_);
  } catch (const std::bad_alloc&) {
    count = -ENOMEM;
  }
  error_ = count < 0 ? static_cast<int>(-count) : 0;
  buffer_.resize(std::max<std::ptrdiff_t>(count, 0));
  next_ = 0;
  return count > 0;
}

bool Input::readLine(std::string& line) {
  line.clear();
  int byte = get();
  if (byte == kEnd) return false;
  for (; byte != kEnd && byte != '\n'; byte = get()) {
    if (line.size() == kMaxSourceBytes) {
      error_ = EFBIG;
      return false;
    }
    line += static_cast<char>(byte);
  }
  if (line.ends_with('\r')) line.pop_back();
  return true;
}

std::string Input::readAll() {
  std::string text;
  do {
    if (text.size() + buffer_.size() - next_ > kMaxSourceBytes) {
      error_ = EFBIG;
      break;
    }
    text.append(buffer_, next_);
  } while (refill());
  return text;
}

}  // namespace hotglass
