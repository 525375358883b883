// Runs a command on a pseudo-terminal, so that a test can type at its prompt.
#pragma once

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

namespace hotglass::testing {

class Terminal {
 public:
  static constexpr std::string_view kCtrlC = "\x03";
  static constexpr std::string_view kCtrlD = "\x04";
  static constexpr std::string_view kUp = "\x1b[A";
  static constexpr std::string_view kLeft = "\x1b[D";

  // The command has no home directory, and so neither reads nor saves a history.
  explicit Terminal(std::vector<std::string> command) {
    winsize size{.ws_row = 24, .ws_col = 200};
    child_ = forkpty(&master_, nullptr, nullptr, &size);
    if (child_ < 0) throw std::system_error(errno, std::generic_category(), "forkpty");
    if (child_ > 0) return;

    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    unsetenv("HOME");
    setenv("TERM", "dumb", 1);
    std::signal(SIGINT, SIG_DFL);
    execv(arguments[0], arguments.data());
    _exit(EXIT_FAILURE);
  }

  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  ~Terminal() {
    if (child_ > 0) {
      kill(child_, SIGKILL);
      waitpid(child_, nullptr, 0);
    }
    close(master_);
  }

  void typeKeys(std::string_view keys) const {
    if (write(master_, keys.data(), keys.size()) < 0) {
      throw std::system_error(errno, std::generic_category(), "typing");
    }
  }

  // Waits for `text` to appear after what earlier calls matched. Typed keys are echoed, so they
  // appear too. Carriage returns are dropped.
  bool waitForText(std::string_view text) {
    while (screen_.find(text, matched_) == screen_.npos) {
      if (!readMore()) return false;
    }
    matched_ = screen_.find(text, matched_) + text.size();
    return true;
  }

  // Waits for a prompt, and types once the editor has the terminal. Before that, the terminal
  // itself would act on keys such as Ctrl-C.
  bool answerPrompt(std::string_view prompt, std::string_view keys, std::string_view reply) {
    if (!waitForText(prompt)) return false;
    termios modes{};
    for (int waited = 0; tcgetattr(master_, &modes) == 0 && (modes.c_lflag & ICANON) != 0;
         ++waited) {
      if (waited == kTimeoutMilliseconds) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    typeKeys(keys);
    return waitForText(reply);
  }

  // Returns all output read so far.
  const std::string& getScreen() const { return screen_; }

  // Returns the exit status, or -1 if the command was killed by a signal or timed out.
  int waitForExit() {
    while (readMore()) {
    }
    if (hasTimedOut_) kill(child_, SIGKILL);
    int status = 0;
    waitpid(child_, &status, 0);
    child_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  static constexpr int kTimeoutMilliseconds = 60'000;

  bool readMore() {
    pollfd watched{master_, POLLIN};
    hasTimedOut_ = poll(&watched, 1, kTimeoutMilliseconds) == 0;
    char bytes[4096];
    const ssize_t count = hasTimedOut_ ? 0 : read(master_, bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; ++i) {
      if (bytes[i] != '\r') screen_ += bytes[i];
    }
    return count > 0;
  }

  int master_ = -1;
  pid_t child_ = 0;
  std::string screen_;
  std::size_t matched_ = 0;
  bool hasTimedOut_ = false;
};

}  // namespace hotglass::testing
