#include "lang/formula/analysis/derivative_rules.h"

namespace hotglass::formula {
namespace {

DerivativeRule getMathRule(MathFunction function) {
  using enum MathFunction;
  switch (function) {
    case Floor:
    case Ceil:
    case Round:
    case Trunc: return {};
    case Sqrt: return {"0.5 / r"};
    case Cbrt: return {"1 / (3 * r * r)"};
    case Fmod: return {"1", "round((r - a) / b)"};
    case Hypot: return {"r == 0 ? 0 : a / r", "r == 0 ? 0 : b / r"};
    case Exp: return {"r"};
    case Exp2: return {"r * 0.6931471805599453"};
    case Expm1: return {"exp(a)"};
    case Log: return {"1 / a"};
    case Log2: return {"1.4426950408889634 / a"};
    case Log10: return {"0.4342944819032518 / a"};
    case Log1p: return {"1 / (1 + a)"};
    case Pow: return {"multiply_unless_zero(b, a^(b - 1))", "multiply_unless_zero(r, log(a))"};
    case Sin: return {"cos(a)"};
    case Cos: return {"-sin(a)"};
    case Tan: return {"1 + r * r"};
    case Asin: return {"1 / sqrt((1 - a) * (1 + a))"};
    case Acos: return {"-1 / sqrt((1 - a) * (1 + a))"};
    case Atan: return {"1 / (1 + a * a)"};
    case Atan2: return {"h = hypot(a, b); b / h / h", "h = hypot(a, b); -a / h / h"};
    case Sinh: return {"cosh(a)"};
    case Cosh: return {"sinh(a)"};
    // For a large `a`, 1 - r^2 would cancel, and cosh(a)^2 would overflow.
    case Tanh: return {"t = exp(a * copysign(2, -a)); 4 * t / (1 + t)^2"};
    case Asinh: return {"1 / hypot(a, 1)"};
    case Acosh: return {"1 / (sqrt(a - 1) * sqrt(a + 1))"};
    case Atanh: return {"1 / ((1 - a) * (1 + a))"};
    case Erf: return {"1.1283791670955126 * exp(-a * a)"};
    case Erfc: return {"-1.1283791670955126 * exp(-a * a)"};
    case Tgamma: return {"r * digamma(a)"};
    case Lgamma: return {"digamma(a)"};
  }
  return {};
}

}  // namespace

DerivativeRule getDerivativeRule(Op op, Word operand) {
  switch (op) {
    case Op::Negate: return {"-1"};
    case Op::Abs: return {"sign(a)"};
    case Op::IncrementBits:
    case Op::DecrementBits: return {"1"};
    case Op::Add: return {"1", "1"};
    case Op::Subtract: return {"1", "-1"};
    case Op::Multiply:
    case Op::MultiplyUnlessZero: return {"b", "a"};
    case Op::Divide: return {"1 / b", "-r / b"};
    case Op::DivideUnlessZero: return {"1 / b", "-divide_unless_zero(r, b)"};
    case Op::CopySign: return {"sign(a) * copysign(1, b)"};
    case Op::Remainder: return getMathRule(MathFunction::Fmod);
    case Op::Power: return getMathRule(MathFunction::Pow);
    case Op::Maths: return getMathRule(static_cast<MathFunction>(operand));
    default: return {};
  }
}

}  // namespace hotglass::formula
