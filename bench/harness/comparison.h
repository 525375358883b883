// A comparison times one workload in Hotglass and in its peers, and checks each result.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace hotglass::bench {

inline constexpr std::string_view kHotglass = "hotglass";

struct Results {
  using Seconds = std::map<std::string, double>;    // By implementation.
  using Programs = std::map<std::string, Seconds>;  // By name.
  std::map<std::string, Programs> groups;
  bool hasWrongOutput = false;  // From Hotglass.
};

// Registers the benchmark GROUP/PROGRAM/IMPLEMENTATION. `measure` returns the time in seconds, or
// std::nullopt if the result is wrong.
void registerComparison(Results& results, const std::string& group, const std::string& program,
                        std::string_view implementation,
                        const std::function<std::optional<double>()>& measure);

}  // namespace hotglass::bench
