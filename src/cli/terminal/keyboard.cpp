#include "cli/terminal/keyboard.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace hotglass::cli {

bool Keyboard::hasKey() {
  if (streams_.input.hasBuffered()) return true;
  expectKeys();
  streams_.output.flush();
  int waiting = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

int Keyboard::readKey() {
  if (!streams_.input.hasBuffered()) expectKeys();
  return streams_.input.get();
}

void Keyboard::expectKeys() {
  termios mode{};
  if (lineMode_ || tcgetattr(STDIN_FILENO, &mode) != 0) return;
  lineMode_ = mode;
  mode.c_lflag &= ~(ICANON | ECHO);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

void Keyboard::expectLines() {
  if (lineMode_) tcsetattr(STDIN_FILENO, TCSANOW, &*lineMode_);
  lineMode_.reset();
}

}  // namespace hotglass::cli
