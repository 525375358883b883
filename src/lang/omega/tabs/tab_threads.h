// The tabs after the first, and the threads that run them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "lang/omega/heap/value.h"

namespace hotglass::omega {

class Tab;
class World;

class TabThreads {
 public:
  explicit TabThreads(World& world);
  ~TabThreads();

  // Returns the new tab's number.
  int start(Value quote);

  // Returns that tab's final stack as a list in the waiter's heap, or throws its Failure.
  Value wait(Tab& waiter, std::int64_t number);

  // Whether there are none, not even one that has finished and is yet to be awaited.
  bool areNone();

  // Ends them all, wherever they are, and waits for that.
  void stop();
  bool areStopping() const { return areStopping_; }

 private:
  struct Job;

  void run(Job& job, std::unique_ptr<Tab> tab, Value quote);
  std::shared_ptr<Job> claim(const Tab& waiter, std::int64_t number);

  World& world_;
  std::atomic<bool> areStopping_ = false;
  std::atomic<int> lastNumber_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::map<std::int64_t, std::shared_ptr<Job>> jobs_;  // Until they have been awaited.
  std::size_t runningCount_ = 0;
};

}  // namespace hotglass::omega
