// The instance's input stream, with File's interface for reading. A signal ends a read only if it
// also interrupts the program.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "lang/forth/io/file.h"
#include "support/streams.h"

namespace hotglass::forth {

class StandardInput {
 public:
  StandardInput(Input& input, runtime::Context& context) : input_(input), context_(context) {}

  std::string_view peek() { return input_.hasBuffered() ? input_.peek() : fillInput(); }
  void consume(std::size_t count) { input_.consume(count); }
  std::size_t read(std::span<char> destination);

  // Reads a line of source text without its LF or CRLF. Returns false at end of input and after a
  // read error. Throws std::system_error if the line exceeds kMaxSourceBytes.
  bool readSourceLine(std::string& line);

  Cell takeReadError() { return std::exchange(readError_, 0); }
  bool hasReachedEnd() const { return hasReachedEnd_; }

 private:
  std::string_view fillInput();

  Input& input_;
  runtime::Context& context_;
  Cell readError_ = 0;
  bool hasReachedEnd_ = false;
};

}  // namespace hotglass::forth
