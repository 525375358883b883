// Decides when a function or a loop is compiled, and at which level. It reads only counters, never
// a clock, so a single-threaded program makes the same decisions on every run.
//
// The decision has two steps. An interpreter counts calls and back edges, which is cheap, until a
// threshold is reached. The language then estimates the code's size and asks shouldCompile(). That
// applies the ski-rental rule: compile once interpretation has cost as much as compilation will. A
// language whose interpreter is slow may compile earlier, out of a CompilationBudget.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "opt/optimizer.h"
#include "runtime/options.h"
#include "runtime/tiering/parameters.h"
#include "runtime/tiering/tiering_state.h"

namespace hotglass::runtime {

// One thread's work counter, and what it has spent on compilations that had not yet paid.
class CompilationBudget {
 public:
  void addInterpretedWork(std::uint64_t work) { interpretedWork_ += work; }

  // Counts a compilation of code that the program built at run time.
  void countTransientCompilation() { ++transientCount_; }

 private:
  friend class TieringPolicy;

  std::uint64_t interpretedWork_ = 0;
  std::array<std::uint64_t, 2> spentUntil_{};  // By OptLevel: the credit that repays all spending.
  std::uint32_t transientCount_ = 0;
};

struct CompilationCandidate {
  opt::OptLevel level;
  std::uint64_t instructionCount;  // Of its IR; an estimate will do.
  std::uint64_t executionCount;    // Its calls or iterations so far.

  // What interpreting it has cost. The default is `executionCount` times work-per-count.
  std::optional<std::uint64_t> measuredWork = std::nullopt;
};

class TieringPolicy {
 public:
  TieringPolicy(const Options& options, ParameterSettings languageDefaults);

  const Parameters& getParameters() const { return parameters_; }

  JitMode getMode() const { return mode_.load(std::memory_order_relaxed); }
  void setMode(JitMode mode);

  // False if the mode or Options::threshold fixes when code is compiled.
  bool isAdaptive() const { return getMode() == JitMode::Auto && !fixedThreshold_; }

  // An interpreter calls these while `state` has no code. They return whether it is hot.
  bool countCall(TieringState& state, std::uint32_t count = 1) const {
    return addCount(state, count, callThreshold_);
  }
  bool countBackEdge(TieringState& state, std::uint32_t count = 1) const {
    return addCount(state, count, loopThreshold_);
  }

  // Returns `count`, or a fixed threshold if that is less.
  std::uint32_t limitToFixedThreshold(std::uint32_t count) const;

  // Whether a loop's back edges should count for `function`, because that is called repeatedly and
  // so needs no OSR entry.
  bool prefersFunctionToOsr(const TieringState& function) const;

  // For a language that has baseline code.
  opt::OptLevel selectOptLevel(std::uint64_t callCount) const;

  // Returns the call count at which code that was built at run time may be compiled. Such code is
  // often short-lived, so the threshold doubles as `budget` counts compilations of it.
  std::uint32_t getTransientCompileThreshold(const CompilationBudget& budget) const;

  // For a hot `state`. If this returns false, `state` is not hot again until the answer may have
  // changed. If it returns true, the caller must compile: `budget` may have been charged.
  bool shouldCompile(TieringState& state, const CompilationCandidate& candidate,
                     CompilationBudget& budget) const;

  // Charges `budget` for the IR that a compilation really built, which inlining can make far more
  // than the estimate. An equal amount of interpreted work repays this charge.
  void chargeActualSize(CompilationBudget& budget, opt::OptLevel level,
                        std::uint64_t instructionCount) const;

  // Returns the execution count at which a candidate that was refused at `count` is reconsidered.
  static std::uint64_t getNextReviewCount(std::uint64_t count) { return count + count / 4 + 1; }

 private:
  using Threshold = std::atomic<std::uint64_t>;

  bool addCount(TieringState& state, std::uint32_t count, const Threshold& threshold) const {
    // Threads may lose each other's counts, which costs less than a locked instruction.
    const std::uint32_t hotCount = state.getHotCount() + count;
    state.hotCount_.store(hotCount, std::memory_order_relaxed);
    const std::uint64_t limit = threshold.load(std::memory_order_relaxed);
    return hotCount >= limit && hotCount >= state.deferredUntil_.load(std::memory_order_relaxed) &&
           hasPassedBackOff(state, hotCount - limit);
  }
  bool hasPassedBackOff(const TieringState& state, std::uint64_t excessCount) const;
  std::uint64_t computeCost(opt::OptLevel level, std::uint64_t instructionCount) const;
  std::uint64_t convertToCredit(std::uint64_t work) const;
  std::uint64_t getBudgetCapacity(opt::OptLevel level) const;
  bool tryCharge(CompilationBudget& budget, opt::OptLevel level, std::uint64_t cost) const;

  const Parameters parameters_;
  const std::optional<std::uint32_t> fixedThreshold_;
  std::atomic<JitMode> mode_;
  Threshold callThreshold_;
  Threshold loopThreshold_;
};

}  // namespace hotglass::runtime
