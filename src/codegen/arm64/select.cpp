// Covers the IR with AArch64's tiles.
#include "codegen/arm64/select.h"

#include "codegen/arm64/immediates.h"
#include "codegen/arm64/registers.h"
#include "codegen/backend.h"
#include "codegen/isel/expansion.h"

namespace hotglass::codegen::arm64 {
namespace {

using ir::Condition;
using ir::Opcode;
using ir::Type;
using ir::Value;

bool hasVectors(const ir::Function& function) {
  for (std::uint32_t i = 0; i < function.valueCount(); ++i) {
    if (isVector(function[Value{i}].type)) return true;
  }
  return false;
}

bool isLogicalImmediate(std::int64_t bits) { return logicalImmediate(bits).has_value(); }
bool isZero(std::int64_t bits) { return bits == 0; }
bool isAnything(std::int64_t /*bits*/) { return true; }
bool isUnitOrZero(std::int64_t bits) { return bits >= -1 && bits <= 1; }

class Selector final : public codegen::Selector {
 public:
  explicit Selector(MachineFunction& function)
      : codegen::Selector(function, kCallRegisters),
        preservedByC_(hasVectors(ir_) ? kPreservedByC & ~kHalfPreservedByC : kPreservedByC) {}

 private:
  using Fits = bool (*)(std::int64_t);

  void selectUses(const ir::Inst& inst) override {
    using enum Opcode;
    switch (inst.op) {
      case Add:
      case Sub: return selectBinary(isArithmeticImmediate);
      case And:
      case Or:
      case Xor: return selectLogical();
      case Mul: return selectMultiply();
      case AddChecked:
      case SubChecked:
        planToUndoOverflow();
        useRegister(input(0));
        return useOrHold(input(1), isArithmeticImmediate, true);
      case MulChecked: useRegister(input(0)); return useRegister(input(1));
      case Shl:
      case Shr:
      case ShrU: useRegister(input(0)); return useOrHold(input(1), isAnything);
      case VShl:
      case VShr:
      case VShrU:
        useRegister(input(0));
        return findUniformCount(ir_, inst.width(), input(1)) ? use(input(1)) : useRegister(input(1));
      case Neg: return selectNegation();
      case DivWideU: inst_.clobbers = kDivisionRegisters; return useAll(Constraint::Register);
      case Compare:
      case FCompare: return selectTest(inst_.value);
      case Branch:
      case Guard: return selectTest(input(0));
      case Select: return selectChoice();
      case Load: return selectAddress(inst.type);
      case Store: return selectStore();
      case Call:
      case CallPure: return selectCall();
      case Return: inst_.clobbers = kEveryRegister; return useAsArguments(0, ir_.convention);
      case Jump: return useAll(Constraint::Any);
      case Poll:
      case Deopt: return;
      default: return useAll(Constraint::Register);
    }
  }

  // Operands

  bool isConstantThat(Value value, Fits fits) const {
    return ir_.isConstant(value) && fits(ir_[value].immediate);
  }

  // A constant that fits stays in the instruction.
  void useOrHold(Value value, Fits fits, bool isLate = false) {
    use(value, isConstantThat(value, fits) ? Constraint::Any : Constraint::Register, isLate);
  }

  // Whether `value` is such an instruction, and would be left without a user if it were done here.
  bool absorbs(Value value, Opcode op) const {
    return ir_[value].op == op && hasOneUser(value) && isWorthRepeating(value);
  }

  std::optional<int> absorbableShift(Value value) const {
    if (!shiftOf(ir_[value].op) || !absorbs(value, ir_[value].op)) return std::nullopt;
    const std::optional<std::int64_t> count = ir_.constantOf(ir_.input(value, 1));
    return count ? std::optional<int>(*count & 63) : std::nullopt;
  }

  // Arithmetic

  // The power of two that a multiplication's constant is one more than, or 0.
  int shiftOfFactor(Value product) const {
    const std::uint64_t less = ir_.constantOf(ir_.input(product, 1)).value_or(1) - std::uint64_t{1};
    return std::has_single_bit(less) ? std::countr_zero(less) : 0;
  }

  // What the current instruction could do to a value in taking it as its second input.
  Form formAsSecond(Value value) const {
    if (absorbableShift(value)) {
      return static_cast<Form>(kShiftedLeft + static_cast<int>(*shiftOf(ir_[value].op)));
    }
    if (inst_.op != Opcode::Add && inst_.op != Opcode::Sub) {
      return absorbs(value, Opcode::Xor) && ir_.constantOf(ir_.input(value, 1)) == -1 ? kInverted
                                                                                      : kPlain;
    }
    if (absorbs(value, Opcode::Extend)) return kExtended;
    return absorbs(value, Opcode::Mul) && shiftOfFactor(value) == 0 ? kMultiplied : kPlain;
  }

  void selectBinary(Fits fits) {
    Value left = input(0);
    Value right = input(1);
    if (has(inst_.op, ir::Commutative) && !isConstantThat(right, fits) &&
        (isConstantThat(left, fits) || formAsSecond(left) != kPlain)) {
      std::swap(left, right);
    }
    useRegister(left);
    inst_.form = formAsSecond(right);
    if (inst_.form == kPlain) return useOrHold(right, fits);

    inst_.detail = absorbableShift(right).value_or(ir_[right].detail);
    useRegister(ir_.input(right, 0));
    if (inst_.form == kMultiplied) useRegister(ir_.input(right, 1));
  }

  void selectLogical() {
    const std::uint64_t mask = ir_.constantOf(input(1)).value_or(0);
    if (inst_.op == Opcode::Xor && mask == UINT64_MAX) {
      useRegister(input(0));
      return use(input(1));
    }
    const std::optional<int> lowest = absorbableShift(input(0));
    const bool keepsLowBits = inst_.op == Opcode::And && mask != 0 && (mask & (mask + 1)) == 0;
    if (!keepsLowBits || !lowest || ir_[input(0)].op == Opcode::Shl ||
        *lowest + std::countr_one(mask) > 64) {
      return selectBinary(isLogicalImmediate);
    }
    inst_.form = kBitField;
    inst_.detail = *lowest;
    useRegister(ir_.input(input(0), 0));
    use(input(1));
  }

  // x * (2^k + 1)  =>  x + (x << k)
  void selectMultiply() {
    inst_.detail = shiftOfFactor(inst_.value);
    if (inst_.detail == 0) return useAll(Constraint::Register);
    inst_.op = Opcode::Add;
    inst_.form = kShiftedLeft;
    useRegister(input(0));
    useRegister(input(0));
  }

  void selectNegation() {
    if (!absorbs(input(0), Opcode::Compare) && !absorbs(input(0), Opcode::FCompare)) {
      return useRegister(input(0));
    }
    inst_.op = Opcode::Compare;
    inst_.form = kMask;
    selectTest(input(0));
  }

  // Tests

  bool opens(Value value, Opcode op) const {
    return ir_[value].op == op && (value == inst_.value || isWorthRepeating(value));
  }

  void selectTest(Value truth) {
    const bool isFloat = opens(truth, Opcode::FCompare);
    if (!isFloat && !opens(truth, Opcode::Compare))
      return selectZeroTest(truth, Condition::NotEqual);

    Condition condition = ir_[truth].condition();
    Value left = ir_.input(truth, 0);
    Value right = ir_.input(truth, 1);
    if (ir_.isConstant(left)) {
      std::swap(left, right);
      condition = mirrored(condition);
    }
    if (!isFloat && isConstantThat(right, isZero) && isEquality(condition)) {
      return selectZeroTest(left, condition);
    }
    inst_.test = {isFloat ? Test::Kind::Float : Test::Kind::Integer, condition};
    useRegister(left);
    useOrHold(right, isFloat ? isZero : isArithmeticImmediate);
  }

  void selectZeroTest(Value value, Condition condition) {
    inst_.test = {Test::Kind::Zero, condition};
    if (absorbs(value, Opcode::Extend)) {
      inst_.test.width = ir_[value].width();
      useRegister(ir_.input(value, 0));
    } else if (absorbs(value, Opcode::And)) {
      inst_.test.kind = Test::Kind::Bits;
      useRegister(ir_.input(value, 0));
      useOrHold(ir_.input(value, 1), isLogicalImmediate);
    } else {
      useRegister(value);
    }
  }

  // A conditional select can increment or invert one of its inputs, and so make 1 or -1 of zero.
  void selectChoice() {
    selectTest(input(0));
    if (inst_.type != Type::Int) {
      useRegister(input(1));
      return useRegister(input(2));
    }
    const bool otherIsUnit = isConstantThat(input(2), isUnitOrZero) && ir_[input(2)].immediate != 0;
    useOrHold(input(1), otherIsUnit ? isZero : isUnitOrZero);
    useOrHold(input(2), isUnitOrZero);
  }

  // Memory

  // Adding the index takes an instruction of its own if there is an offset too, or a wrong scale.
  // A sum that other accesses share is then better computed once.
  void selectAddress(Type type) {
    const ir::Inst& access = ir_[inst_.value];
    Address address = addressOf(inst_.value);
    const int bytes = type == Type::Int ? sizeOf(access.width()) : sizeOf(type);
    const int scale = address.memory.scale;
    if (scale != 0 && (address.memory.displacement != 0 || (scale != 1 && scale != bytes))) {
      address = matchAddress(ir_, input(0), access.immediate, [&](Value part) {
        return isWorthRepeating(part) && (hasOneUser(part) || ir_.isConstant(ir_.input(part, 1)));
      });
      address.memory.width = access.width();
    }
    useMemory(address);
  }

  void selectStore() {
    inst_.type = ir_[input(1)].type;
    selectAddress(inst_.type);
    inst_.type == Type::Int ? useOrHold(input(1), isZero) : useRegister(input(1));
  }

  void selectCall() {
    clobberForCall(preservedByC_);
    const bool hasAddress = ir_.calleeOf(inst_.value).target == ir::Callee::Target::Address;
    if (hasAddress && !ir_.isConstant(input(0))) useFixed(input(0), kCallTarget);
    useAsArguments(1, ir_.calleeOf(inst_.value).convention);
  }

  const RegisterSet preservedByC_;
};

}  // namespace
}  // namespace hotglass::codegen::arm64

namespace hotglass::codegen {

void selectInstructions(MachineFunction& function, Cpu /*cpu*/) { arm64::Selector(function).run(); }

}  // namespace hotglass::codegen
