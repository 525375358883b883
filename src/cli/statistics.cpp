#include "cli/statistics.h"

#include "support/format.h"

namespace hotglass::cli {

void Statistics::compiled(const runtime::Compilation& compilation) {
  ++compilations_;
  codeBytes_ += compilation.machineCode.bytes.size();
  compileNanoseconds_ += compilation.time.count();
}

std::string Statistics::report(const runtime::Stats& stats) const {
  constexpr double kNanosecondsPerMillisecond = 1e6;
  return formatted(
      "compiled      {} functions, {} bytes, in {:.3f} ms\n"
      "declined      {}\n"
      "exits         {}\n"
      "retired       {}\n"
      "live code     {} functions, {} bytes\n"
      "dead code     {} functions, {} bytes\n",
      compilations_.load(), codeBytes_.load(),
      static_cast<double>(compileNanoseconds_) / kNanosecondsPerMillisecond, stats.bailouts,
      exits_.load(), stats.retirements, stats.liveFunctions, stats.liveBytes, stats.deadFunctions,
      stats.deadBytes);
}

}  // namespace hotglass::cli
