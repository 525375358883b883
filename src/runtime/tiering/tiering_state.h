// The tiering state of a function or a loop header: its counters and its native code.
#pragma once

#include <atomic>
#include <cstdint>

namespace hotglass::runtime {

class Code;

// All zero bits are a valid initial state. It must not move, and Jit::retire() must precede its
// destruction unless the Jit is destroyed with it.
class TieringState {
 public:
  // Returns the entry point of the native code, or null.
  const void* getEntryPoint() const {
    const void* target = target_.load(std::memory_order_acquire);
    return target == fallback_ ? nullptr : target;
  }

  // Compiled callers jump through this slot, so that they follow the code as it is replaced. It
  // holds the fallback while there is no code. Load it as Alias::Volatile.
  const void* getEntryPointSlot() const { return &target_; }
  void setFallback(const void* fallback) {
    if (getEntryPoint() == nullptr) target_ = fallback;
    fallback_ = fallback;
  }

  // The calls or back edges since code was last installed or retired.
  std::uint32_t getHotCount() const { return hotCount_.load(std::memory_order_relaxed); }
  std::uint32_t getCompilationCount() const { return compilationCount_; }

  // Whether it has reached its threshold, and TieringPolicy::shouldCompile() has refused it.
  bool isDeferred() const { return deferredUntil_.load(std::memory_order_relaxed) != 0; }

  // Whether a compilation has failed. It then stays in the interpreter.
  bool hasBailedOut() const { return hasBailedOut_; }
  void clearBailout() { hasBailedOut_ = false; }  // For a function that has been redefined.

 private:
  friend class Jit;
  friend class TieringPolicy;

  void resetCounts() { hotCount_ = deferredUntil_ = 0; }

  std::atomic<const void*> target_ = nullptr;
  const void* fallback_ = nullptr;
  Code* code_ = nullptr;
  std::atomic<std::uint32_t> hotCount_ = 0;
  std::atomic<std::uint32_t> deferredUntil_ = 0;  // A hot count.
  std::atomic<std::uint8_t> compilationCount_ = 0;
  std::atomic<bool> hasBailedOut_ = false;
};

}  // namespace hotglass::runtime
