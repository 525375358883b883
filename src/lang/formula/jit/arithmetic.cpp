#include "lang/formula/jit/arithmetic.h"

#include <cmath>

#include "lang/formula/math/kernel_image.h"
#include "lang/formula/vm/interpreter.h"

namespace hotglass::formula {
namespace {

using ir::Condition;
using ir::Opcode;
using ir::Value;

// A half itself would carry the double just below it up to 1.
constexpr double kJustUnderHalf = 0.49999999999999994;

constexpr Word kMaxShiftCount = 63;

Condition conditionOf(Op comparison) {
  switch (comparison) {
    case Op::Less: return Condition::Less;
    case Op::LessEqual: return Condition::LessEqual;
    case Op::Greater: return Condition::Greater;
    case Op::GreaterEqual: return Condition::GreaterEqual;
    case Op::Equal: return Condition::Equal;
    default: return Condition::NotEqual;
  }
}

}  // namespace

Value callPureSymbol(ir::Builder& builder, std::string_view name, ir::Type resultType,
                     ir::Values arguments) {
  const ir::Callee callee{.name = std::string(name),
                          .results = {resultType},
                          .reads = 0,
                          .writes = 0,
                          .target = ir::Callee::Target::Symbol};
  return builder.call(callee, builder.constant(0), arguments)[0];
}

bool DoubleArithmetic::calls(Instruction instruction, const Target& target) {
  const std::optional<MathFunction> function = mathFunctionOf(instruction);
  return function && *function != MathFunction::Sqrt &&
         !(isRounding(*function) && target.capabilities.rounds);
}

Value DoubleArithmetic::operate(Instruction instruction, ir::Values in) {
  if (const std::optional<MathFunction> function = mathFunctionOf(instruction)) {
    return calls(instruction, target_) ? callMaths(*function, in) : inlineMaths(*function, in[0]);
  }
  switch (instruction.op) {
    case Op::Negate: return b_.emit(Opcode::FNeg, in);
    case Op::Not: return numberOf(compare(Condition::Equal, in[0], constant(0)));
    case Op::Abs: return b_.emit(Opcode::FAbs, in);
    case Op::WholePower: return wholePower(in[0], instruction.operand);
    case Op::Add: return predicated_.emitArithmetic(Opcode::FAdd, in[0], in[1]);
    case Op::Subtract: return predicated_.emitArithmetic(Opcode::FSub, in[0], in[1]);
    case Op::Multiply: return predicated_.emitArithmetic(Opcode::FMul, in[0], in[1]);
    case Op::Divide: return predicated_.emitArithmetic(Opcode::FDiv, in[0], in[1]);
    case Op::Min: return extreme(Condition::Less, in[0], in[1]);
    case Op::Max: return extreme(Condition::Greater, in[0], in[1]);
    case Op::IncrementBits: return addToBits(in[0], 1);
    case Op::DecrementBits: return addToBits(in[0], -1);
    case Op::MultiplyUnlessZero: return emitUnlessZero(Opcode::FMul, in[0], in[1]);
    case Op::DivideUnlessZero: return emitUnlessZero(Opcode::FDiv, in[0], in[1]);
    case Op::CopySign: return copySign(in[0], in[1]);
    case Op::BitAnd:
    case Op::And: return numberOf(b_.emit(Opcode::VAnd, {maskOf(in[0]), maskOf(in[1])}));
    case Op::BitOr:
    case Op::Or: return numberOf(b_.emit(Opcode::VOr, {maskOf(in[0]), maskOf(in[1])}));
    case Op::Choose: return b_.emit(Opcode::VBlend, {maskOf(in[0]), in[1], in[2]});
    case Op::NotEqual:
      if (isTruth(in[0]) && in[1] == constant(0)) return in[0];
      [[fallthrough]];
    default: return numberOf(compare(conditionOf(instruction.op), in[0], in[1]));
  }
}

Value DoubleArithmetic::isTrue(Value number) {
  const ir::Function& function = b_.function();
  const Value mask = maskOf(number);
  if (function[mask].op != Opcode::FMask) {
    return b_.compare(Condition::NotEqual, b_.emit(Opcode::FloatBits, {mask}), 0);
  }
  return b_.emit(Opcode::FCompare, function[mask].condition(),
                 {function.input(mask, 0), function.input(mask, 1)});
}

void DoubleArithmetic::beginSpeculation(Value condition, bool requiredTruth) {
  const Value mask = maskOf(condition);
  predicated_.pushPredicate(requiredTruth ? mask : b_.emit(Opcode::VXor, {mask, number(-1)}));
}

Value DoubleArithmetic::numberOf(Value mask) { return b_.emit(Opcode::VAnd, {mask, constant(1)}); }

// Whether `number` is a result of numberOf().
bool DoubleArithmetic::isTruth(Value number) const {
  const ir::Function& function = b_.function();
  return function[number].op == Opcode::VAnd &&
         function.constantOf(function.input(number, 1)) == std::bit_cast<Word>(1.0);
}

// Sees through numberOf(), so that a chain of conditions stays in masks.
Value DoubleArithmetic::maskOf(Value number) {
  return isTruth(number) ? b_.function().input(number, 0)
                         : compare(Condition::NotEqual, number, constant(0));
}

Value DoubleArithmetic::compare(Condition condition, Value a, Value b) {
  return predicated_.emitComparison(condition, a, b);
}

// Selecting both ways round gives the same number twice, except where a NaN or two zeros give both
// operands. The union of their bits is then a NaN, or the lesser zero.
//
// An ordered comparison traps on a quiet NaN and C's fmin does not, so scalar code replaces a NaN
// with a value that compares equal to the other operand.
Value DoubleArithmetic::extreme(Condition condition, Value a, Value b) {
  const auto isPlainConstant = [&](Value value) {
    const std::optional<Word> bits = b_.function().constantOf(value);
    return bits && std::isnormal(std::bit_cast<double>(*bits));
  };
  const auto blend = [&](Value mask, Value ifSet, Value ifClear) {
    return b_.emit(Opcode::VBlend, {mask, ifSet, ifClear});
  };
  const auto emitMask = [&](Condition relation, Value left, Value right) {
    return b_.emit(Opcode::FMask, relation, {left, right});
  };
  if (isPlainConstant(b)) std::swap(a, b);
  if (isPlainConstant(a)) {
    b = predicated_.maskValue(b);
    const Value comparedB = isVector(type_) ? b : blend(emitMask(Condition::Equal, b, b), b, a);
    return blend(emitMask(condition, a, comparedB), a, b);
  }
  if (condition == Condition::Greater) {
    const auto negate = [&](Value value) { return b_.emit(Opcode::FNeg, {value}); };
    return negate(extreme(Condition::Less, negate(a), negate(b)));
  }
  Value comparedA = predicated_.maskValue(a);
  Value comparedB = predicated_.maskValue(b);
  if (!isVector(type_)) {
    const Value isOrdered =
        b_.emit(Opcode::VAnd, {emitMask(Condition::Equal, comparedA, comparedA),
                               emitMask(Condition::Equal, comparedB, comparedB)});
    comparedA = b_.emit(Opcode::VAnd, {comparedA, isOrdered});
    comparedB = b_.emit(Opcode::VAnd, {comparedB, isOrdered});
  }
  return b_.emit(Opcode::VOr, {blend(emitMask(condition, comparedA, comparedB), a, b),
                               blend(emitMask(condition, comparedB, comparedA), b, a)});
}

Value DoubleArithmetic::addToBits(Value a, Word addend) {
  if (isVector(type_)) return b_.emit(Opcode::VAdd, ir::Width::Whole, {a, number(addend)});
  return b_.emit(Opcode::BitsToFloat, {b_.add(b_.emit(Opcode::FloatBits, {a}), addend)});
}

// If `a` is zero, `b` is replaced with 1, so that the operation raises no exception.
Value DoubleArithmetic::emitUnlessZero(Opcode op, Value a, Value b) {
  const Value isNonzero = maskOf(a);
  const Value operand = b_.emit(Opcode::VBlend, {isNonzero, b, constant(1)});
  return b_.emit(Opcode::VBlend,
                 {isNonzero, predicated_.emitArithmetic(op, a, operand), constant(0)});
}

Value DoubleArithmetic::copySign(Value a, Value b) {
  const Value unlessNan = b_.emit(Opcode::VAnd, {b, compare(Condition::Equal, b, b)});
  const Value sign = b_.emit(Opcode::VAnd, {unlessNan, constant(-0.0)});
  return b_.emit(Opcode::VOr, {b_.emit(Opcode::FAbs, {a}), sign});
}

Value DoubleArithmetic::wholePower(Value base, int exponent) {
  if (exponent == 0) return constant(1);
  const Value power = multiplyOut(base, std::abs(exponent), [&](Value a, Value b) {
    return predicated_.emitArithmetic(Opcode::FMul, a, b);
  });
  return exponent > 0 ? power : predicated_.emitArithmetic(Opcode::FDiv, constant(1), power);
}

Value DoubleArithmetic::inlineMaths(MathFunction function, Value a) {
  a = predicated_.maskValue(a);
  switch (function) {
    case MathFunction::Floor: return b_.round(ir::Rounding::Down, a);
    case MathFunction::Ceil: return b_.round(ir::Rounding::Up, a);
    case MathFunction::Trunc: return b_.round(ir::Rounding::TowardZero, a);
    case MathFunction::Round: {
      if (!isVector(type_)) return emitScalarRound(a);
      const Value sign = b_.emit(Opcode::VAnd, {a, constant(-0.0)});
      const Value nudge = b_.emit(Opcode::VOr, {sign, constant(kJustUnderHalf)});
      return b_.round(ir::Rounding::TowardZero, b_.emit(Opcode::FAdd, {a, nudge}));
    }
    default: return b_.emit(Opcode::FSqrt, {a});
  }
}

// Adds a half to the magnitude with integer arithmetic, which ignores the rounding mode and raises
// no exception, and truncates. From 1/2 to 1 the addition increments the exponent instead.
Value DoubleArithmetic::emitScalarRound(Value a) {
  constexpr Word kMantissaBitCount = 52;
  constexpr Word kExponentMask = 0x7FF;
  constexpr Word kBiasedExponentOfHalf = 1022;
  const Value bits = b_.emit(Opcode::FloatBits, {a});
  const Value exponent = b_.bitAnd(b_.emit(Opcode::ShrU, {bits, b_.constant(kMantissaBitCount)}),
                                   b_.constant(kExponentMask));
  const Value halfBitIndex =
      b_.sub(b_.constant(kBiasedExponentOfHalf + kMantissaBitCount), exponent);
  const Value hasHalfBit = b_.compare(Condition::BelowEqual, halfBitIndex, kMantissaBitCount);
  const Value sum = b_.add(bits, b_.emit(Opcode::Shl, {hasHalfBit, halfBitIndex}));
  return b_.round(ir::Rounding::TowardZero, b_.emit(Opcode::BitsToFloat, {sum}));
}

Value DoubleArithmetic::callMaths(MathFunction function, ir::Values arguments) {
  const std::string_view name = infoOf(function).name;
  if (target_.isObjectFile) {
    const bool usesKernel = target_.mathLibrary == MathLibrary::Kernels && hasKernel(function);
    return usesKernel ? callKernelImage(function, arguments)
                      : callPureSymbol(b_, name, type_, arguments);
  }
  const int lanes = sizeOf(type_) / sizeOf(ir::Type::Float);
  return b_.callPure(name, type_, b_.address(getMathAddress(target_.mathLibrary, function, lanes)),
                     arguments);
}

Value DoubleArithmetic::callKernelImage(MathFunction function, ir::Values arguments) {
  const Value result = callPureSymbol(
      b_, kKernelImageSymbol, type_,
      {b_.constant(static_cast<Word>(function)), arguments.front(), arguments.back()});
  const ir::BranchTargets isHandled = b_.branch(
      b_.emit(Opcode::FCompare, Condition::Equal, {result, result}), ir::BranchProbability::Usual);
  const ir::BlockId join = b_.createBlock();
  b_.switchToBlock(isHandled.ifTrue);
  b_.jump(join, {result});
  b_.switchToBlock(isHandled.ifFalse);
  b_.jump(join, {callPureSymbol(b_, infoOf(function).name, type_, arguments)});
  b_.switchToBlock(join);
  return b_.appendBlockParam(join, type_);
}

Value IntegerArithmetic::operate(Instruction instruction, ir::Values in) {
  switch (instruction.op) {
    case Op::Negate: return b_.emit(Opcode::Neg, in);
    case Op::Not: return b_.isZero(in[0]);
    case Op::Abs: return abs(in[0]);
    case Op::WholePower:
      if (instruction.operand == 0) return b_.constant(1);
      return multiplyOut(in[0], instruction.operand,
                         [&](Value a, Value b) { return b_.mul(a, b); });
    case Op::Add: return b_.add(in[0], in[1]);
    case Op::Subtract: return b_.sub(in[0], in[1]);
    case Op::Multiply: return b_.mul(in[0], in[1]);
    case Op::Divide:
    case Op::Remainder: return divide(instruction, in[0], in[1]);
    case Op::Power: return power(instruction, in[0], in[1]);
    case Op::Min: return b_.select(b_.compare(Condition::Less, in[0], in[1]), in[0], in[1]);
    case Op::Max: return b_.select(b_.compare(Condition::Greater, in[0], in[1]), in[0], in[1]);
    case Op::Complement: return b_.bitXor(in[0], b_.constant(-1));
    case Op::BitAnd: return b_.bitAnd(in[0], in[1]);
    case Op::BitOr: return b_.bitOr(in[0], in[1]);
    case Op::ShiftLeft: {
      const Value isInRange = b_.compare(Condition::BelowEqual, in[1], kMaxShiftCount);
      return b_.select(isInRange, b_.emit(Opcode::Shl, in), b_.constant(0));
    }
    case Op::ShiftRight: {
      const Value isInRange = b_.compare(Condition::BelowEqual, in[1], kMaxShiftCount);
      return b_.emit(Opcode::Shr,
                     {in[0], b_.select(isInRange, in[1], b_.constant(kMaxShiftCount))});
    }
    case Op::And: return b_.bitAnd(isTrue(in[0]), isTrue(in[1]));
    case Op::Or: return b_.bitOr(isTrue(in[0]), isTrue(in[1]));
    case Op::Choose: return b_.select(in[0], in[1], in[2]);
    default: return b_.compare(conditionOf(instruction.op), in[0], in[1]);
  }
}

Value IntegerArithmetic::isTrue(Value number) { return b_.compare(Condition::NotEqual, number, 0); }

void IntegerArithmetic::failIf(Value condition, Instruction instruction) {
  if (b_.function().constantOf(condition) == 0) return;
  const ir::BranchTargets fork = b_.branch(condition, ir::BranchProbability::Never);
  b_.switchToBlock(fork.ifTrue);
  fail_(b_.constant(faultAt(instruction.offset)));
  b_.switchToBlock(fork.ifFalse);
}

Value IntegerArithmetic::abs(Value a) {
  return b_.select(b_.compare(Condition::Less, a, 0), b_.emit(Opcode::Neg, {a}), a);
}

// a / -1  =>  -a / 1, because dividing the most negative integer by -1 would trap.
Value IntegerArithmetic::divide(Instruction instruction, Value a, Value b) {
  failIf(b_.isZero(b), instruction);
  const Value isMinusOne = b_.compare(Condition::Equal, b, -1);
  const Value divisor = b_.select(isMinusOne, b_.constant(1), b);
  if (instruction.op == Op::Remainder) return b_.emit(Opcode::Rem, {a, divisor});
  return b_.emit(Opcode::Div, {b_.select(isMinusOne, b_.emit(Opcode::Neg, {a}), a), divisor});
}

// Squares and multiplies, a bit of the exponent at a time. Of a negative exponent only the lowest
// bit matters, and only to 1 and -1; for any other base the product starts at 0.
Value IntegerArithmetic::power(Instruction instruction, Value base, Value exponent) {
  const Value zero = b_.constant(0);
  const Value one = b_.constant(1);
  const Value isNegative = b_.compare(Condition::Less, exponent, zero);
  failIf(b_.bitAnd(isNegative, b_.isZero(base)), instruction);

  const ir::BlockId loop = b_.createBlock();
  const Value product = b_.appendBlockParam(loop);
  const Value square = b_.appendBlockParam(loop);
  const Value bits = b_.appendBlockParam(loop);
  b_.jump(loop, {b_.select(isNegative, b_.compare(Condition::Equal, abs(base), one), one), base,
                 b_.select(isNegative, b_.bitAnd(exponent, one), exponent)});

  b_.switchToBlock(loop);
  const Value nextProduct = b_.mul(product, b_.select(b_.bitAnd(bits, one), square, one));
  const Value nextBits = b_.emit(Opcode::ShrU, {bits, one});
  const ir::BranchTargets fork = b_.branch(isTrue(nextBits));
  b_.switchToBlock(fork.ifTrue);
  b_.jump(loop, {nextProduct, b_.mul(square, square), nextBits});
  b_.switchToBlock(fork.ifFalse);
  return nextProduct;
}

}  // namespace hotglass::formula
