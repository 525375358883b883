// The built-in names other than those of the maths functions in math/functions.h.
#pragma once

#include <limits>
#include <numbers>
#include <string_view>

#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

inline constexpr Binding<double> kReservedConstants[] = {{"pi", std::numbers::pi},
                                                         {"e", std::numbers::e}};

// These and `true` and `false` are variables to a host that takes any unknown name as one.
inline constexpr Binding<double> kOtherConstants[] = {
    {"inf", std::numeric_limits<double>::infinity()},
    {"nan", std::numeric_limits<double>::quiet_NaN()},
    {"_pi", std::numbers::pi},
    {"_e", std::numbers::e},
    {"M_PI", std::numbers::pi},
    {"M_E", std::numbers::e}};

// Functions that are one instruction. `avg` also divides its sum by the argument count.
inline constexpr Binding<Op> kInstructionFunctions[] = {
    {"abs", Op::Abs},   {"min", Op::Min},           {"max", Op::Max},
    {"pow", Op::Power}, {"if", Op::Choose},         {"sum", Op::Add},
    {"avg", Op::Add},   {"copysign", Op::CopySign}, {"diff", Op::Diff}};

// Only a definition can call these.
inline constexpr Binding<Op> kInternalFunctions[] = {
    {"increment_bits", Op::IncrementBits},
    {"decrement_bits", Op::DecrementBits},
    {"multiply_unless_zero", Op::MultiplyUnlessZero},
    {"divide_unless_zero", Op::DivideUnlessZero}};

inline constexpr Binding<std::string_view> kFunctionAliases[] = {
    {"where", "if"},       {"fabs", "abs"},        {"absolute", "abs"},    {"minimum", "min"},
    {"maximum", "max"},    {"power", "pow"},       {"ln", "log"},          {"arcsin", "asin"},
    {"arccos", "acos"},    {"arctan", "atan"},     {"arctan2", "atan2"},   {"sgn", "sign"},
    {"nearbyint", "rint"}, {"rad2deg", "degrees"}, {"deg2rad", "radians"}, {"conj", "real"},
    {"arcsinh", "asinh"},  {"arccosh", "acosh"},   {"arctanh", "atanh"},   {"gamma", "tgamma"}};

// A function that is a formula of its arguments `a`, `b` and `c`. The parser inlines it, so it is
// vectorized, and has the same bits in every tier. Where C's function accepts a quiet NaN without
// an exception, the definition tests it only with `==` and `!=`.
struct Definition {
  std::string_view name;
  std::uint32_t arity;
  std::string_view forDoubles;
  std::string_view forIntegers = {};  // Empty if the function is not for integers.
};

inline constexpr Definition kDefinitions[] = {
    {"sign", 1, "a == 0 ? 0 : a != a ? a : copysign(1, a)", "(a > 0) - (a < 0)"},
    {"signbit", 1, "copysign(1, a) != 1", "a < 0"},
    {"step", 1, "a >= 0", "a >= 0"},
    {"heaviside", 2, "a == 0 ? b : a != a ? a : !signbit(a)", "a == 0 ? b : a > 0"},
    {"isnan", 1, "a != a"},
    {"isinf", 1, "abs(a) == inf"},
    {"isfinite", 1, "abs(a) != inf && a == a"},
    {"fmin", 2, "min(a != a ? b : a, b != b ? a : b)"},
    {"fmax", 2, "max(a != a ? b : a, b != b ? a : b)"},
    {"fdim", 2, "max(a, b) == b ? 0 : a - b"},
    {"clip", 3, "min(max(a, b), c)", "min(max(a, b), c)"},
    // From 2^52 on, doubles are whole, so the addition rounds. trunc() makes the derivative 0.
    {"rint", 1,
     "m = copysign(0x1p52, a);"
     "trunc(min(abs(a), 0x1p52) == 0x1p52 ? a : copysign(a + m - m, a))",
     "a"},
    {"nextafter", 2,
     "a != a | b != b ? a + b : a == b ? b : a == 0 ? copysign(5e-324, b) :"
     "(a < b) == (a > 0) ? increment_bits(a) : decrement_bits(a)"},
    {"square", 1, "a * a", "a * a"},
    {"cot", 1, "1 / tan(a)"},
    {"sec", 1, "1 / cos(a)"},
    {"csc", 1, "1 / sin(a)"},
    {"degrees", 1, "a * (180 / pi)"},
    {"radians", 1, "a * (pi / 180)"},
    {"real", 1, "a", "a"},
    {"imag", 1, "0", "0"}};

// Only a definition can call these. digamma reflects its argument to at least 1/2, raises it by 10
// with the recurrence, and sums the asymptotic series (Abramowitz and Stegun, 6.3).
inline constexpr Definition kInternalDefinitions[] = {
    {"digamma", 1,
     "y = a < 0.5 ? 1 - a : a; z = y + 10; w = z^-2;"
     "tail = 1/240 - w * (1/132 - w * (691/32760 - w / 12));"
     "series = log(z) - 0.5 / z - w * (1/12 - w * (1/120 - w * (1/252 - w * tail)));"
     "p = series - (1/(y+9) + 1/(y+8) + 1/(y+7) + 1/(y+6) + 1/(y+5) +"
     "              1/(y+4) + 1/(y+3) + 1/(y+2) + 1/(y+1) + 1/y);"
     "a < 0.5 ? p - pi / tan(pi * (a - round(a))) : p"}};

// Symbols and names whose meaning differs between dialects, with the spelling for each meaning.
inline constexpr Binding<std::string_view> kAmbiguousSpellings[] = {
    {"//", "for floored division write 'floor(a / b)', and for a comment '#'"},
    {"=", "to compare write '==', and to name a value 'NAME = VALUE;' before the result"},
    {",", "for a decimal point write '1.5', and for several results '[a, b]'"},
    {"mod", "for the sign of a write 'a % b', and for the sign of b '(a % b + b) % b'"},
    {"remainder", "for C's write 'a - b * rint(a / b)', and for NumPy's '(a % b + b) % b'"},
    {"int", "to truncate write 'trunc(x)', and for the nearest integer 'round(x)'"},
    {"clamp", "its argument order varies, so write 'clip(x, low, high)'"}};

}  // namespace hotglass::formula
