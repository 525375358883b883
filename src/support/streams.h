// A running program's input and output. An instance never touches the process's own streams:
// its host decides where the bytes come from and where they go.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace hotglass {

// Takes all of the bytes and returns 0, or returns an errno value.
using Sink = std::function<int(std::string_view bytes)>;

// Fills some of the buffer and returns how much: 0 at the end, or a negated errno value.
using Feed = std::function<std::ptrdiff_t(std::span<char> buffer)>;

Sink descriptorSink(int descriptor);
Sink stringSink(std::string& target);

// Returns -EINTR when a signal arrives, so that a program waiting for input can be interrupted.
Feed descriptorFeed(int descriptor);
Feed stringFeed(std::string text);

// Buffers writes to a sink. After the first failure it discards everything. Writing never throws,
// so compiled code may do it.
class Output {
 public:
  // A terminal's user expects each line as it is finished.
  enum class Buffering { Full, Lines };

  explicit Output(Sink sink, Buffering buffering = Buffering::Full);

  void put(char byte) {
    buffer_.push_back(byte);
    if (buffer_.size() >= kCapacity || (byte == '\n' && buffering_ == Buffering::Lines)) flush();
  }
  void write(std::string_view bytes);
  void flush();

  Buffering buffering() const { return buffering_; }

  // The errno value of the first failure, or 0.
  int error() const { return error_; }

 private:
  static constexpr std::size_t kCapacity = 1 << 15;

  Sink sink_;
  Buffering buffering_;
  std::string buffer_;
  int error_ = 0;
};

// Buffers reads from a feed. get() never throws.
class Input {
 public:
  static constexpr int kEnd = -1;

  // Flushes `tied` before each read that may block, so that a prompt shows before its answer.
  explicit Input(Feed feed, Output* tied = nullptr);

  // The next byte, or kEnd at the end and on failure.
  int get() {
    if (next_ == buffer_.size() && !refill()) return kEnd;
    return static_cast<unsigned char>(buffer_[next_++]);
  }

  // The buffered bytes, without consuming them. Reads if there are none, and is empty at the end
  // and on failure.
  std::string_view peek() {
    if (next_ == buffer_.size()) refill();
    return {buffer_.data() + next_, buffer_.size() - next_};
  }
  void consume(std::size_t count) { next_ += count; }

  // Reads a line without its LF or CRLF. Returns false if there was nothing left.
  // Both of these stop with the error EFBIG at kMaxSourceBytes.
  bool readLine(std::string& line);
  std::string readAll();

  bool hasBuffered() const { return next_ < buffer_.size(); }

  // The errno value of the latest read, or 0.
  int error() const { return error_; }

 private:
  static constexpr std::size_t kCapacity = 1 << 14;

  bool refill();

  Feed feed_;
  Output* tied_;
  std::string buffer_;
  std::size_t next_ = 0;
  int error_ = 0;
};

// Everything that a host lends to a running program.
struct Streams {
  Input& input;
  Output& output;
  Output& errors;
};

}  // namespace hotglass
