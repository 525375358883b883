// The process's standard streams.
#pragma once

#include "support/streams.h"

namespace hotglass::cli {

// For after a program's text has been read: a failure must not pass for its end.
void throwIfUnreadable(const Input& input);

class Console {
 public:
  Console();
  Console(const Console&) = delete;

  // Output is flushed before each read that may block, and before each error message.
  Streams streams() { return {input_, output_, errors_}; }

  // Flushes everything, reports output that was lost, and returns the process's exit status.
  int finish(int status);

 private:
  Output output_;
  Output errors_;
  Input input_;
};

}  // namespace hotglass::cli
