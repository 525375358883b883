// Legalization: rewrites Int32 arithmetic and the unsigned conversions as operations on Int.
//
// Each Int32 becomes the Int that is its sign extension. That preserves both the signed and the
// unsigned order, so comparisons, branches, selects and bitwise operations need no change. Other
// results are extended again, and ranges and demanded-bits remove the extensions that are not
// needed. Assumes nothing, and guarantees that no reachable value has type Int32. Linear.
#include <algorithm>
#include <utility>

#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;
using enum Condition;

bool isIllegal(const Inst& inst) {
  return inst.type == Type::Int32 || inst.op == UIntToFloat || inst.op == FloatToUInt;
}

void widenTypes(std::vector<Type>& types) { std::ranges::replace(types, Type::Int32, Type::Int); }

class Legalizer {
 public:
  explicit Legalizer(Editor& editor)
      : editor_(editor),
        function_(editor.function()),
        b_(editor.builder()),
        originalTypes_(function_.valueCount()),
        hasInt32Operand_(function_.valueCount()) {}

  void run() {
    widenValues();
    widenTypes(function_.results);
    for (Callee& callee : function_.callees) widenTypes(callee.results);
    for (const BlockId block : editor_.blocks()) {
      bool needsParams = block == kEntry;
      editor_.rewrite(block, [&](Value value) {
        if (std::exchange(needsParams, false)) {
          extendEntryParams();
          editor_.resolveInputs(value);
        }
        return visit(value);
      });
    }
    editor_.note(ValuesChanged);
  }

 private:
  void widenValues() {
    for (std::uint32_t i = 0; i < originalTypes_.size(); ++i) {
      const Value value{i};
      originalTypes_[value] = function_[value].type;
      const std::span<const Value> inputs = function_.inputs(value);
      hasInt32Operand_[value] = !inputs.empty() && indexOf(inputs.back()) < originalTypes_.size() &&
                                function_[inputs.back()].type == Type::Int32;
    }
    for (std::uint32_t i = 0; i < originalTypes_.size(); ++i) {
      const Value value{i};
      if (originalTypes_[value] != Type::Int32) continue;
      if (const auto bits = function_.constantOf(value)) {
        editor_.replace(value, b_.constant(*bits));
      } else {
        function_[value].type = Type::Int;
      }
    }
  }

  // A caller may leave any bits in the upper half of an argument.
  void extendEntryParams() {
    for (Value& param : function_[kEntry].params) {
      if (originalTypes_[param] != Type::Int32) continue;
      const Value original = std::exchange(param, function_.add({Param, Type::Int}));
      editor_.replace(original, signExtend(param));
    }
  }

  Value signExtend(Value a) { return b_.emit(Extend, Width::S32, {a}); }
  Value zeroExtend(Value a) { return emitWithConstant(And, a, UINT32_MAX); }
  Value emitWithConstant(Opcode op, Value a, std::int64_t c) {
    return b_.emit(op, {a, b_.constant(c)});
  }

  Value visit(Value value) {
    const Inst inst = function_[value];
    if (inst.inputCount == 0) return value;
    const Value a = function_.input(value, 0);
    switch (inst.op) {
      case Store:
        if (hasInt32Operand_[value] && inst.width() == Width::Whole) {
          function_[value].detail = std::to_underlying(Width::U32);
        }
        return value;
      case Widen: return a;
      case WidenU: return zeroExtend(a);
      case UIntToFloat:
        return hasInt32Operand_[value] ? b_.convert(inst.type, zeroExtend(a))
                                       : convertFromUnsigned(inst.type, a);
      case FloatToUInt:
        if (originalTypes_[value] == Type::Int) return convertToUnsigned(a);
        break;
      default: break;
    }
    return originalTypes_[value] == Type::Int32 ? widenOperation(value) : value;
  }

  // Returns the sign extension of the instruction's Int32 result.
  Value widenOperation(Value value) {
    const Inst inst = function_[value];
    const Opcode op = inst.op;
    const Value a = function_.input(value, 0);
    const Value b = function_.input(value, inst.inputCount > 1 ? 1 : 0);
    const auto getShiftCount = [&] { return emitWithConstant(And, b, 31); };
    switch (op) {
      case And:
      case Or:
      case Xor:
      case Extend:
      case Select:
      case Rem:
      case RemFloor:
      case Result: return value;
      case Truncate: return signExtend(a);
      case MulHigh: return emitWithConstant(Shr, b_.mul(a, b), 32);
      case MulHighU: return emitWithConstant(Shr, b_.mul(zeroExtend(a), zeroExtend(b)), 32);
      case Shl: return signExtend(b_.emit(op, {a, getShiftCount()}));
      case Shr: return b_.emit(op, {a, getShiftCount()});
      case ShrU: return signExtend(b_.emit(op, {zeroExtend(a), getShiftCount()}));
      case Rotate: {
        const Value low = zeroExtend(a);
        const Value doubled = b_.bitOr(low, emitWithConstant(Shl, low, 32));
        return signExtend(b_.emit(ShrU, {doubled, getShiftCount()}));
      }
      case HighestBit: return signExtend(b_.emit(op, {zeroExtend(a)}));
      case PopCount: return b_.emit(op, {zeroExtend(a)});
      case DivU:
      case RemU: return signExtend(b_.emit(op, {zeroExtend(a), zeroExtend(b)}));
      case AddChecked: return checkOverflow(value, b_.add(a, b));
      case SubChecked: return checkOverflow(value, b_.sub(a, b));
      case MulChecked: return checkOverflow(value, b_.mul(a, b));
      case FloatToInt: {
        const Value wide = b_.convert(Type::Int, a);
        return b_.select(fitsInt32(wide), wide, b_.constant(INT32_MIN));
      }
      case FloatToUInt: {
        const Value wide = b_.convert(Type::Int, a);
        return b_.select(emitWithConstant(ShrU, wide, 32), b_.constant(-1), signExtend(wide));
      }
      case Load:
        if (inst.width() == Width::Whole) function_[value].detail = std::to_underlying(Width::S32);
        return value;
      case Call:
        if (function_.calleeOf(value).convention == Convention::Native) return value;
        [[fallthrough]];
      default: return signExtend(b_.append(inst, function_.inputs(value)));
    }
  }

  Value fitsInt32(Value a) { return b_.compare(Equal, a, signExtend(a)); }

  // `exact` is the result of the checked `operation` in 64 bits, where it cannot overflow.
  Value checkOverflow(Value operation, Value exact) {
    const Inst guard{.op = Guard, .immediate = function_[operation].immediate};
    b_.emit(guard, {fitsInt32(exact), function_.getFrameState(operation)});
    return signExtend(exact);
  }

  // From 2^63 up, converts half of `a` and doubles that. The lowest bit stays in as a sticky bit,
  // so the result is rounded only once.
  Value convertFromUnsigned(Type type, Value a) {
    const Value isLarge = b_.compare(Less, a, 0);
    const Value lowBit = emitWithConstant(And, a, 1);
    const Value half = b_.bitOr(emitWithConstant(ShrU, a, 1), lowBit);
    const Value converted = b_.convert(type, b_.select(isLarge, half, a));
    return b_.select(isLarge, b_.emit(FAdd, {converted, converted}), converted);
  }

  // From 2^63 up, converts `a` - 2^63, which is exact, and sets the top bit.
  Value convertToUnsigned(Value a) {
    const Type type = function_[a].type;
    const Value limit = b_.floatConstant(0x1p63, type);
    const Value isLarge = b_.emit(FCompare, GreaterEqual, {a, limit});
    const Value bias = b_.select(isLarge, limit, b_.constant(0, type));
    const Value low = b_.convert(Type::Int, b_.emit(FSub, {a, bias}));
    const Value invalidMask = emitWithConstant(Shr, low, 63);
    return b_.bitOr(b_.bitOr(low, emitWithConstant(Shl, isLarge, 63)), invalidMask);
  }

  Editor& editor_;
  Function& function_;
  Builder& b_;
  IndexVector<Value, Type> originalTypes_;
  IndexVector<Value, std::uint8_t> hasInt32Operand_;  // Originally, as its last input.
};

}  // namespace

bool needsLegalization(const Function& function) {
  for (std::uint32_t i = 0; i < function.valueCount(); ++i) {
    if (isIllegal(function[Value{i}])) return true;
  }
  return false;
}

void legalizeScalars(Editor& editor) { Legalizer(editor).run(); }

}  // namespace hotglass::opt
