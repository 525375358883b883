// Where a run's time went: by word or loop, and by tier.
#pragma once

#include <array>

#include "inspect/recording/recording.h"

namespace hotglass::inspect {

struct TimeSpent {
  std::string definition;
  Span span;  // Its earliest text that was seen to run.
  Duration total{};
  std::array<Duration, kTierCount> byTier{};
};

struct Profile {
  explicit Profile(const Recording& recording);

  std::string text(bool colour) const;

  TimeSpent whole;
  std::size_t samples;

  // The most first. An inlined word's time is its own, not its caller's.
  std::vector<TimeSpent> definitions;
};

}  // namespace hotglass::inspect
