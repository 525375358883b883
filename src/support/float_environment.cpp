#include "support/float_environment.h"

#include <cfenv>

namespace hotglass {

#if defined(__x86_64__)

namespace {

// The six exceptions, as flags in MXCSR and the x87 status word, and as masks in the control word.
constexpr std::uint16_t kExceptionBits = 0x3F;
constexpr int kMxcsrMaskShift = 7;
constexpr std::uint16_t kMxcsrRoundingBits = 0x6000;

std::uint32_t readMxcsr() {
  std::uint32_t mxcsr = 0;
  asm volatile("stmxcsr %0" : "=m"(mxcsr));
  return mxcsr;
}

}  // namespace

FloatEnvironment FloatEnvironment::getCurrent() {
  FloatEnvironment current;
  current.mxcsr_ = readMxcsr() & ~kExceptionBits;
  asm volatile("fnstcw %0" : "=m"(current.x87ControlWord_));
  return current;
}

void FloatEnvironment::install() const {
  const std::uint32_t maskedExceptions = mxcsr_ >> kMxcsrMaskShift & kExceptionBits;
  const std::uint32_t mxcsr = mxcsr_ | (readMxcsr() & maskedExceptions);
  asm volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");

  // Unmasking an x87 exception whose flag is set would make the next x87 instruction trap.
  std::uint16_t statusWord = 0;
  asm volatile("fnstsw %0" : "=m"(statusWord));
  if ((statusWord & ~x87ControlWord_ & kExceptionBits) != 0) asm volatile("fnclex");
  asm volatile("fldcw %0" : : "m"(x87ControlWord_) : "memory");
}

bool FloatEnvironment::isRoundToNearest() const { return (mxcsr_ & kMxcsrRoundingBits) == 0; }

FloatEnvironment FloatEnvironment::withTrapsDisabled() const {
  FloatEnvironment result = *this;
  result.mxcsr_ |= kExceptionBits << kMxcsrMaskShift;
  result.x87ControlWord_ |= kExceptionBits;
  return result;
}

#elif defined(__aarch64__)

namespace {

constexpr std::uint64_t kTrapEnableBits = 0x9F00;
constexpr int kTrapEnableShift = 8;  // From an exception's flag in FPSR to its bit in FPCR.
constexpr std::uint64_t kRoundingBits = 0xC0'0000;

}  // namespace

FloatEnvironment FloatEnvironment::getCurrent() {
  FloatEnvironment current;
  asm volatile("mrs %0, fpcr" : "=r"(current.fpcr_));
  return current;
}

void FloatEnvironment::install() const {
  const auto enabledTraps = static_cast<int>((fpcr_ & kTrapEnableBits) >> kTrapEnableShift);
  if (enabledTraps != 0) std::feclearexcept(enabledTraps);
  asm volatile("msr fpcr, %0" : : "r"(fpcr_) : "memory");
}

bool FloatEnvironment::isRoundToNearest() const { return (fpcr_ & kRoundingBits) == 0; }

FloatEnvironment FloatEnvironment::withTrapsDisabled() const {
  FloatEnvironment result = *this;
  result.fpcr_ &= ~kTrapEnableBits;
  return result;
}

#else

FloatEnvironment FloatEnvironment::getCurrent() {
  FloatEnvironment current;
  current.roundingMode_ = std::fegetround() ^ FE_TONEAREST;
  current.enabledTraps_ = fegetexcept();
  return current;
}

void FloatEnvironment::install() const {
  std::fesetround(roundingMode_ ^ FE_TONEAREST);
  fedisableexcept(FE_ALL_EXCEPT);
  std::feclearexcept(enabledTraps_);
  feenableexcept(enabledTraps_);
}

bool FloatEnvironment::isRoundToNearest() const { return roundingMode_ == 0; }

FloatEnvironment FloatEnvironment::withTrapsDisabled() const {
  FloatEnvironment result = *this;
  result.enabledTraps_ = 0;
  return result;
}

#endif

}  // namespace hotglass
