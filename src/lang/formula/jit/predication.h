// Emits floating-point operations that raise no exception while a predicate is false.
//
// Scalar code computes a cheap lazy operand without a branch, which C would not evaluate at all.
// The inputs of its operations are therefore masked to zero when the operand is not needed. Each
// operation is then exact, and cannot trap whatever the variables hold.
#pragma once

#include <vector>

#include "hotglass/engine/builder.hpp"

namespace hotglass::formula {

class PredicatedBuilder {
 public:
  explicit PredicatedBuilder(ir::Builder& builder) : b_(builder) {}

  // Until the matching popPredicate(), results are only needed where `mask`, a result of FMask, is
  // set. Predicates nest.
  void pushPredicate(ir::Value mask);
  void popPredicate();

  // `op` is FAdd, FSub, FMul or FDiv.
  ir::Value emitArithmetic(ir::Opcode op, ir::Value a, ir::Value b);
  ir::Value emitComparison(ir::Condition condition, ir::Value a, ir::Value b);

  // Returns `value` if the predicate is true, and otherwise a zero.
  ir::Value maskValue(ir::Value value);

 private:
  struct Predicate {
    ir::Value mask;
    std::size_t firstMaskedIndex;  // Values from this index of `maskedValues_` on are its own.
  };

  bool isUnconditional() const;
  bool isNormalConstant(ir::Value value) const;
  ir::Value maskUnlessConstant(ir::Value value);

  ir::Builder& b_;
  std::vector<Predicate> predicates_;
  std::vector<ir::Value> maskedValues_;  // Known to be zero while their predicate is false.
};

}  // namespace hotglass::formula
