// Integer formulas on vectors, by way of doubles.
//
// Vectors cannot divide integers, and few can multiply them in full. But doubles are exact on whole
// numbers below 2^53, and most data stays far below. Each value has a bound that is known while
// compiling, and is checked where that bound gets too large. Rows that fail a check, as by dividing
// by zero, are left to the scalar loop. No lane ever holds an infinity, a NaN or a subnormal.
#pragma once

#include <unordered_map>

#include "lang/formula/jit/arithmetic.h"

namespace hotglass::formula {

class SmallIntegerArithmetic final : public Arithmetic {
 public:
  SmallIntegerArithmetic(ir::Builder& builder, ir::Type type, const Target& target)
      : b_(builder), doubles_(builder, type, target), misfits_(builder.constant(0, type)) {}

  // Whether the program can be computed in this way, and is likely to gain.
  static bool suits(const Program& program, const Target& target);

  ir::Type type() const override { return doubles_.type(); }
  ir::Value number(Word bits) override { return constant(static_cast<double>(bits)); }
  ir::Value operate(Instruction instruction, ir::Values inputs) override;
  ir::Value isTrue(ir::Value number) override { return doubles_.isTrue(number); }

  ir::Value fromIntegers(ir::Value integers);
  ir::Value toIntegers(ir::Value number);

  // 1 if every lane of everything so far is right.
  ir::Value isExact();

 private:
  ir::Value constant(double value) { return b_.floatConstant(value, type()); }
  double boundOf(ir::Value value) const;
  ir::Value bounded(ir::Value value, double bound);
  ir::Value confine(ir::Value value);
  ir::Value lowBitsOf(ir::Value biased, int bits);
  ir::Value multiply(ir::Value a, ir::Value b);
  ir::Value divide(Op op, ir::Value a, ir::Value b);
  ir::Value choose(ir::Value condition, ir::Value a, ir::Value b);

  ir::Builder& b_;
  DoubleArithmetic doubles_;
  ir::Value misfits_;                             // Not zero in a lane that has failed a check.
  std::unordered_map<ir::Value, double> bounds_;  // On the magnitude, in failed lanes too.
};

}  // namespace hotglass::formula
