// Ctrl-C, --timeout, and the signals that end the process.
//
// While a program runs, a signal that would end the process first ends the program, so that its
// output and its files are flushed. If that takes more than a moment, the process ends anyway.
#pragma once

#include <array>
#include <csignal>
#include <functional>

#include "runtime/signals/interrupt.h"

namespace hotglass::cli {

// Called from a signal handler.
using Interrupter = std::function<void(runtime::Interrupt)>;

// While this exists, signals go to the program, and make a blocked read fail with EINTR.
class SignalRoute {
 public:
  explicit SignalRoute(Interrupter interrupt);
  SignalRoute(const SignalRoute&) = delete;
  ~SignalRoute();

 private:
  static constexpr std::array kSignals{SIGINT, SIGPIPE, SIGTERM, SIGHUP};

  Interrupter interrupt_;
  std::array<struct sigaction, kSignals.size()> previous_{};
};

// Ends the process after this much time on the clock.
void setTimeout(double seconds);

bool hasSeenCtrlC();

// If so, nothing more should be started.
bool processIsEnding();

// Does nothing unless it is. Reports a timeout, or dies of the signal as shells expect.
void endProcessIfAsked();

[[noreturn]] void dieOf(int signal);

}  // namespace hotglass::cli
