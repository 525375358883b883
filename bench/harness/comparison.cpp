#include "bench/harness/comparison.h"

#include <benchmark/benchmark.h>

namespace hotglass::bench {

void registerComparison(Results& results, const std::string& group, const std::string& program,
                        std::string_view implementation,
                        const std::function<std::optional<double>()>& measure) {
  const std::string implementationName(implementation);
  const auto runBenchmark = [=, &results](benchmark::State& state) {
    const std::optional<double> seconds = measure();
    if (!seconds) {
      results.hasWrongOutput |= implementationName == kHotglass;
      return state.SkipWithError("the implementation failed or gave incorrect output");
    }
    while (state.KeepRunning()) state.SetIterationTime(*seconds);
    results.groups[group][program][implementationName] = *seconds;
  };
  benchmark::RegisterBenchmark((group + "/" + program + "/" + implementationName).c_str(),
                               runBenchmark)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace hotglass::bench
