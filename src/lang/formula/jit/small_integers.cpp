#include "lang/formula/jit/small_integers.h"

#include <algorithm>
#include <cmath>

#include "lang/formula/vm/interpreter.h"

namespace hotglass::formula {
namespace {

using ir::Opcode;
using ir::Value;

constexpr int kMantissaBits = 52;
constexpr int kInputBits = 32;

constexpr Op kUnsupportedOps[] = {Op::Power, Op::Complement, Op::BitAnd,
                                  Op::BitOr, Op::ShiftLeft,  Op::ShiftRight};

constexpr double kExactLimit = 0x1p53;
constexpr double kConfinedLimit = 0x1p51;

// From here to the next power of two, the low bits of a double count in ones.
constexpr double kCounting = 0x1p52;

// Adding this to a confined number leaves it in that range.
constexpr double kBias = kCounting + kConfinedLimit;

// At least one over the divisor, in magnitude. Its product with a confined number is then no less
// than their quotient, and still short of the next whole number.
double reciprocalOf(double divisor) {
  const double nearest = 1 / divisor;
  return std::fma(nearest, divisor, -1) < 0 ? std::nextafter(nearest, divisor) : nearest;
}

}  // namespace

bool SmallIntegerArithmetic::suits(const Program& program, const Target& target) {
  const auto has = [&](Op op) {
    return std::ranges::any_of(program.code, [&](Instruction each) { return each.op == op; });
  };
  const auto isSmall = [](Word constant) {
    return std::abs(static_cast<double>(constant)) < kConfinedLimit;
  };
  // With few lanes, the conversions cost more than anything but a division saves.
  const ir::Type needed =
      has(Op::Divide) || has(Op::Remainder) ? ir::Type::Vec256 : ir::Type::Vec512;
  return target.capabilities.widestVector >= needed && target.capabilities.rounds &&
         std::ranges::none_of(kUnsupportedOps, has) &&
         std::ranges::all_of(program.constants, isSmall);
}

Value SmallIntegerArithmetic::operate(Instruction instruction, ir::Values in) {
  switch (instruction.op) {
    case Op::Negate:
    case Op::Abs: return bounded(doubles_.operate(instruction, in), boundOf(in[0]));
    case Op::Add:
    case Op::Subtract:
      return bounded(doubles_.operate(instruction, in), boundOf(in[0]) + boundOf(in[1]));
    case Op::Multiply: return multiply(in[0], in[1]);
    case Op::WholePower:
      if (instruction.operand == 0) return constant(1);
      return multiplyOut(in[0], instruction.operand,
                         [&](Value a, Value b) { return multiply(a, b); });
    case Op::Divide:
    case Op::Remainder: return divide(instruction.op, in[0], in[1]);
    case Op::Min: return choose(doubles_.operate({Op::Less}, in), in[0], in[1]);
    case Op::Max: return choose(doubles_.operate({Op::Greater}, in), in[0], in[1]);
    case Op::Choose: return choose(in[0], in[1], in[2]);
    default: return bounded(doubles_.operate(instruction, in), 1);
  }
}

Value SmallIntegerArithmetic::fromIntegers(Value integers) {
  constexpr Word kHalf = Word{1} << (kInputBits - 1);
  const Value bias = constant(kCounting + kHalf);
  const Value biased = b_.emit(Opcode::VAdd, ir::Width::Whole, {integers, bias});
  return bounded(b_.emit(Opcode::FSub, {lowBitsOf(biased, kInputBits), bias}), kHalf);
}

Value SmallIntegerArithmetic::toIntegers(Value number) {
  const Value biased = b_.emit(Opcode::FAdd, {confine(number), constant(kBias)});
  return b_.emit(Opcode::VSub, ir::Width::Whole, {biased, constant(kBias)});
}

Value SmallIntegerArithmetic::isExact() {
  const Value fits = b_.emit(Opcode::VEqual, ir::Width::U32, {misfits_, b_.constant(0, type())});
  const auto everyByte = static_cast<Word>(UINT64_MAX >> (64 - sizeOf(type())));
  return b_.compare(ir::Condition::Equal, b_.emit(Opcode::VByteSigns, {fits}), everyByte);
}

double SmallIntegerArithmetic::boundOf(Value value) const {
  const std::optional<Word> bits = b_.function().constantOf(value);
  return bits ? std::abs(std::bit_cast<double>(*bits)) : bounds_.at(value);
}

// A result that was rounded is at least kExactLimit, and so fails the check.
Value SmallIntegerArithmetic::bounded(Value value, double bound) {
  bounds_.try_emplace(value, bound);
  return bound < kExactLimit ? value : confine(value);
}

Value SmallIntegerArithmetic::confine(Value value) {
  if (boundOf(value) <= kConfinedLimit) return value;
  const Value biased = b_.emit(Opcode::FAdd, {value, constant(kBias)});
  return bounded(b_.emit(Opcode::FSub, {lowBitsOf(biased, kMantissaBits), constant(kBias)}),
                 kConfinedLimit);
}

// kCounting plus those bits. A lane fails unless it is that already.
Value SmallIntegerArithmetic::lowBitsOf(Value biased, int bits) {
  const Value low = b_.emit(Opcode::VAnd, {biased, b_.constant((Word{1} << bits) - 1, type())});
  const Value kept = b_.emit(Opcode::VOr, {low, constant(kCounting)});
  misfits_ = b_.emit(Opcode::VOr, {misfits_, b_.emit(Opcode::VXor, {biased, kept})});
  return kept;
}

Value SmallIntegerArithmetic::multiply(Value a, Value b) {
  return bounded(b_.emit(Opcode::FMul, {a, b}), boundOf(a) * boundOf(b));
}

// Below kExactLimit, rounding never carries a quotient up to the next whole number.
Value SmallIntegerArithmetic::divide(Op op, Value a, Value b) {
  const double divisor = std::bit_cast<double>(b_.function().constantOf(b).value_or(0));
  Value ratio{};
  if (divisor != 0) {
    a = confine(a);
    ratio = b_.emit(Opcode::FMul, {a, constant(reciprocalOf(divisor))});
  } else {
    const Value isZero = b_.emit(Opcode::FMask, ir::Condition::Equal, {b, constant(0)});
    misfits_ = b_.emit(Opcode::VOr, {misfits_, isZero});
    ratio = b_.emit(Opcode::FDiv, {a, b_.emit(Opcode::VBlend, {isZero, constant(1), b})});
  }
  const Value quotient = b_.round(ir::Rounding::TowardZero, ratio);
  if (op == Op::Divide) return bounded(quotient, boundOf(a) / std::max(std::abs(divisor), 1.0));
  const Value rest = b_.emit(Opcode::FSub, {a, b_.emit(Opcode::FMul, {quotient, b})});
  return bounded(rest, divisor != 0 ? std::min(boundOf(a), std::abs(divisor)) : boundOf(a));
}

Value SmallIntegerArithmetic::choose(Value condition, Value a, Value b) {
  return bounded(doubles_.operate({Op::Choose}, {condition, a, b}),
                 std::max(boundOf(a), boundOf(b)));
}

}  // namespace hotglass::formula
