// The list of maths functions.
#pragma once

#include <cstdint>
#include <string_view>

namespace hotglass::formula {

// Each row has an identifier, the C name and the arity.
// clang-format off
#define HOTGLASS_INSTRUCTION_FUNCTIONS(X) \
  X(Floor, floor, 1)                 \
  X(Ceil,  ceil,  1)                 \
  X(Round, round, 1)                 \
  X(Trunc, trunc, 1)                 \
  X(Sqrt,  sqrt,  1)

#define HOTGLASS_KERNEL_FUNCTIONS(X) \
  X(Fmod,   fmod,   2)               \
  X(Cbrt,   cbrt,   1)               \
  X(Hypot,  hypot,  2)               \
  X(Exp,    exp,    1)               \
  X(Log,    log,    1)               \
  X(Log2,   log2,   1)               \
  X(Log10,  log10,  1)               \
  X(Pow,    pow,    2)               \
  X(Sin,    sin,    1)               \
  X(Cos,    cos,    1)               \
  X(Tan,    tan,    1)               \
  X(Asin,   asin,   1)               \
  X(Acos,   acos,   1)               \
  X(Atan,   atan,   1)               \
  X(Atan2,  atan2,  2)               \
  X(Sinh,   sinh,   1)               \
  X(Cosh,   cosh,   1)               \
  X(Tanh,   tanh,   1)               \
  X(Erf,    erf,    1)               \
  X(Asinh,  asinh,  1)               \
  X(Acosh,  acosh,  1)               \
  X(Atanh,  atanh,  1)               \
  X(Expm1,  expm1,  1)               \
  X(Log1p,  log1p,  1)               \
  X(Exp2,   exp2,   1)               \
  X(Erfc,   erfc,   1)               \
  X(Tgamma, tgamma, 1)               \
  X(Lgamma, lgamma, 1)
// clang-format on

#define HOTGLASS_MATH_FUNCTIONS(X) HOTGLASS_INSTRUCTION_FUNCTIONS(X) HOTGLASS_KERNEL_FUNCTIONS(X)

enum class MathFunction : std::uint8_t {
#define X(id, name, arity) id,
  HOTGLASS_MATH_FUNCTIONS(X)
#undef X
};

struct MathInfo {
  std::string_view name;
  int arity;
};

inline constexpr MathInfo kMathFunctions[] = {
#define X(id, name, arity) {#name, arity},
    HOTGLASS_MATH_FUNCTIONS(X)
#undef X
};

constexpr const MathInfo& infoOf(MathFunction function) {
  return kMathFunctions[static_cast<int>(function)];
}
constexpr bool isRounding(MathFunction function) { return function <= MathFunction::Trunc; }
constexpr bool hasKernel(MathFunction function) { return function > MathFunction::Sqrt; }

// The implementation of the functions that have kernels. The last digit differs between the two.
enum class MathLibrary : std::uint8_t { C, Kernels };

// The most doubles in a vector that the functions take.
inline constexpr int kMaxLanes = 8;

}  // namespace hotglass::formula
