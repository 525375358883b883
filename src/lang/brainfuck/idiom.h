// The named optimizations. Each can be disabled, and counts the loops that it was applied to. None
// changes the result of a program that stays on the tape.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace hotglass::brainfuck {

// clang-format off
#define HOTGLASS_BRAINFUCK_IDIOMS(X)              \
  X(MultiplyLoop,        "multiply-loop")         \
  X(RunOnceLoop,         "run-once-loop")         \
  X(BlockSimplification, "block-simplification")  \
  X(LoopSummary,         "loop-summary")          \
  X(PeriodicSummary,     "periodic-summary")      \
  X(JumpThreading,       "jump-threading")        \
  X(DecrementChain,      "decrement-chain")       \
  X(ScanTransfer,        "scan-transfer")         \
  X(NonzeroRange,        "nonzero-range")         \
  X(CarriedScanRange,    "carried-scan-range")    \
  X(VectorScan,          "vector-scan")           \
  X(LoopUnrolling,       "loop-unrolling")        \
  X(CarriedCells,        "carried-cells")
// clang-format on

enum class Idiom : std::uint8_t {
#define X(identifier, name) identifier,
  HOTGLASS_BRAINFUCK_IDIOMS(X)
#undef X
};

// Indexed by Idiom.
inline constexpr std::array kIdiomNames{
#define X(identifier, name) std::string_view(name),
    HOTGLASS_BRAINFUCK_IDIOMS(X)
#undef X
};

using IdiomSet = std::bitset<kIdiomNames.size()>;
using IdiomHitCounts = std::array<std::uint64_t, kIdiomNames.size()>;

struct IdiomControl {
  IdiomSet disabled;
  IdiomHitCounts hitCounts{};

  bool isEnabled(Idiom idiom) const { return !disabled[std::to_underlying(idiom)]; }
  void recordHit(Idiom idiom) { ++hitCounts[std::to_underlying(idiom)]; }

  // Call this once `idiom` has matched. Records a hit and returns true, unless it is disabled.
  bool tryApply(Idiom idiom) {
    if (isEnabled(idiom)) recordHit(idiom);
    return isEnabled(idiom);
  }
};

}  // namespace hotglass::brainfuck
