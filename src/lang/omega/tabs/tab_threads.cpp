#include "lang/omega/tabs/tab_threads.h"

#include <csignal>
#include <system_error>
#include <thread>

#include "lang/omega/heap/copier.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/scope_exit.h"

namespace hotglass::omega {
namespace {

// How long a waiting tab takes to notice Ctrl-C.
constexpr std::chrono::milliseconds kPatience{20};

// Signals are for the host's own threads, where one may also have to cut short a read. The
// exceptions are those that a thread brings on itself.
template <class Body>
std::thread startWithoutSignals(Body body) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPIPE, SIGPROF}) {
    sigdelset(&blocked, own);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  const ScopeExit restore([&] { pthread_sigmask(SIG_SETMASK, &previous, nullptr); });
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error&) {
    fail("there are too many tabs");
  }
}

}  // namespace

struct TabThreads::Job {
  std::thread thread;
  bool isFinished = false;
  bool isClaimed = false;

  // The outcome outlives the tab, which is far larger.
  Heap heap{Owner::Tab};
  Value stack{};
  std::exception_ptr failure;
};

TabThreads::TabThreads(World& world) : world_(world), lastNumber_(Tab::kFirst) {}

TabThreads::~TabThreads() = default;

int TabThreads::start(Value quote) {
  auto tab = std::make_unique<Tab>(world_, 0);
  const Value copy = Copier(tab->heap).copy(quote);
  const int number = tab->number = ++lastNumber_;
  const auto job = std::make_shared<Job>();

  // Nothing may throw once the thread has started.
  decltype(jobs_) entry{{number, job}};
  const std::lock_guard lock(mutex_);
  job->thread = startWithoutSignals([this, job = job.get(), tab = std::move(tab), copy]() mutable {
    run(*job, std::move(tab), copy);
  });
  jobs_.merge(entry);
  ++runningCount_;
  return number;
}

void TabThreads::run(Job& job, std::unique_ptr<Tab> tab, Value quote) {
  try {
    tab->run([&] {
      tab->attend();
      tab->interpreter.call(quote);
    });
    job.stack = Copier(job.heap).copy(Value::of(tab->heap.newQuote(tab->stack.values())));
  } catch (...) {
    job.failure = std::current_exception();
  }
  tab.reset();

  const std::lock_guard lock(mutex_);
  job.isFinished = true;
  --runningCount_;
  finished_.notify_all();
}

std::shared_ptr<TabThreads::Job> TabThreads::claim(const Tab& waiter, std::int64_t number) {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(number);
  if (found == jobs_.end() || number == waiter.number ||
      std::exchange(found->second->isClaimed, true)) {
    fail("there is no such tab");
  }
  return found->second;
}

Value TabThreads::wait(Tab& waiter, std::int64_t number) {
  const std::shared_ptr<Job> job = claim(waiter, number);
  try {
    waiter.waitUntil([&] {
      std::unique_lock lock(mutex_);
      return finished_.wait_for(lock, kPatience, [&] { return job->isFinished; });
    });
  } catch (const Failure&) {
    const std::lock_guard lock(mutex_);
    job->isClaimed = false;
    throw;
  }
  {
    const std::lock_guard lock(mutex_);
    jobs_.erase(number);
  }
  job->thread.join();
  if (job->failure) std::rethrow_exception(job->failure);
  return Copier(waiter.heap).copy(job->stack);
}

bool TabThreads::areNone() {
  const std::lock_guard lock(mutex_);
  return jobs_.empty();
}

void TabThreads::stop() {
  areStopping_ = true;
  world_.root.alertTabs();
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return runningCount_ == 0; });
  for (const auto& [number, job] : jobs_) job->thread.join();
  jobs_.clear();
  areStopping_ = false;
}

}  // namespace hotglass::omega
