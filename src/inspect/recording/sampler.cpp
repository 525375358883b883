#include "inspect/recording/sampler.h"

#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <system_error>
#include <vector>

#include "runtime/context.h"

namespace hotglass::inspect {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFinePeriod = 200us;
constexpr std::chrono::microseconds kCoarsePeriod = 1ms;

// Samples get heavier as they add up, so that this many last for more than a day.
constexpr std::size_t kMaxSamples = std::size_t{1} << 21;
constexpr Duration kWeightPerSample = 50ns;

// The latest of these gets the samples.
std::mutex liveSamplersMutex;
constinit std::vector<Sampler*> liveSamplers;

// What the signal handler needs.
std::atomic<Sampler*> currentSampler = nullptr;
std::atomic<int> handlersRunning = 0;
thread_local runtime::Context* volatile followed = nullptr;
thread_local volatile std::sig_atomic_t pauses = 0;
thread_local Duration sampledUpTo{};  // The thread's processor time, at its latest sample.

Duration threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

void setCoarseTimer(std::chrono::microseconds period) {
  const timeval every{.tv_usec = period.count()};
  const itimerval timer{every, every};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

Sampler::Sampler() : memory_(roundUp(kMaxSamples * sizeof(Slot), pageSize())) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &event, &fineTimer_) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start the profiler");
  }
  sampledUpTo = threadTime();
  const std::lock_guard lock(liveSamplersMutex);
  liveSamplers.push_back(this);
  currentSampler = this;

  // The handler stays for good, since a signal may still be on its way when the timers stop.
  struct sigaction action{};
  action.sa_sigaction = handleSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  setCoarseTimer(kCoarsePeriod);
  armFineTimer(kFinePeriod);
}

Sampler::~Sampler() {
  const std::lock_guard lock(liveSamplersMutex);
  std::erase(liveSamplers, this);
  currentSampler = liveSamplers.empty() ? nullptr : liveSamplers.back();
  while (handlersRunning > 0) std::this_thread::yield();
  if (liveSamplers.empty()) setCoarseTimer({});
  timer_delete(fineTimer_);
}

const Sample* Sampler::take() {
  if (taken_ == kMaxSamples || !slots()[taken_].isReady) return nullptr;
  return &slots()[taken_++].sample;
}

void Sampler::follow(runtime::Context* context) { followed = context; }

Sampler::Pause::Pause() { pauses = pauses + 1; }
Sampler::Pause::~Pause() { pauses = pauses - 1; }

void Sampler::armFineTimer(Duration delay) {
  const itimerspec once{.it_value = {.tv_nsec = delay.count()}};
  timer_settime(fineTimer_, 0, &once, nullptr);
}

void Sampler::handleSignal(int /*signal*/, siginfo_t* /*info*/, void* signalContext) {
  const int savedErrno = errno;
  ++handlersRunning;
  if (Sampler* sampler = currentSampler) sampler->sample(signalContext);
  --handlersRunning;
  errno = savedErrno;
}

void Sampler::sample(const void* signalContext) {
  const Duration weight = threadTime() - sampledUpTo;
  const Duration leastWeight = kWeightPerSample * claimed_.load();
  // A thread that waits is left in peace, until the coarse timer finds it busy again.
  if (weight < std::max(leastWeight, kFinePeriod) / 2) return;
  sampledUpTo += weight;

  const std::size_t index = pauses == 0 ? claimed_++ : kMaxSamples;
  if (index < kMaxSamples) {
    runtime::Context* context = followed;
    slots()[index].sample = {.at = runtime::Clock::now(),
                             .weight = weight,
                             .instruction = reinterpret_cast<std::uintptr_t>(
                                 codegen::interruptionOf(signalContext).instruction),
                             .runtimeCallSite = reinterpret_cast<std::uintptr_t>(
                                 context != nullptr ? context->findRuntimeCallSite() : nullptr),
                             .thread = std::this_thread::get_id(),
                             .opensRequest = context != nullptr && !context->askForPosition()};
    slots()[index].isReady = true;
  }
  if (std::this_thread::get_id() == owner_) armFineTimer(std::max(leastWeight, kFinePeriod));
}

}  // namespace hotglass::inspect
