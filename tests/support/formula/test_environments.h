// The floating-point environments that hosts use.
#pragma once

#include <cfenv>
#include <span>
#include <string_view>

#include "support/float_environment.h"

namespace hotglass::formula {

inline constexpr int kCommonTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

struct NamedEnvironment {
  std::string_view name;
  FloatEnvironment environment;
};

// The default, each directed rounding mode, and flush-to-zero. None has traps.
std::span<const NamedEnvironment> getTestEnvironments();

// The default environment with `exceptions` trapping, if the processor supports that.
FloatEnvironment makeTrappingEnvironment(int exceptions);

// Returns the exception flags that `body` raises.
template <class Body>
int collectExceptions(Body body) {
  std::feclearexcept(FE_ALL_EXCEPT);
  body();
  return std::fetestexcept(FE_ALL_EXCEPT);
}

}  // namespace hotglass::formula
