#include "cli/terminal/progress.h"

#include <unistd.h>

#include <csignal>

#include "support/format.h"
#include "support/streams.h"

namespace hotglass::cli {
namespace {

constexpr std::chrono::milliseconds kPeriod{100};
constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string activity) {
  if (isatty(STDERR_FILENO) == 0) return;
  thread_ = std::thread([this, activity = std::move(activity)] { show(activity); });
}

Progress::~Progress() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    hasEnded_ = true;
  }
  ended_.notify_one();
  thread_.join();
}

void Progress::show(const std::string& activity) {
  // Ctrl-C is for the thread that does the work.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);

  const Sink write = descriptorSink(STDERR_FILENO);
  const auto began = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  do {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    write(formatted("{}{}: {:.1f} s", kClearLine, activity, time.count()));
  } while (!ended_.wait_for(lock, kPeriod, [this] { return hasEnded_; }));
  write(kClearLine);
}

}  // namespace hotglass::cli
