#include "cli/terminal/signals.h"

#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>

#include "cli/args/command.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

using runtime::Interrupt;

constexpr unsigned kGraceSeconds = 2;

// What the handlers need. SIGALRM stands for the timeout.
std::atomic<const Interrupter*> program = nullptr;
std::atomic<int> endingSignal = 0;
std::atomic<bool> sawCtrlC = false;
std::array<char, 80> timeoutMessage;
std::size_t timeoutMessageSize = 0;

// A pipe that the program opened itself is its own affair.
bool standardStreamIsBroken() {
  std::array<pollfd, 2> streams{{{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}}};
  return poll(streams.data(), streams.size(), 0) > 0;
}

void handle(int signal);

void install(int signal) {
  struct sigaction action{};
  action.sa_handler = handle;
  sigaction(signal, &action, nullptr);
}

void beginEnding(int signal) {
  int none = 0;
  const bool isFirst = endingSignal.compare_exchange_strong(none, signal);
  const Interrupter* interrupt = program;
  if (isFirst ? interrupt == nullptr : signal == SIGALRM) endProcessIfAsked();
  if (!isFirst) return;
  (*interrupt)(Interrupt::Final);
  install(SIGALRM);
  alarm(kGraceSeconds);
}

void handle(int signal) {
  const int savedErrno = errno;
  if (signal == SIGINT) {
    sawCtrlC = true;
    if (const Interrupter* interrupt = program) (*interrupt)(Interrupt::Catchable);
  } else if (signal != SIGPIPE || standardStreamIsBroken()) {
    beginEnding(signal);
  }
  errno = savedErrno;
}

void unblock(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

}  // namespace

SignalRoute::SignalRoute(Interrupter interrupt) : interrupt_(std::move(interrupt)) {
  program = &interrupt_;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    // A shell's background jobs and nohup start with signals ignored, and should stay that way.
    if (previous_[i].sa_handler != SIG_IGN) install(kSignals[i]);
  }
}

SignalRoute::~SignalRoute() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  program = nullptr;
}

void setTimeout(double seconds) {
  constexpr double kMicroseconds = 1e6;
  timeoutMessageSize = formatted("hotglass: error: timed out after {} s\n", formatShortest(seconds))
                           .copy(timeoutMessage.data(), timeoutMessage.size());
  const auto total = static_cast<std::int64_t>(std::ceil(seconds * kMicroseconds));
  const std::lldiv_t parts = std::lldiv(total, static_cast<std::int64_t>(kMicroseconds));
  const itimerval once{.it_value = {parts.quot, parts.rem}};
  install(SIGALRM);
  unblock(SIGALRM);
  setitimer(ITIMER_REAL, &once, nullptr);
}

bool hasSeenCtrlC() { return sawCtrlC; }

bool processIsEnding() { return endingSignal != 0; }

void endProcessIfAsked() {
  if (!processIsEnding()) return;
  if (endingSignal != SIGALRM) dieOf(endingSignal);
  // Standard error may be the very pipe that is full.
  pollfd errors{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&errors, 1, 0) > 0) {
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, timeoutMessage.data(), timeoutMessageSize);
  }
  _exit(kFailure);
}

void dieOf(int signal) {
  std::signal(signal, SIG_DFL);
  unblock(signal);
  std::raise(signal);
  _exit(kFailure);
}

}  // namespace hotglass::cli
