// Runs the benchmarks, or those that --benchmark_filter=PATTERN picks, and reports on the
// comparisons.
#include <benchmark/benchmark.h>

#include <exception>
#include <fstream>
#include <iostream>

#include "bench/comparisons/comparisons.h"
#include "bench/harness/report.h"

int main(int argc, char** argv) try {
  using namespace hotglass::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  Results results;
  registerProgramComparisons(results);
  registerFormulaComparisons(results);
  benchmark::RunSpecifiedBenchmarks();

  if (!results.groups.empty()) {
    std::ofstream(HOTGLASS_BENCH_DIR "/results.md") << renderTables(results);
    std::ofstream(HOTGLASS_BENCH_DIR "/results.svg") << renderChart(results);
    std::cout << renderTables(results)
              << "\nWrote results.md and results.svg in " HOTGLASS_BENCH_DIR "\n";
  }
  return results.hasWrongOutput ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "benchmarks: " << error.what() << '\n';
  return 1;
}
