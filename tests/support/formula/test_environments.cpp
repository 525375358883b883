#include "tests/support/formula/test_environments.h"

#include <fpu_control.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace hotglass::formula {
namespace {

// Returns the environment that `configure` produces from the default one.
template <class Configure>
FloatEnvironment captureEnvironment(Configure configure) {
  configure();
  const FloatEnvironment environment = FloatEnvironment::getCurrent();
  std::fesetenv(FE_DFL_ENV);
  return environment;
}

// x86-64 has separate controls for results and inputs. -ffast-math sets both.
void enableFlushToZero([[maybe_unused]] bool flushesResults, [[maybe_unused]] bool flushesInputs) {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | (flushesResults ? _MM_FLUSH_ZERO_ON : 0) |
             (flushesInputs ? _MM_DENORMALS_ZERO_ON : 0));
#elif defined(__aarch64__)
  constexpr std::uint64_t kFlushToZero = 1 << 24;
  _FPU_SETCW(kFlushToZero);
#endif
}

}  // namespace

std::span<const NamedEnvironment> getTestEnvironments() {
  static const NamedEnvironment kEnvironments[] = {
      {"default", {}},
      {"FE_UPWARD", captureEnvironment([] { std::fesetround(FE_UPWARD); })},
      {"FE_DOWNWARD", captureEnvironment([] { std::fesetround(FE_DOWNWARD); })},
      {"FE_TOWARDZERO", captureEnvironment([] { std::fesetround(FE_TOWARDZERO); })},
      {"FTZ and DAZ", captureEnvironment([] { enableFlushToZero(true, true); })},
      {"FTZ", captureEnvironment([] { enableFlushToZero(true, false); })},
      {"DAZ", captureEnvironment([] { enableFlushToZero(false, true); })}};
  return kEnvironments;
}

FloatEnvironment makeTrappingEnvironment(int exceptions) {
  return captureEnvironment([=] {
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(exceptions);
  });
}

}  // namespace hotglass::formula
