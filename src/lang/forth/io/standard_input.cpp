#include "lang/forth/io/standard_input.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/source.h"

namespace hotglass::forth {

std::string_view StandardInput::fillInput() {
  std::string_view bytes = input_.peek();
  while (input_.error() == EINTR && !hasPendingInterrupt(context_)) bytes = input_.peek();
  readError_ = input_.error() == EINTR ? kUserInterrupt : iorOf(input_.error());
  hasReachedEnd_ = bytes.empty() && readError_ == 0;
  return bytes;
}

std::size_t StandardInput::read(std::span<char> destination) {
  std::size_t size = 0;
  while (size < destination.size()) {
    const std::size_t count = peek().copy(&destination[size], destination.size() - size);
    if (count == 0) break;
    consume(count);
    size += count;
  }
  return size;
}

bool StandardInput::readSourceLine(std::string& line) {
  line.clear();
  while (!line.ends_with('\n')) {
    const std::string_view bytes = peek();
    if (bytes.empty()) break;
    const std::size_t count = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    if (line.size() + count > kMaxSourceBytes) {
      throw std::system_error(EFBIG, std::generic_category(), "cannot read standard input");
    }
    line += bytes.substr(0, count);
    consume(count);
  }
  if (takeReadError() != 0 || line.empty()) return false;
  if (line.ends_with('\n')) line.pop_back();
  if (line.ends_with('\r')) line.pop_back();
  return true;
}

}  // namespace hotglass::forth
