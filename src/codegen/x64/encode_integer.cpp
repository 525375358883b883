// Integer instructions.
#include <algorithm>

#include "codegen/x64/encoder.h"
#include "codegen/x64/select.h"

namespace hotglass::codegen::x64 {
namespace {

using ir::Opcode;
using ir::Width;
using Xbyak::Reg64;
using XOperand = Xbyak::Operand;

bool isImmediate(const Place& place) { return place.isConstant() && fitsImmediate(place.bits); }

// The constant as an instruction of that size sees it.
std::int32_t narrowed(std::int64_t bits, int bytes) {
  if (bytes == 1) return static_cast<std::int8_t>(bits);
  return bytes == 2 ? static_cast<std::int16_t>(bits) : static_cast<std::int32_t>(bits);
}

Width widthOfMask(std::int64_t mask) {
  if (mask == UINT8_MAX) return Width::U8;
  if (mask == UINT16_MAX) return Width::U16;
  return mask == UINT32_MAX ? Width::U32 : Width::Whole;
}

Flag flagOf(ir::Condition condition) {
  using enum Flag;
  constexpr Flag kFlags[] = {Equal,     NotEqual, Less,       GreaterEqual, Greater,
                             LessEqual, Below,    AboveEqual, Above,        BelowEqual};
  return kFlags[static_cast<int>(condition)];
}

template <class Source>
void arithmetic(Assembler& a, Opcode op, const XOperand& target, const Source& source) {
  switch (op) {
    case Opcode::Add: return a.add(target, source);
    case Opcode::Sub: return a.sub(target, source);
    case Opcode::And: return a.and_(target, source);
    case Opcode::Or: return a.or_(target, source);
    case Opcode::Xor: return a.xor_(target, source);
    default: return a.cmp(target, source);
  }
}

}  // namespace

bool Encoder::encodeInteger() {
  using enum Opcode;
  const bool isInteger = inst_->type == ir::Type::Int;
  if (inst_->form == kAddress) {
    a_.lea(integerResult(), a_.ptr[input(0).address]);
    return true;
  }
  if (inst_->form == kReadModifyWrite) {
    withInteger(
        input(0), [&](const XOperand& target) { encodeArithmetic(inst_->op, target, input(1)); },
        sizeOf(inst_->memory.width));
    return true;
  }
  switch (inst_->op) {
    case Add:
    case Sub:
    case And:
    case Or:
    case Xor: encodeBinary(inst_->op, false); break;
    case AddChecked: encodeBinary(Add, true); break;
    case SubChecked: encodeBinary(Sub, true); break;
    case Mul:
    case MulChecked: encodeMultiply(inst_->op == MulChecked); break;
    case Shl:
    case Shr:
    case ShrU:
    case Rotate: encodeShift(); break;
    case MulHigh:
    case MulHighU:
    case Div:
    case Rem:
    case DivU:
    case RemU:
    case DivWideU: encodeWide(); break;
    case Neg:
      copy(integerResult(), input(0));
      a_.neg(integerResult());
      break;
    case Extend: encodeExtension(input(0), irInst().width()); break;
    case LowestBit:
      // A processor without this instruction runs it as bsf, which does as well.
      a_.tzcnt(integerResult(), Reg64(input(0).reg));
      break;
    case HighestBit:
      if (hasAvx_) {
        a_.lzcnt(integerResult(), Reg64(input(0).reg));
        a_.xor_(integerResult(), 63);
      } else {
        a_.bsr(integerResult(), Reg64(input(0).reg));
      }
      break;
    case PopCount: a_.popcnt(integerResult(), Reg64(input(0).reg)); break;
    case Compare:
    case FCompare:
      a_.setIf(encodeTest(), a_.al);
      a_.movzx(integerResult().cvt32(), a_.al);
      break;
    case Select:
      if (isInteger) encodeIntegerSelect();
      return isInteger;
    case Load:
      if (isInteger) encodeExtension(input(0), inst_->memory.width);
      return isInteger;
    case Store:
      if (isInteger) encodeIntegerStore();
      return isInteger;
    default: return false;
  }
  return true;
}

void Encoder::encodeArithmetic(Opcode op, const XOperand& target, const Place& source) {
  const int bytes = static_cast<int>(target.getBit() / 8);
  if (isImmediate(source))
    return arithmetic<std::uint32_t>(a_, op, target, narrowed(source.bits, bytes));
  withInteger(source, [&](const XOperand& operand) { arithmetic(a_, op, target, operand); }, bytes);
}

void Encoder::encodeBinary(Opcode op, bool setsFlags) {
  const Reg64 result = integerResult();
  Place left = input(0);
  Place right = input(1);
  if (right.is(result) && op != Opcode::Sub) std::swap(left, right);

  if (op == Opcode::And && right.isConstant() && !left.isConstant() &&
      widthOfMask(right.bits) != Width::Whole) {
    return encodeExtension(left, widthOfMask(right.bits));
  }
  if (op == Opcode::Add && !setsFlags && left.isRegister() && !left.is(result)) {
    if (isImmediate(right)) return a_.lea(result, a_.ptr[Reg64(left.reg) + right.bits]);
    if (right.isRegister()) return a_.lea(result, a_.ptr[Reg64(left.reg) + Reg64(right.reg)]);
  }
  copy(result, left);
  encodeArithmetic(op, result, right);
}

void Encoder::encodeUndo() {
  if (!inst_->restoresFirstUse || !input(0).is(integerResult())) return;
  encodeArithmetic(inst_->op == Opcode::AddChecked ? Opcode::Sub : Opcode::Add, integerResult(),
                   input(1));
}

void Encoder::encodeMultiply(bool setsFlags) {
  const Reg64 result = integerResult();
  Place left = input(0);
  Place right = input(1);
  if (right.is(result)) std::swap(left, right);

  if (isImmediate(right) && !left.isConstant()) {
    const int factor = static_cast<int>(right.bits);
    if (!setsFlags && left.isRegister() && (factor == 3 || factor == 5 || factor == 9)) {
      return a_.lea(result, a_.ptr[Reg64(left.reg) + Reg64(left.reg) * (factor - 1)]);
    }
    return withInteger(left, [&](const XOperand& operand) { a_.imul(result, operand, factor); });
  }
  copy(result, left);
  withInteger(right, [&](const XOperand& operand) { a_.imul(result, operand); });
}

void Encoder::encodeShift() {
  const Reg64 result = integerResult();
  const Opcode op = inst_->op;
  const Place value = input(0);
  const Place count = input(1);
  const auto shift = [&](const Reg64& target, const auto& by) {
    if (op == Opcode::Shl) return a_.shl(target, by);
    if (op == Opcode::Rotate) return a_.ror(target, by);
    op == Opcode::Shr ? a_.sar(target, by) : a_.shr(target, by);
  };

  if (count.isConstant()) {
    if (op == Opcode::Shl && count.bits == 1 && value.isRegister()) {
      return a_.lea(result, a_.ptr[Reg64(value.reg) + Reg64(value.reg)]);
    }
    copy(result, value);
    shift(result, static_cast<int>(count.bits & 63));
  } else if (hasAvx_ && op != Opcode::Rotate) {
    withInteger(value, [&](const XOperand& operand) {
      if (op == Opcode::Shl) return a_.shlx(result, operand, Reg64(count.reg));
      op == Opcode::Shr ? a_.sarx(result, operand, Reg64(count.reg))
                        : a_.shrx(result, operand, Reg64(count.reg));
    });
  } else {
    copy(a_.rax, value);
    copy(a_.rcx, count);
    shift(a_.rax, a_.cl);
    a_.mov(result, a_.rax);
  }
}

// The instructions that work on rdx:rax.
void Encoder::encodeWide() {
  using enum Opcode;
  const Opcode op = inst_->op;
  Place first = input(0);
  Place last = input(op == DivWideU ? 2 : 1);
  if (has(op, ir::Commutative) && last.isConstant()) std::swap(first, last);

  copy(a_.rax, first);
  if (op == Div || op == Rem) a_.cqo();
  if (op == DivU || op == RemU) a_.xor_(a_.edx, a_.edx);
  if (op == DivWideU) copy(a_.rdx, input(1));
  withInteger(last, [&](const XOperand& operand) {
    if (op == MulHigh) return a_.imul(operand);
    if (op == MulHighU) return a_.mul(operand);
    op == Div || op == Rem ? a_.idiv(operand) : a_.div(operand);
  });
  const bool isQuotient = op == Div || op == DivU || op == DivWideU;
  copy(integerResult(),
       {.kind = Place::Kind::Register, .reg = (isQuotient ? a_.rax : a_.rdx).getIdx()});
}

void Encoder::encodeExtension(const Place& source, Width width) {
  const Reg64 result = integerResult();
  withInteger(
      source,
      [&](const XOperand& operand) {
        if (width == Width::Whole) return a_.mov(result, operand);
        if (width == Width::U32) return a_.mov(result.cvt32(), operand);
        if (width == Width::S32) return a_.movsxd(result, operand);
        isSigned(width) ? a_.movsx(result, operand) : a_.movzx(result.cvt32(), operand);
      },
      sizeOf(width));
}

void Encoder::encodeIntegerSelect() {
  const Reg64 result = integerResult();
  Flag flag = encodeTest();
  Place chosen = input(inst_->test.inputCount());
  Place other = input(inst_->test.inputCount() + 1);
  if (chosen.is(result) || (chosen.isConstant() && !other.is(result))) {
    std::swap(chosen, other);
    flag = !flag;
  }
  copy(result, other);
  if (chosen.isConstant()) {
    copy(a_.rax, chosen);
    return a_.moveIf(flag, result, a_.rax);
  }
  withInteger(chosen, [&](const XOperand& operand) { a_.moveIf(flag, result, operand); });
}

void Encoder::encodeIntegerStore() {
  const int bytes = sizeOf(inst_->memory.width);
  const Place value = input(1);
  withInteger(
      input(0),
      [&](const XOperand& target) {
        if (value.isConstant()) return a_.mov(target, std::int64_t{narrowed(value.bits, bytes)});
        a_.mov(target, Reg64(value.reg).changeBit(8 * bytes));
      },
      bytes);
}

Flag Encoder::encodeIntegerTest() {
  const Test& test = inst_->test;
  const Place left = input(0);
  if (test.kind == Test::Kind::Zero) {
    withInteger(
        left,
        [&](const XOperand& operand) {
          left.isRegister() ? a_.test(operand, operand.getReg()) : a_.cmp(operand, 0);
        },
        sizeOf(test.width));
  } else if (test.kind == Test::Kind::Integer) {
    withInteger(
        left,
        [&](const XOperand& operand) { encodeArithmetic(Opcode::Compare, operand, input(1)); },
        sizeOf(left.isMemory() ? inst_->memory.width : Width::Whole));
  } else if (const Place mask = input(1); isImmediate(mask)) {
    a_.test(Reg64(left.reg), static_cast<std::uint32_t>(mask.bits));
  } else {
    withInteger(mask, [&](const XOperand& operand) { a_.test(operand, Reg64(left.reg)); });
  }
  return flagOf(test.condition);
}

}  // namespace hotglass::codegen::x64
