// How a Module or a Jit compiles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace hotglass::engine {

class Inspector;

enum class JitMode : std::uint8_t {
  Off,
  Auto,   // Compile what gets hot.
  Eager,  // Compile everything on first use. Code that keeps being retired still backs off.
  Loops,  // For testing: enter every loop at its first back edge, and compile nothing on a call.
};

enum class OptLevel : std::uint8_t {
  Baseline,  // Only the passes that pay on code that hardly runs.
  Optimized,
};

// Which of a processor family's instructions may be used.
enum class Cpu : std::uint8_t {
  Baseline,  // Those that every member has.
  Avx2,      // x86-64-v3
  Avx512,    // x86-64-v4
};

struct Options {
  OptLevel optLevel = OptLevel::Optimized;

  // The default is the host's for code that runs here, and Baseline for an object file.
  std::optional<Cpu> cpu{};

  // Verifies the IR after each pass, and the register allocation. The input is always verified.
  bool verifiesPasses = false;

  // Watches the compilations and the run. It may be destroyed before the code is.
  Inspector* inspector = nullptr;

  // The rest are for a Jit.

  JitMode mode = JitMode::Auto;

  // Tiering parameters by name, as in docs/tiering.md: {{"call-threshold", 100}}.
  std::map<std::string, std::uint32_t> parameters{};

  // The size of the stack that native code runs on. Only the pages that it touches use memory.
  std::size_t stackBytes = std::size_t{64} << 20;

  // For testing a language's deoptimization: makes every nth guard that runs fail.
  std::uint32_t failGuardsEvery = 0;
};

}  // namespace hotglass::engine
