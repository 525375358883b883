// Sends what a program writes to the C library's stdout to an Output.
#pragma once

#include <cstdio>

#include "support/streams.h"

namespace hotglass::cli {

// The stream is line-buffered, and `output` is flushed with it, so a program that calls exit() or
// is killed loses no complete line.
class StandardOutputRedirection {
 public:
  explicit StandardOutputRedirection(Output& output);
  StandardOutputRedirection(const StandardOutputRedirection&) = delete;
  ~StandardOutputRedirection();

 private:
  std::FILE* previous_;
};

}  // namespace hotglass::cli
