// The control state of a thread's floating-point unit: rounding mode, traps and flush-to-zero.
#pragma once

#include <cstdint>

namespace hotglass {

// Excludes the exception flags. The default constructor gives the state at process start: round to
// nearest, no traps and gradual underflow.
class FloatEnvironment {
 public:
  // Takes over 5 ns on some x86-64 processors, which is longer than a call of a typical formula.
  static FloatEnvironment getCurrent();

  // Makes this the calling thread's environment. Clears the flag of each exception that traps.
  void install() const;

  bool isRoundToNearest() const;
  FloatEnvironment withTrapsDisabled() const;

  bool operator==(const FloatEnvironment&) const = default;

 private:
#if defined(__x86_64__)
  std::uint16_t mxcsr_ = 0x1F80;
  std::uint16_t x87ControlWord_ = 0x037F;  // strtod and printf take their rounding mode from this.
#elif defined(__aarch64__)
  std::uint64_t fpcr_ = 0;
#else
  std::int32_t roundingMode_ = 0;  // Exclusive-ored with FE_TONEAREST.
  std::int32_t enabledTraps_ = 0;
#endif
};

// Installs an environment for the lifetime of the object, and then restores the previous one.
class ScopedFloatEnvironment {
 public:
  // Switches to the default environment.
  ScopedFloatEnvironment() : ScopedFloatEnvironment(FloatEnvironment::getCurrent(), {}) {}

  // `current` must be the thread's environment. Accesses no register if `target` is the same.
  ScopedFloatEnvironment(FloatEnvironment current, FloatEnvironment target)
      : previous_(current), isSwitched_(current != target) {
    if (isSwitched_) target.install();
  }

  ScopedFloatEnvironment(const ScopedFloatEnvironment&) = delete;
  ScopedFloatEnvironment& operator=(const ScopedFloatEnvironment&) = delete;

  ~ScopedFloatEnvironment() {
    if (isSwitched_) previous_.install();
  }

  FloatEnvironment getPrevious() const { return previous_; }

 private:
  const FloatEnvironment previous_;
  const bool isSwitched_;
};

}  // namespace hotglass
