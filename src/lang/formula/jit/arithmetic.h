// The IR for each operation, on doubles (singly or in vectors) and on integers.
#pragma once

#include "codegen/codegen.h"
#include "hotglass/engine/builder.hpp"
#include "lang/formula/jit/predication.h"
#include "lang/formula/math/library.h"
#include "lang/formula/vm/bytecode.h"
#include "support/function_ref.h"

namespace hotglass::formula {

struct Target {
  codegen::Capabilities capabilities;
  MathLibrary mathLibrary = MathLibrary::C;  // Must be the program's.
  bool isObjectFile = false;                 // Such code calls functions by name.
};

// Calls the C function `name` of an object file, whose result depends only on `arguments`.
ir::Value callPureSymbol(ir::Builder& builder, std::string_view name, ir::Type resultType,
                         ir::Values arguments);

class Arithmetic {
 public:
  virtual ~Arithmetic() = default;

  virtual ir::Type type() const = 0;
  virtual ir::Value number(Word bits) = 0;

  // Any instruction that computes its result from its inputs alone.
  virtual ir::Value operate(Instruction instruction, ir::Values inputs) = 0;

  // 1 unless the number is zero. Not for vectors.
  virtual ir::Value isTrue(ir::Value number) = 0;

  // These enclose a lazy operand that is computed without a branch. It is needed only if the truth
  // of `condition` equals `requiredTruth`, and must not trap otherwise.
  virtual void beginSpeculation(ir::Value /*condition*/, bool /*requiredTruth*/) {}
  virtual void endSpeculation() {}
};

// Scalar code is valid in any floating-point environment, and traps only where C would. Vector code
// needs round-to-nearest and disabled traps.
class DoubleArithmetic final : public Arithmetic {
 public:
  DoubleArithmetic(ir::Builder& builder, ir::Type type, const Target& target)
      : b_(builder), predicated_(builder), type_(type), target_(target) {}

  // Whether the instruction becomes a call.
  static bool calls(Instruction instruction, const Target& target);

  ir::Type type() const override { return type_; }
  ir::Value number(Word bits) override { return b_.constant(bits, type_); }
  ir::Value operate(Instruction instruction, ir::Values inputs) override;
  ir::Value isTrue(ir::Value number) override;
  void beginSpeculation(ir::Value condition, bool requiredTruth) override;
  void endSpeculation() override { predicated_.popPredicate(); }

 private:
  ir::Value constant(double value) { return b_.floatConstant(value, type_); }
  ir::Value numberOf(ir::Value mask);
  bool isTruth(ir::Value number) const;
  ir::Value maskOf(ir::Value number);
  ir::Value compare(ir::Condition condition, ir::Value a, ir::Value b);
  ir::Value extreme(ir::Condition condition, ir::Value a, ir::Value b);
  ir::Value addToBits(ir::Value a, Word addend);
  ir::Value emitUnlessZero(ir::Opcode op, ir::Value a, ir::Value b);
  ir::Value copySign(ir::Value a, ir::Value b);
  ir::Value wholePower(ir::Value base, int exponent);
  ir::Value inlineMaths(MathFunction function, ir::Value a);
  ir::Value emitScalarRound(ir::Value a);
  ir::Value callMaths(MathFunction function, ir::Values arguments);
  ir::Value callKernelImage(MathFunction function, ir::Values arguments);

  ir::Builder& b_;
  PredicatedBuilder predicated_;
  const ir::Type type_;
  const Target target_;
};

class IntegerArithmetic final : public Arithmetic {
 public:
  // `fail` ends the current block, given the fault.
  IntegerArithmetic(ir::Builder& builder, FunctionRef<void(ir::Value)> fail)
      : b_(builder), fail_(fail) {}

  ir::Type type() const override { return ir::Type::Int; }
  ir::Value number(Word bits) override { return b_.constant(bits); }
  ir::Value operate(Instruction instruction, ir::Values inputs) override;
  ir::Value isTrue(ir::Value number) override;

 private:
  void failIf(ir::Value condition, Instruction instruction);
  ir::Value abs(ir::Value a);
  ir::Value divide(Instruction instruction, ir::Value a, ir::Value b);
  ir::Value power(Instruction instruction, ir::Value base, ir::Value exponent);

  ir::Builder& b_;
  FunctionRef<void(ir::Value)> fail_;
};

}  // namespace hotglass::formula
