#include "lang/formula/jit/predication.h"

#include <algorithm>
#include <cmath>

namespace hotglass::formula {

using ir::Opcode;
using ir::Value;

void PredicatedBuilder::pushPredicate(Value mask) {
  if (!predicates_.empty()) mask = b_.emit(Opcode::VAnd, {mask, predicates_.back().mask});
  constexpr std::size_t kTypicalCount = 16;
  predicates_.reserve(kTypicalCount);
  maskedValues_.reserve(kTypicalCount);
  predicates_.push_back({mask, maskedValues_.size()});
}

void PredicatedBuilder::popPredicate() {
  maskedValues_.resize(predicates_.back().firstMaskedIndex);
  predicates_.pop_back();
}

Value PredicatedBuilder::emitArithmetic(Opcode op, Value a, Value b) {
  if (isUnconditional()) return b_.emit(op, {a, b});

  // One operand may stay a normal constant: combining it with zero, or dividing it by 1, is exact.
  const bool keepsRight = isNormalConstant(b);
  const bool keepsLeft = !keepsRight && isNormalConstant(a);
  if (!keepsLeft) a = maskValue(a);
  if (!keepsRight) {
    b = op == Opcode::FDiv
            ? b_.emit(Opcode::VBlend, {predicates_.back().mask, b, b_.floatConstant(1)})
            : maskValue(b);
  }
  const Value result = b_.emit(op, {a, b});
  const bool isMasked = op == Opcode::FMul || (!keepsLeft && (op == Opcode::FDiv || !keepsRight));
  if (isMasked) maskedValues_.push_back(result);
  return result;
}

Value PredicatedBuilder::emitComparison(ir::Condition condition, Value a, Value b) {
  return b_.emit(Opcode::FMask, condition, {maskUnlessConstant(a), maskUnlessConstant(b)});
}

Value PredicatedBuilder::maskValue(Value value) {
  if (isUnconditional() || b_.function().constantOf(value) == 0) return value;
  const Predicate& predicate = predicates_.back();
  const auto masked = std::span(maskedValues_).subspan(predicate.firstMaskedIndex);
  if (std::ranges::count(masked, value) != 0) return value;
  return maskedValues_.emplace_back(b_.emit(Opcode::VAnd, {value, predicate.mask}));
}

bool PredicatedBuilder::isUnconditional() const {
  return predicates_.empty() || b_.function().constantOf(predicates_.back().mask) == -1;
}

bool PredicatedBuilder::isNormalConstant(Value value) const {
  const std::optional<std::int64_t> bits = b_.function().constantOf(value);
  return bits && std::isnormal(std::bit_cast<double>(*bits));
}

Value PredicatedBuilder::maskUnlessConstant(Value value) {
  return isNormalConstant(value) ? value : maskValue(value);
}

}  // namespace hotglass::formula
