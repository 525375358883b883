// Formula microbenchmarks: very short and very long batches, and memory per formula.
#include <benchmark/benchmark.h>

#include <fstream>

#include "bench/harness/example_formulas.h"
#include "support/mapping.h"

namespace hotglass::bench {
namespace {

constexpr std::size_t kLiveFormulas = 100'000;
constexpr const char* kWave = kExamples[2].text;

// The time is per row.
void formulaBatch(benchmark::State& state) {
  InputColumns inputs(state.range());
  const std::shared_ptr<hg_formula> formula = compileExample(kWave);
  while (state.KeepRunningBatch(state.range())) {
    hg_formula_map(formula.get(), inputs.columnPointers.data(), inputs.results.size(),
                   inputs.results.data());
  }
}
BENCHMARK(formulaBatch)->Arg(10)->Arg(10'000'000);

double getResidentBytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(pageSize());
}

void formulaMemory(benchmark::State& state) {
  const InputColumns inputs(0);
  const double before = getResidentBytes();
  std::vector<std::shared_ptr<hg_formula>> live;
  while (state.KeepRunning()) {
    hg_formula_eval(live.emplace_back(compileExample(kWave)).get(), inputs.row.data());
  }
  state.counters["bytes each"] = (getResidentBytes() - before) / kLiveFormulas;
}
BENCHMARK(formulaMemory)->Iterations(kLiveFormulas);

}  // namespace
}  // namespace hotglass::bench
