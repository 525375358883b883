// Integer instructions.
#include <bit>

#include "codegen/arm64/encoder.h"
#include "codegen/arm64/select.h"

namespace hotglass::codegen::arm64 {

using enum Mnemonic;
using ir::Opcode;

bool Encoder::encodeInteger() {
  switch (inst_->op) {
    case Opcode::Add: encodeBinary(Add, Madd); break;
    case Opcode::Sub: encodeBinary(Sub, Msub); break;
    case Opcode::And: encodeBinary(And, Bic); break;
    case Opcode::Or: encodeBinary(Orr, Orn); break;
    case Opcode::Xor:
      constantInput(1) == -1 ? a_.op(Orn, result(), kZero, input(0)) : encodeBinary(Eor, Eon);
      break;
    case Opcode::Shl:
    case Opcode::Shr:
    case Opcode::ShrU: encodeShift(); break;
    case Opcode::Rotate: encodeOnAllInputs(Ror); break;
    case Opcode::Neg: a_.op(Sub, result(), kZero, input(0)); break;
    case Opcode::Mul: encodeOnAllInputs(Mul); break;
    case Opcode::MulHigh: encodeOnAllInputs(Smulh); break;
    case Opcode::MulHighU: encodeOnAllInputs(Umulh); break;
    case Opcode::Div: encodeOnAllInputs(Sdiv); break;
    case Opcode::DivU: encodeOnAllInputs(Udiv); break;
    case Opcode::Rem: encodeRemainder(Sdiv); break;
    case Opcode::RemU: encodeRemainder(Udiv); break;
    case Opcode::DivWideU: encodeWideDivision(); break;
    case Opcode::Extend:
      a_.extractBits(isSigned(irInst().width()), result(), input(0), 0,
                     8 * sizeOf(irInst().width()));
      break;
    case Opcode::LowestBit:
      a_.op(Rbit, result(), input(0));
      a_.op(Clz, result(), result());
      break;
    case Opcode::HighestBit:
      a_.op(Clz, result(), input(0));
      a_.opImmediate(Eor, result(), result(), 63);
      break;
    case Opcode::PopCount:
      a_.op(FmovFromInteger, kFloatScratch, input(0));
      a_.op(VCnt, kFloatScratch, kFloatScratch);
      a_.op(VAddv, kFloatScratch, kFloatScratch);
      a_.op(FmovToInteger, result(), kFloatScratch);
      break;
    default: return false;
  }
  return true;
}

// The second input is a register or an immediate.
void Encoder::encodeWithSecond(Mnemonic mnemonic, Register d, Register n) {
  const std::optional<std::int64_t> constant = constantInput(1);
  constant ? a_.opImmediate(mnemonic, d, n, *constant) : a_.op(mnemonic, d, n, input(1));
}

// `fused` is the operation with its second input multiplied or inverted, whichever it can do.
void Encoder::encodeBinary(Mnemonic plain, Mnemonic fused) {
  switch (inst_->form) {
    case kPlain: return encodeWithSecond(plain, result(), input(0));
    case kInverted: return a_.op(fused, result(), input(0), input(1));
    case kMultiplied: return a_.op(fused, result(), input(1), input(2), input(0));
    case kExtended:
      return a_.opExtended(plain, result(), input(0), input(1), ir::Width{inst_->detail});
    case kBitField:
      return a_.extractBits(false, result(), input(0), inst_->detail,
                            std::countr_one<std::uint64_t>(constantInput(1).value()));
    default:
      return a_.opShifted(plain, result(), input(0), input(1),
                          static_cast<Shift>(inst_->form - kShiftedLeft), inst_->detail);
  }
}

void Encoder::encodeShift() {
  constexpr Mnemonic kByRegister[] = {Lsl, Lsr, Asr};
  const Shift shift = shiftOf(inst_->op).value();
  if (const auto count = constantInput(1)) return a_.shift(shift, result(), input(0), *count & 63);
  encodeOnAllInputs(kByRegister[static_cast<int>(shift)]);
}

// A product fits if its upper half is only copies of the lower half's sign.
Flag Encoder::encodeChecked() {
  if (inst_->op != Opcode::MulChecked) {
    encodeWithSecond(inst_->op == Opcode::AddChecked ? Adds : Subs, result(), input(0));
    return Flag::Overflow;
  }
  a_.op(Smulh, kScratch, input(0), input(1));
  encodeOnAllInputs(Mul);
  a_.opShifted(Subs, kZero, kScratch, result(), Shift::RightSigned, 63);
  return Flag::NotEqual;
}

void Encoder::encodeUndo() {
  if (!inst_->restoresFirstUse || input(0) != result()) return;
  encodeWithSecond(inst_->op == Opcode::AddChecked ? Sub : Add, result(), result());
}

void Encoder::encodeRemainder(Mnemonic divide) {
  a_.op(divide, kScratch, input(0), input(1));
  a_.op(Msub, result(), kScratch, input(1), input(0));
}

// The processor divides only 64 bits, so a longer dividend takes long division with two digits of
// 32 bits (Knuth, The Art of Computer Programming, 4.3.1, Algorithm D). Once the divisor's top bit
// is set, dividing by its upper digit alone gives a digit that is at most two too large.
void Encoder::encodeWideDivision() {
  constexpr int kDigitBits = 32;
  constexpr Register kQuotient = kScratch;
  constexpr Register kExcess = kAddressScratch;
  enum : Register { kDivisor = x(9), kUpper, kLower, kRest, kUnread, kDigit, kTemporary };
  static_assert(setFrom(kDivisor, kTemporary) == kDivisionRegisters);

  const Label done = a_.newLabel();
  a_.op(Udiv, kQuotient, input(0), input(2));
  a_.jumpIfZero(true, input(1), done);

  // Shift both numbers left. Shifting right by 64 - n is done in two steps, since n may be 0.
  constexpr Register kCount = kDigit;
  a_.op(Clz, kCount, input(2));
  a_.op(Lsl, kDivisor, input(2), kCount);
  a_.op(Lsl, kRest, input(1), kCount);
  a_.op(Lsl, kUnread, input(0), kCount);
  a_.shift(Shift::RightUnsigned, kTemporary, input(0), 1);
  a_.opImmediate(Eor, kCount, kCount, 63);
  a_.op(Lsr, kTemporary, kTemporary, kCount);
  a_.op(Orr, kRest, kRest, kTemporary);
  a_.shift(Shift::RightUnsigned, kUpper, kDivisor, kDigitBits);
  a_.extractBits(false, kLower, kDivisor, 0, kDigitBits);

  const auto lowerDigitIfHigher = [&] {
    a_.setIf(Flag::Higher, kTemporary);
    a_.op(Sub, kDigit, kDigit, kTemporary);
  };
  for (const bool isLast : {false, true}) {
    a_.op(Udiv, kDigit, kRest, kUpper);
    // The excess is how far digit * divisor is above what is left, or else zero.
    a_.op(Msub, kTemporary, kDigit, kUpper, kRest);
    a_.extractFromPair(kTemporary, kTemporary, kUnread, kDigitBits);
    a_.op(Mul, kExcess, kDigit, kLower);
    a_.op(Subs, kExcess, kExcess, kTemporary);
    a_.opIf(Csel, kExcess, kExcess, kZero, Flag::Higher);
    lowerDigitIfHigher();
    a_.op(Subs, kZero, kExcess, kDivisor);
    lowerDigitIfHigher();
    a_.opShifted(Orr, kQuotient, kDigit, kQuotient, Shift::Left, kDigitBits);
    if (isLast) break;

    a_.extractFromPair(kRest, kRest, kUnread, kDigitBits);
    a_.op(Msub, kRest, kDigit, kDivisor, kRest);
    a_.shift(Shift::Left, kUnread, kUnread, kDigitBits);
  }
  a_.bind(done);
  a_.copy(result(), kQuotient);
}

}  // namespace hotglass::codegen::arm64
