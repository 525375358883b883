// The rules behind fold(), which the fold*.cpp files share out by kind of instruction.
//
// Every rule looks a fixed distance up the inputs and moves toward one canonical form: constants on
// the right, x - c as x + -c, a zero extension as an And, and negation outside of logic on flags.
#pragma once

#include "ir/fold/fold.h"

namespace hotglass::ir {

class Folder {
 public:
  using Folded = std::optional<Value>;

  Folder(Builder& builder, const Inst& inst, Values inputs);

  Folded fold();

 private:
  // A value as another plus a constant.
  struct Sum {
    Value rest;
    std::int64_t constant;
  };

  Folded foldConstants();
  Folded foldFloat();
  double getFloatOperand() const;
  Folded foldAccess();
  std::uint64_t offsetWithin(Value address, int depth) const;
  Value withoutOffset(Value address, int depth);

  Folded foldAdd();
  Folded foldSub();
  Folded foldNeg();
  Folded foldMul();
  Folded foldDivision();
  Folded foldChecked();
  Folded foldLogic();
  Folded foldRotation();
  Folded foldMask(std::uint64_t mask);
  Folded foldShift();
  Folded foldExtend();

  Folded foldCompare();
  Folded foldCompareWithConstant(std::int64_t constant);
  Folded foldDivisibility(std::int64_t divisor);
  Folded foldLogicOfFlags();
  Folded foldSelect();
  Folded foldGuard();
  Value oneIf(Value tested, bool isInverted);

  bool is(Value value, Opcode op) const { return function_[value].op == op; }
  Value left(Value value) const { return function_.input(value, 0); }
  Value right(Value value) const { return function_.input(value, 1); }
  std::optional<std::int64_t> constantOf(Value value) const { return function_.constantOf(value); }
  bool isBoolean(Value value) const { return possibleBits(function_, value) <= 1; }
  bool isFlag(Value value) const { return is(value, Opcode::Neg) && isBoolean(left(value)); }

  // The c of a value that is op(_, c).
  std::optional<std::int64_t> operandOf(Value value, Opcode op) const {
    return is(value, op) ? constantOf(right(value)) : std::nullopt;
  }
  Sum asSum(Value value) const {
    const auto constant = operandOf(value, Opcode::Add);
    return constant ? Sum{left(value), *constant} : Sum{value, 0};
  }

  Value constant(std::int64_t bits) { return b_.constant(bits); }
  Value emit(Opcode op, Value a, std::int64_t c) { return b_.emit(op, {a, constant(c)}); }
  Value negate(Value a) { return b_.emit(Opcode::Neg, {a}); }

  Builder& b_;
  Function& function_;
  Inst inst_;
  Value x_;
  Value y_;
  Value z_;
};

}  // namespace hotglass::ir
