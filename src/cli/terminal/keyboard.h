// Single keys from the standard input, which a terminal would otherwise hold until Enter.
#pragma once

#include <termios.h>

#include <optional>

#include "support/streams.h"

namespace hotglass::cli {

class Keyboard {
 public:
  explicit Keyboard(Streams streams) : streams_(streams) {}
  Keyboard(const Keyboard&) = delete;
  ~Keyboard() { expectLines(); }

  // After either of these, a terminal neither echoes nor waits for lines until expectLines().
  bool hasKey();
  int readKey();

  void expectLines();

 private:
  void expectKeys();

  Streams streams_;
  std::optional<termios> lineMode_;
};

}  // namespace hotglass::cli
