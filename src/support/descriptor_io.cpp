#include "support/descriptor_io.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace hotglass {
namespace {

// Another process that shares the descriptor may have made it non-blocking. If the last call failed
// with EAGAIN, waits for `event`. Returns whether that call should be retried.
bool waitIfWouldBlock(int descriptor, short event) {
  pollfd request{.fd = descriptor, .events = event};
  return errno == EAGAIN && poll(&request, 1, -1) > 0;
}

void discardPendingSignal(int signal) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  const timespec noTimeout{};
  sigtimedwait(&signals, nullptr, &noTimeout);
}

}  // namespace

int writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && !waitIfWouldBlock(descriptor, POLLOUT) && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(count);
  }
  return 0;
}

int writeAllWithoutSignals(int descriptor, std::string_view bytes) {
  sigset_t writeSignals;
  sigemptyset(&writeSignals);
  sigaddset(&writeSignals, SIGPIPE);
  sigaddset(&writeSignals, SIGXFSZ);
  sigset_t hostMask;
  pthread_sigmask(SIG_BLOCK, &writeSignals, &hostMask);

  // Signals of one number merge, so one that the host has left pending must not be discarded.
  sigset_t hostPending;
  sigemptyset(&hostPending);
  if (sigismember(&hostMask, SIGPIPE) == 1 || sigismember(&hostMask, SIGXFSZ) == 1) {
    sigpending(&hostPending);
  }

  const int error = writeAll(descriptor, bytes);
  if (error == EPIPE || error == EFBIG) {
    const int signal = error == EPIPE ? SIGPIPE : SIGXFSZ;
    if (sigismember(&hostPending, signal) == 0) discardPendingSignal(signal);
  }
  pthread_sigmask(SIG_SETMASK, &hostMask, nullptr);
  return error;
}

std::ptrdiff_t readSome(int descriptor, std::span<char> buffer) {
  do {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return count;
  } while (waitIfWouldBlock(descriptor, POLLIN));
  return -errno;
}

}  // namespace hotglass
