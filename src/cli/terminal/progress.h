// Tells the user of a terminal that something slow is going on, and for how long it has been.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace hotglass::cli {

// Shows nothing unless standard error is a terminal, and leaves nothing behind there.
class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  ~Progress();

 private:
  void show(const std::string& activity);

  std::mutex mutex_;
  std::condition_variable ended_;
  bool hasEnded_ = false;
  std::thread thread_;
};

}  // namespace hotglass::cli
