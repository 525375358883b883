// Gives one input to several runs of a program.
#pragma once

#include <chrono>
#include <string>

#include "support/streams.h"

namespace hotglass::cli {

// Input is read only as a run asks for it, so a program that reads none never waits for any.
class Replay {
 public:
  explicit Replay(Input& source) : source_(source) {}

  // Each feed starts at the beginning. It must not outlive this.
  Feed newFeed();

  // How long the feeds have waited for the source.
  std::chrono::nanoseconds waitingTime() const { return waitingTime_; }

 private:
  void readMore();

  Input& source_;
  std::string kept_;
  bool hasEnded_ = false;
  std::chrono::nanoseconds waitingTime_{};
};

}  // namespace hotglass::cli
