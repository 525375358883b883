// Covers the IR with x86-64's tiles.
#include "codegen/x64/select.h"

#include <optional>

#include "codegen/backend.h"
#include "codegen/x64/registers.h"

namespace hotglass::codegen::x64 {
namespace {

using ir::Condition;
using ir::Opcode;
using ir::Type;
using ir::Value;
using ir::Width;

bool isGreater(Condition condition) {
  return condition == Condition::Greater || condition == Condition::GreaterEqual;
}

class Selector final : public codegen::Selector {
 public:
  Selector(MachineFunction& function, Cpu cpu)
      : codegen::Selector(function, kCallRegisters), hasAvx_(cpu != Cpu::Baseline) {}

 private:
  // What may be absorbed

  bool isImmediate(Value value) const {
    return ir_.isConstant(value) && fitsImmediate(ir_[value].immediate);
  }

  // The address of `value`, if it is a load that can wait until the current instruction.
  std::optional<Address> absorbableLoad(Value value) const {
    if (!isLoadThatCanWait(value) || !mayAbsorbLoads_) return {};
    const Address address = addressOf(value);
    if (address.memory.base == MemoryOperand::Base::Absolute) return {};
    return address;
  }

  bool isWholeLoad(Value value) const {
    return ir_[value].width() == Width::Whole && absorbableLoad(value);
  }

  void useOrAbsorb(Value value, bool isLate = false) {
    if (isWholeLoad(value)) return absorb(value, isLate);
    use(value, Constraint::Any, isLate);
  }

  // Instructions

  void selectUses(const ir::Inst& inst) override {
    using enum Opcode;
    mayAbsorbLoads_ = true;
    switch (inst.op) {
      case Add: return selectAdd();
      case Sub:
      case Mul:
      case And:
      case Or:
      case Xor: return selectBinary(true);
      case AddChecked:
      case SubChecked:
      case MulChecked: return selectChecked();
      case Shl:
      case Shr:
      case ShrU:
      case Rotate:
        use(input(0));
        use(input(1), ir_.isConstant(input(1)) ? Constraint::Any : Constraint::Register);
        if ((!hasAvx_ || inst.op == Rotate) && !ir_.isConstant(input(1)))
          inst_.clobbers = bitOf(kRcx);
        return;
      case MulHigh:
      case MulHighU:
      case Div:
      case Rem:
      case DivU:
      case RemU:
      case DivWideU: inst_.clobbers = bitOf(kRdx); return useAll(Constraint::Any);
      case Compare:
      case FCompare: return selectTest(inst_.value);
      case Branch:
      case Guard: return selectTest(input(0));
      case Select:
        selectTest(input(0));
        use(input(1));
        return use(input(2));
      case FAdd:
      case FSub:
      case FMul:
      case FDiv:
      case FMin:
      case FMax:
      case VAdd:
      case VSub:
      case VMin:
      case VMinU:
      case VMax:
      case VMaxU:
      case VEqual:
      case VGreater: return selectBinary(!hasAvx_);
      case VMul:
        if (hasAvx_ || sizeOf(inst.width()) == 2) return selectBinary(!hasAvx_);
        use(input(0), Constraint::Register, true);
        return use(input(1), Constraint::Register, true);
      case VShl:
      case VShr:
      case VShrU:
        useRegister(input(0));
        return use(input(1));
      case VAnd:
      case VOr:
      case VXor: mayAbsorbLoads_ = isVector(inst.type); return selectBinary(!hasAvx_);
      case FMask: return selectMask(inst_.value);
      case VBlend: return selectBlend();
      case Load: return useMemory(addressOf(inst_.value));
      case Store: return selectStore();
      case Call:
      case CallPure: return selectCall();
      case Return: return selectReturn();
      case Neg:
      case Jump: return useAll(Constraint::Any);
      case Poll:
      case Deopt: return;
      default: return useAll(Constraint::Register);
    }
  }

  // A two-address instruction copies its first input to the result before it reads the second.
  void selectBinary(bool isTwoAddress) {
    Value left = input(0);
    Value right = input(1);
    const bool commutes = has(inst_.op, ir::Commutative);
    if (commutes && !ir_.isConstant(right) && (isWholeLoad(left) || ir_.isConstant(left))) {
      std::swap(left, right);
    }
    use(left, isTwoAddress ? Constraint::Any : Constraint::Register);
    useOrAbsorb(right, isTwoAddress && (!commutes || isWholeLoad(right)));
  }

  void selectAdd() {
    const Address address = matchAddress(ir_, inst_.value, 0, [&](Value part) {
      return part == inst_.value || isOnlyUsedHere(part);
    });
    const MemoryOperand::Base base = address.memory.base;
    const bool needsNoConstant =
        base == MemoryOperand::Base::Context || base == MemoryOperand::Base::Frame;
    if (base == MemoryOperand::Base::Absolute || (address.absorbed < 2 && !needsNoConstant)) {
      return selectBinary(true);
    }
    inst_.form = kAddress;
    useMemory(address);
  }

  void selectChecked() {
    planToUndoOverflow();
    use(input(0));
    use(input(1), Constraint::Any, true);
  }

  void selectMask(Value mask) {
    const Condition condition = ir_[mask].condition();
    const int first = isGreater(condition) ? 1 : 0;
    inst_.test.condition = isGreater(condition) ? mirrored(condition) : condition;
    useRegister(ir_.input(mask, first));
    useOrAbsorb(ir_.input(mask, 1 - first), !hasAvx_);
  }

  // AVX-512 compares into a mask register and blends by one, so no vector need come between.
  void selectBlend() {
    if (inst_.type != Type::Vec512) return useAll(Constraint::Register);
    if (ir_[input(0)].lane == ir::FloatLane::F64 && opens(input(0), Opcode::FMask)) {
      inst_.form = kComparing;
      selectMask(input(0));
    } else {
      useRegister(input(0));
    }
    use(input(1));
    useRegister(input(2));
  }

  void selectStore() {
    const Address address = addressOf(inst_.value);
    const Value stored = input(1);
    inst_.type = ir_[stored].type;
    if (selectReadModifyWrite(stored)) return;
    useMemory(address);
    useRegisterOrImmediate(stored);
  }

  void useRegisterOrImmediate(Value value) {
    use(value, isImmediate(value) && ir_[value].type == Type::Int ? Constraint::Any
                                                                  : Constraint::Register);
  }

  bool selectReadModifyWrite(Value stored) {
    using enum Opcode;
    const Opcode op = ir_[stored].op;
    if (!(op == Add || op == Sub || op == And || op == Or || op == Xor) ||
        !isOnlyUsedHere(stored)) {
      return false;
    }
    const ir::Inst& store = ir_[inst_.value];
    for (int side = 0; side < (op == Sub ? 1 : 2); ++side) {
      const Value load = ir_.input(stored, side);
      if (!absorbableLoad(load) || ir_.input(load, 0) != input(0) ||
          ir_[load].immediate != store.immediate ||
          sizeOf(ir_[load].width()) != sizeOf(store.width())) {
        continue;
      }
      inst_.op = op;
      inst_.form = kReadModifyWrite;
      absorb(load);
      useRegisterOrImmediate(ir_.input(stored, 1 - side));
      return true;
    }
    return false;
  }

  // Tests

  // Whether to look inside `value`. A load inside it is absorbed only if nothing else will do it.
  bool opens(Value value, Opcode op) {
    if (ir_[value].op != op) return false;
    if (value == inst_.value) return true;
    if (!isWorthRepeating(value)) return false;
    mayAbsorbLoads_ = mayAbsorbLoads_ && isOnlyUsedHere(value);
    return true;
  }

  void selectTest(Value truth) {
    if (opens(truth, Opcode::FCompare)) return selectFloatTest(truth);
    if (!opens(truth, Opcode::Compare)) return selectZeroTest(truth, Condition::NotEqual);

    Condition condition = ir_[truth].condition();
    Value left = ir_.input(truth, 0);
    Value right = ir_.input(truth, 1);
    if (ir_.constantOf(right) == 0 && isEquality(condition)) return selectZeroTest(left, condition);
    if (ir_.isConstant(left) || (isWholeLoad(left) && !ir_.isConstant(right))) {
      std::swap(left, right);
      condition = mirrored(condition);
    }
    inst_.test = {Test::Kind::Integer, condition};
    if (isImmediate(right) && comparesInMemory(left, ir_[right].immediate, condition)) {
      absorb(left);
      use(right);
    } else {
      useRegister(left);
      useOrAbsorb(right);
    }
  }

  bool comparesInMemory(Value load, std::int64_t constant, Condition condition) const {
    if (!absorbableLoad(load)) return false;
    return ir_[load].width() == Width::Whole ||
           (isEquality(condition) && constant >= 0 && constant <= INT8_MAX);
  }

  void selectZeroTest(Value value, Condition condition) {
    inst_.test = {Test::Kind::Zero, condition};
    if (absorbableLoad(value)) {
      inst_.test.width = ir_[value].width();
      absorb(value);
    } else if (hasOneUser(value) && opens(value, Opcode::Extend)) {
      inst_.test.width = ir_[value].width();
      use(ir_.input(value, 0), Constraint::Register);
    } else if (hasOneUser(value) && opens(value, Opcode::And)) {
      inst_.test.kind = Test::Kind::Bits;
      useRegister(ir_.input(value, 0));
      use(ir_.input(value, 1));
    } else {
      use(value, ir_.isConstant(value) ? Constraint::Register : Constraint::Any);
    }
  }

  // Only "above" is false for a NaN, so that is the way to ask for "less" too.
  void selectFloatTest(Value comparison) {
    const Condition condition = ir_[comparison].condition();
    const int first = isGreater(mirrored(condition)) ? 1 : 0;
    inst_.test = {Test::Kind::Float, first == 1 ? mirrored(condition) : condition};
    useRegister(ir_.input(comparison, first));
    useOrAbsorb(ir_.input(comparison, 1 - first));
  }

  // Calls

  void selectCall() {
    const ir::Callee& callee = ir_.calleeOf(inst_.value);
    const bool isC = callee.convention == ir::Convention::C;
    clobberForCall(kPreservedByC);

    const Value target = input(0);
    if (callee.target == ir::Callee::Target::Address && !ir_.isConstant(target)) {
      const std::optional<Address> cell = absorbableLoad(target);
      if (cell && cell->base == kInvalid<Value> && cell->index == kInvalid<Value>) {
        absorb(target);
      } else {
        useFixed(target, isC ? kCTarget : kNativeTarget);
      }
    }
    useAsArguments(1, callee.convention);
  }

  void selectReturn() {
    const std::span<const Value> results = ir_.inputs(inst_.value);
    if (ir_.convention == ir::Convention::C && !results.empty() &&
        ir_[results[0]].type == Type::Int) {
      if (results.size() == 1) return use(results[0]);
      useFixed(results[0], kRdi);
      useFixed(results[1], kRdx);
    } else {
      useAsArguments(0, ir_.convention);
    }
    inst_.clobbers = kEveryRegister;
  }

  const bool hasAvx_;
  bool mayAbsorbLoads_ = true;
};

}  // namespace
}  // namespace hotglass::codegen::x64

namespace hotglass::codegen {

void selectInstructions(MachineFunction& function, Cpu cpu) { x64::Selector(function, cpu).run(); }

}  // namespace hotglass::codegen
