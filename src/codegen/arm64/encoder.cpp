// Operands, moves, memory and tests.
#include "codegen/arm64/encoder.h"

#include <bit>
#include <stdexcept>

#include "codegen/arm64/select.h"
#include "ir/arithmetic.h"
#include "support/format.h"

namespace hotglass::codegen::arm64 {
namespace {

using enum Mnemonic;
using ir::Condition;
using ir::Opcode;
using ir::Type;

constexpr int kSignBit = 63;

Memory slotAt(Location location) { return {kStackPointer, location.index}; }

// A comparison with a NaN sets the carry and overflow flags, so "less" needs other names.
Flag flagOf(const Test& test) {
  using enum Flag;
  constexpr Flag kOfIntegers[] = {Equal,     NotEqual, Less,       GreaterEqual, Greater,
                                  LessEqual, Lower,    HigherSame, Higher,       LowerSame};
  constexpr Flag kOfFloats[] = {Equal, NotEqual, Minus, GreaterEqual, Greater, LowerSame};
  return (test.kind == Test::Kind::Float ? kOfFloats
                                         : kOfIntegers)[static_cast<int>(test.condition)];
}

}  // namespace

// Operands

Register Encoder::input(int index) const {
  const Location location = function_.usesOf(*inst_)[index].location;
  return location.isRegister() ? location.index : kZero;
}

std::optional<std::int64_t> Encoder::constantInput(int index) const {
  const Operand& use = function_.usesOf(*inst_)[index];
  return use.location.isConstant() ? function_.ir.constantOf(use.value) : std::nullopt;
}

Memory Encoder::memoryOperand() {
  using Base = MemoryOperand::Base;
  const MemoryOperand& operand = inst_->memory;
  const int last = static_cast<int>(inst_->useCount) - 1;
  Memory memory{.offset = operand.displacement};
  if (operand.scale != 0) {
    memory.index = input(last);
    memory.scale = operand.scale;
  }
  switch (operand.base) {
    case Base::Operand: memory.base = input(operand.scale == 0 ? last : last - 1); break;
    case Base::Context: memory.base = kContext; break;
    case Base::Frame:
    case Base::Outgoing:
    case Base::Incoming:
      memory.base = kStackPointer;
      memory.offset += function_.getStackOffset(operand.base);
      break;
    case Base::None:
    case Base::Absolute:
      memory.base = kAddressScratch;
      a_.loadConstant(memory.base, std::exchange(memory.offset, 0));
      break;
  }
  return memory;
}

// Moves

void Encoder::encodeMoveTo(Register target, const Move& move) {
  const ir::Inst& value = function_.ir[move.value];
  // An integer may be passing through a float register.
  const bool isDisguised = value.type == Type::Int && target >= kFirstFloatRegister;
  const Type type = isDisguised ? Type::Float : getSpillType(value.type);
  if (move.from.isRegister()) return a_.copy(target, move.from.index);
  if (move.from.isSlot()) return a_.load(target, slotAt(move.from), type);
  if (value.op != Opcode::StackSlot) return a_.loadConstant(target, value.immediate, type);

  a_.addConstant(isDisguised ? kAddressScratch : target, kStackPointer, function_.outgoingBytes);
  if (isDisguised) a_.op(FmovFromInteger, target, kAddressScratch);
}

// A distant slot's address takes up the one integer register that is sure to be free, so a copy
// into a slot goes through a float register.
void Encoder::encodeMove(const Move& move) {
  if (move.to.isRegister()) return encodeMoveTo(move.to.index, move);
  const Type type = getSpillType(function_.typeOf(move.value));
  if (move.from.isRegister()) return a_.store(move.from.index, slotAt(move.to), type);
  if (!isVector(type) && function_.ir.constantOf(move.value) == 0) {
    return a_.store(kZero, slotAt(move.to), Type::Int);
  }
  encodeMoveTo(kCopyScratch, move);
  a_.store(kCopyScratch, slotAt(move.to), std::max(type, Type::Float));
}

// Instructions

void Encoder::encodeComputation() {
  switch (inst_->op) {
    case Opcode::Load: return a_.load(result(), memoryOperand(), inst_->type, inst_->memory.width);
    case Opcode::Store:
      return a_.store(input(0), memoryOperand(), inst_->type, inst_->memory.width);
    case Opcode::Compare:
    case Opcode::FCompare:
      return inst_->form == kMask ? a_.maskIf(encodeTest(), result())
                                  : a_.setIf(encodeTest(), result());
    case Opcode::Select: return encodeSelect();
    default:
      if (encodeInteger() || encodeFloat() || encodeVector()) return;
      throw std::logic_error(formatted("AArch64 has no encoding for {}", infoOf(inst_->op).name));
  }
}

// Tests

Flag Encoder::encodeTest() {
  const Test& test = inst_->test;
  switch (test.kind) {
    case Test::Kind::Zero:
      if (test.width == ir::Width::Whole) {
        a_.opImmediate(Subs, kZero, input(0), 0);
      } else {
        a_.opImmediate(Ands, kZero, input(0), static_cast<std::int64_t>(ir::maskOf(test.width)));
      }
      break;
    case Test::Kind::Bits: encodeWithSecond(Ands, kZero, input(0)); break;
    case Test::Kind::Integer: encodeWithSecond(Subs, kZero, input(0)); break;
    case Test::Kind::Float:
      constantInput(1) ? a_.op(forOperandType(FcmpZero), 0, input(0)) : a_.op(forOperandType(Fcmp), 0, input(0), input(1));
      break;
  }
  return flagOf(test);
}

// A test of a whole register for zero, or of one bit, needs no flags.
void Encoder::encodeBranch(bool truth, Label target) {
  const Test& test = inst_->test;
  const Condition taken = truth ? test.condition : negated(test.condition);
  if (test.kind == Test::Kind::Zero && test.width == ir::Width::Whole) {
    return a_.jumpIfZero(taken == Condition::Equal, input(0), target);
  }
  if (test.kind == Test::Kind::Bits) {
    const std::uint64_t mask = constantInput(1).value_or(0);
    if (std::has_single_bit(mask)) {
      return a_.jumpIfBit(taken == Condition::NotEqual, input(0), std::countr_zero(mask), target);
    }
  }
  if (test.kind == Test::Kind::Integer && constantInput(1) == 0 &&
      (taken == Condition::Less || taken == Condition::GreaterEqual)) {
    return a_.jumpIfBit(taken == Condition::Less, input(0), kSignBit, target);
  }
  const Flag flag = encodeTest();
  a_.jumpIf(truth ? flag : !flag, target);
}

void Encoder::encodeSelect() {
  Flag flag = encodeTest();
  int chosen = inst_->test.inputCount();
  int other = chosen + 1;
  if (isVector(inst_->type)) {
    a_.maskIf(flag, kScratch);
    a_.splat(kFloatScratch, kScratch, ir::Width::Whole);
    return encodeBlend(kFloatScratch, input(chosen), input(other));
  }
  if (constantInput(chosen).value_or(0) != 0) {
    std::swap(chosen, other);
    flag = !flag;
  }
  const std::int64_t unit = constantInput(other).value_or(0);
  const Mnemonic ofIntegers = unit == 0 ? Csel : unit == 1 ? Csinc : Csinv;
  a_.opIf(inst_->type == Type::Int ? ofIntegers : Fcsel, result(), input(chosen), input(other),
          flag);
}

}  // namespace hotglass::codegen::arm64
