// The built-ins for arithmetic, logic and equality.
#include <functional>

#include "lang/omega/jit/builtin_call.h"
#include "lang/omega/jit/callbacks.h"

namespace hotglass::omega {
namespace {

using ir::BranchProbability;
using ir::Opcode;
using enum Builtin;

constexpr int kSignShift = 63;
constexpr std::int64_t kMaxUnrolledExponent = 8;

// Excludes 0, and -1, by which the most negative integer cannot be divided.
ir::Value isSafeDivisor(IrBuilder& b, ir::Value divisor) {
  return b.compare(Condition::Above, b.add(divisor, 1), 1);
}

// Returns the wrapped result of a checked `opcode`, and clears `isExact` if it overflows.
ir::Value emitWrapping(IrBuilder& b, Opcode opcode, ir::Value x, ir::Value y, ir::Value& isExact) {
  const bool isSum = opcode == Opcode::AddChecked;
  const bool isProduct = opcode == Opcode::MulChecked;
  const ir::Value result = isProduct ? b.mul(x, y) : isSum ? b.add(x, y) : b.sub(x, y);
  if (isProduct) {
    const ir::Value sign = b.emit(Opcode::Shr, {result, b.constant(kSignShift)});
    isExact = b.bitAnd(isExact, b.compare(Condition::Equal, b.emit(Opcode::MulHigh, {x, y}), sign));
  } else {
    // A sum overflows when its sign differs from those of both terms.
    const ir::Value signs = b.bitAnd(b.bitXor(x, result), b.bitXor(y, isSum ? result : x));
    isExact = b.bitAnd(isExact, b.compare(Condition::GreaterEqual, signs, 0));
  }
  return result;
}

// Applies `word` to small integers. `emitChecked` emits the operations that may overflow.
ir::Value emitSmall(IrBuilder& b, Builtin word, ir::Value x, ir::Value y,
                    FunctionRef<ir::Value(Opcode, ir::Value, ir::Value)> emitChecked) {
  switch (word) {
    case Add: return emitChecked(Opcode::AddChecked, x, y);
    case Subtract: return emitChecked(Opcode::SubChecked, x, y);
    case Multiply: return emitChecked(Opcode::MulChecked, x, y);
    case Negate: return emitChecked(Opcode::SubChecked, b.constant(0), x);
    case Abs: {
      const ir::Value negated = emitChecked(Opcode::SubChecked, b.constant(0), x);
      return b.select(b.compare(Condition::Less, x, 0), negated, x);
    }
    case Min: return b.select(b.compare(Condition::Less, x, y), x, y);
    case Max: return b.select(b.compare(Condition::Greater, x, y), x, y);
    case Less: return b.compare(Condition::Less, x, y);
    case Greater: return b.compare(Condition::Greater, x, y);
    case LessEqual: return b.compare(Condition::LessEqual, x, y);
    default: return b.compare(Condition::GreaterEqual, x, y);
  }
}

BuiltinResult speculateDivision(IrBuilder& b, GuardBuilder& guards, Opcode opcode, ir::Value x,
                                ir::Value y) {
  if (b.function().constantOf(y) > 1 && !b.function().isConstant(x) &&
      b.compilation.isOptimizing() && !b.compilation.version.hasNegativeDividends) {
    // The multiplication or shift that replaces the division then needs no sign correction.
    guards.check(b.compare(Condition::GreaterEqual, x, 0),
                 {"the dividend is not negative", DeoptKind::SignCheck});
    x = b.bitAnd(x, b.constant(INT64_MAX));
  } else if (!guards.check(isSafeDivisor(b, y),
                           {"the divisor is neither 0 nor -1", DeoptKind::Speculation})) {
    return {};
  }
  return b.makeSmall(b.emit(opcode, {x, y}));
}

// `object` must be a heap object. Permanent strings and symbols are interned.
ir::Value isPermanent(IrBuilder& b, TaggedValue object) {
  if (const std::optional<Value> known = b.getKnownValue(object)) {
    return b.constant(known->object()->owner == Owner::Permanent);
  }
  const bool isSingleByte =
      b.getKnownTag(object) == Tag::String && b.facts.singleBytes.contains(object.payload);
  return isSingleByte ? b.constant(1) : b.isOwnedBy(object, Owner::Permanent);
}

// If one operand is a literal symbol, speculates that the other is an interned symbol too. A chain
// of such comparisons shares these guards.
bool speculatePermanentSymbols(IrBuilder& b, BuiltinCall& call) {
  const auto isLiteralSymbol = [&](int index) {
    const std::optional<Value> value = b.getKnownValue(call.getOperand(index));
    return value && value->tag == Tag::Symbol && value->object()->owner == Owner::Permanent;
  };
  const int other = isLiteralSymbol(1) ? 0 : 1;
  if (!isLiteralSymbol(1 - other) || !b.compilation.isOptimizing() || !call.guards.canSpeculate() ||
      !b.mayHaveTag(call.getOperand(other), Tag::Symbol)) {
    return false;
  }
  call.guards.speculateTag(call.getOperand(other), Tag::Symbol);
  call.guards.check(isPermanent(b, call.getOperand(other)),
                    {"the symbol is interned", DeoptKind::Speculation});
  return true;
}

// `x` and `y` are objects with equal tags.
TaggedValue compareContents(IrBuilder& b, TaggedValue x, TaggedValue y) {
  const auto callAreEqual = [&] {
    return b.makeSmall(b.call({.name = "areEqual", .results = {ir::Type::Int}, .writes = 0},
                              b.address(callbacks::areEqual),
                              {x.tag, x.payload, y.tag, y.payload})[0]);
  };
  if (b.getKnownTag(x) != Tag::String && b.getKnownTag(y) != Tag::String) return callAreEqual();
  return b.emitIfElse(b.compare(Condition::Equal, b.loadLength(x), b.loadLength(y)),
                      BranchProbability::Unknown, callAreEqual,
                      [&] { return b.constant(Value::truth(false)); });
}

// Speculates that all operands are small integers, if that is possible and allowed.
bool speculateSmallOperands(IrBuilder& b, BuiltinCall& call) {
  const int last = call.operandCount - 1;
  return call.guards.canSpeculate() && b.mayHaveTag(call.getOperand(0), Tag::Small) &&
         b.mayHaveTag(call.getOperand(last), Tag::Small) &&
         call.guards.speculateTag(call.getOperand(0), Tag::Small) &&
         call.guards.speculateTag(call.getOperand(last), Tag::Small);
}

}  // namespace

BuiltinResult translateArithmetic(IrBuilder& b, BuiltinCall& call) {
  const TaggedValue x = call.getOperand(0);
  const TaggedValue y = call.getOperand(call.operandCount - 1);
  if (!b.mayHaveTag(x, Tag::Small) || !b.mayHaveTag(y, Tag::Small)) return {};
  const bool isDivision = call.word == Divide || call.word == Mod;
  const Opcode division = call.word == Divide ? Opcode::Div : Opcode::Rem;
  if (!call.guards.getFeedback().hasSlowOperands() && speculateSmallOperands(b, call)) {
    if (isDivision) return speculateDivision(b, call.guards, division, x.payload, y.payload);
    return b.makeSmall(emitSmall(b, call.word, x.payload, y.payload,
                                 std::bind_front(&GuardBuilder::emitChecked, &call.guards)));
  }

  // The site has seen big integers, so it gets both paths and speculates on neither.
  ir::Value isExact = b.bitAnd(b.hasTag(x, Tag::Small), b.hasTag(y, Tag::Small));
  if (isDivision) isExact = b.bitAnd(isExact, isSafeDivisor(b, y.payload));
  const auto emitChecked = [&](Opcode opcode, ir::Value left, ir::Value right) {
    return emitWrapping(b, opcode, left, right, isExact);
  };
  const ir::Value result =
      isDivision ? kInvalid<ir::Value> : emitSmall(b, call.word, x.payload, y.payload, emitChecked);
  return b.emitIfElse(
      isExact, BranchProbability::Unknown,
      [&] { return b.makeSmall(isDivision ? b.emit(division, {x.payload, y.payload}) : result); },
      [&] { return call.callRuntimeOnSlowPath(); });
}

// The payload of a big integer is never 0, so conditions need no separate path for one.
BuiltinResult translateLogic(IrBuilder& b, BuiltinCall& call) {
  for (int index = call.operandCount; index-- > 0;) {
    if (infoOf(call.word).operands[0] == 'a') {
      call.guards.speculateSmallInteger(call.getOperand(index));
    } else {
      call.checkOperand(index, Tag::Small);
    }
  }
  const ir::Value x = call.getOperand(0).payload;
  const ir::Value y = call.getOperand(call.operandCount - 1).payload;
  const auto isTrue = [&](ir::Value payload) { return b.compare(Condition::NotEqual, payload, 0); };
  switch (call.word) {
    case Not: return b.makeSmall(b.isZero(x));
    case And: return b.makeSmall(b.bitAnd(isTrue(x), isTrue(y)));
    case Or: return b.makeSmall(b.bitOr(isTrue(x), isTrue(y)));
    case BitAnd: return b.makeSmall(b.bitAnd(x, y));
    case BitOr: return b.makeSmall(b.bitOr(x, y));
    case BitXor: return b.makeSmall(b.bitXor(x, y));
    case ShiftLeft: return b.makeSmall(b.emit(Opcode::Shl, {x, y}));
    case ShiftRight: return b.makeSmall(b.emit(Opcode::ShrU, {x, y}));
    default: return b.makeSmall(b.bitXor(x, b.constant(-1)));
  }
}

BuiltinResult translateEqual(IrBuilder& b, BuiltinCall& call) {
  if (!call.guards.getFeedback().hasSlowOperands()) speculateSmallOperands(b, call);
  const bool areInterned = speculatePermanentSymbols(b, call);
  const TaggedValue x = call.getOperand(0);
  const TaggedValue y = call.getOperand(1);
  const ir::Value haveSameTag = b.compare(Condition::Equal, x.tag, y.tag);
  const TaggedValue areIdentical =
      b.makeSmall(b.bitAnd(haveSameTag, b.compare(Condition::Equal, x.payload, y.payload)));
  const auto comparesByIdentity = [&](TaggedValue value) {
    return b.getKnownTag(value) == Tag::Small || b.getKnownTag(value) == Tag::Quote;
  };
  if (areInterned || comparesByIdentity(x) || comparesByIdentity(y)) return areIdentical;

  const auto compareIdentity = [&] { return areIdentical; };
  const auto compareObjects = [&] {
    const bool hasLiteral = b.getKnownValue(x) || b.getKnownValue(y);
    return b.emitIfElse(b.bitAnd(isPermanent(b, x), isPermanent(b, y)),
                        hasLiteral ? BranchProbability::Usual : BranchProbability::Unknown,
                        compareIdentity, [&] { return compareContents(b, x, y); });
  };
  const ir::Value isObject = b.isZero(b.hasTag(b.getKnownTag(x) ? x : y, Tag::Small));
  return b.emitIfElse(b.bitAnd(haveSameTag, isObject), BranchProbability::Unknown, compareObjects,
                      compareIdentity);
}

BuiltinResult translatePower(IrBuilder& b, BuiltinCall& call) {
  const std::int64_t exponent = b.getKnownValue(call.getOperand(1)).value_or(Value{}).bits;
  if (exponent < 1 || exponent > kMaxUnrolledExponent || !speculateSmallOperands(b, call))
    return {};
  const ir::Value base = call.getOperand(0).payload;
  ir::Value power = base;
  for (int i = 1; i < exponent; ++i)
    power = call.guards.emitChecked(Opcode::MulChecked, power, base);
  return b.makeSmall(power);
}

BuiltinResult translateSqrt(IrBuilder& b, BuiltinCall& call) {
  if (!speculateSmallOperands(b, call)) return {};
  const ir::Value x = call.getOperand(0).payload;
  call.guards.check(b.compare(Condition::GreaterEqual, x, 0), kWordSucceeds);
  // Rounding can only carry the root up to the next integer.
  const ir::Value root =
      b.emit(Opcode::FloatToInt, {b.emit(Opcode::FSqrt, {b.emit(Opcode::IntToFloat, {x})})});
  return b.makeSmall(b.sub(root, b.compare(Condition::Greater, b.mul(root, root), x)));
}

}  // namespace hotglass::omega
