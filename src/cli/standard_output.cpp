#include "cli/standard_output.h"

#include <new>
#include <utility>

namespace hotglass::cli {
namespace {

ssize_t writeToOutput(void* cookie, const char* bytes, std::size_t size) {
  Output& output = *static_cast<Output*>(cookie);
  output.write({bytes, size});
  output.flush();
  return output.error() == 0 ? static_cast<ssize_t>(size) : 0;
}

}  // namespace

StandardOutputRedirection::StandardOutputRedirection(Output& output) : previous_(stdout) {
  std::FILE* stream = fopencookie(&output, "w", {.write = writeToOutput});
  if (stream == nullptr) throw std::bad_alloc();
  std::setvbuf(stream, nullptr, _IOLBF, 0);
  stdout = stream;
}

StandardOutputRedirection::~StandardOutputRedirection() {
  std::fclose(std::exchange(stdout, previous_));
}

}  // namespace hotglass::cli
