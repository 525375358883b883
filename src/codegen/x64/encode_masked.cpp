// The operations that AVX-512 can do only through a mask register.
//
// In the IR a mask is a vector like any other. So k1 is a scratch register, which holds nothing
// from one instruction to the next.
#include "codegen/x64/encoder.h"
#include "codegen/x64/select.h"

namespace hotglass::codegen::x64 {
namespace {

using ir::Condition;
using ir::Opcode;
using ir::Type;
using Xbyak::Zmm;

// The immediate of vcmppd. Selection has turned "greater" round.
std::uint8_t predicateOf(Condition condition) {
  switch (condition) {
    case Condition::Equal: return 0;
    case Condition::Less: return 1;
    case Condition::LessEqual: return 2;
    default: return 4;
  }
}

}  // namespace

bool Encoder::encodeMasked() {
  if (inst_->op == Opcode::VByteSigns &&
      getUseType(0) == Type::Vec512) {
    a_.vpmovb2m(a_.k1, Zmm(input(0).reg));
    a_.kmovq(integerResult(), a_.k1);
    return true;
  }
  if (inst_->type != Type::Vec512) return false;
  switch (inst_->op) {
    case Opcode::FMask:
      compareFloatsIntoMask();
      isSinglePrecision() ? a_.vpmovm2d(floatResult(), a_.k1) : a_.vpmovm2q(floatResult(), a_.k1);
      break;
    case Opcode::VBlend: encodeMaskedBlend(); break;
    case Opcode::VEqual:
    case Opcode::VGreater: encodeMaskedComparison(); break;
    default: return false;
  }
  return true;
}

void Encoder::compareFloatsIntoMask() {
  const Zmm left(input(0).reg);
  withFloat(
      input(1), Type::Vec512,
      [&](const Xbyak::Operand& right) {
        const std::uint8_t predicate = predicateOf(inst_->test.condition);
        isSinglePrecision() ? a_.vcmpps(a_.k1, left, right, predicate)
                            : a_.vcmppd(a_.k1, left, right, predicate);
      },
      1);
}

void Encoder::encodeMaskedBlend() {
  const bool compares = inst_->form == kComparing;
  compares ? compareFloatsIntoMask() : a_.vpmovq2m(a_.k1, Zmm(input(0).reg));
  const int chosenAt = compares ? 2 : 1;
  const Zmm other(input(chosenAt + 1).reg);
  withFloat(input(chosenAt), Type::Vec512, [&](const Xbyak::Operand& chosen) {
    a_.vblendmpd(floatResult() | a_.k1, other, chosen);
  });
}

void Encoder::encodeMaskedComparison() {
  const int laneBytes = sizeOf(irInst().width());
  const Zmm left(input(0).reg);
  const bool isEqual = inst_->op == Opcode::VEqual;
  withFloat(input(1), Type::Vec512, [&](const Xbyak::Operand& right) {
    switch (laneBytes) {
      case 1: return isEqual ? a_.vpcmpeqb(a_.k1, left, right) : a_.vpcmpgtb(a_.k1, left, right);
      case 2: return isEqual ? a_.vpcmpeqw(a_.k1, left, right) : a_.vpcmpgtw(a_.k1, left, right);
      case 4: return isEqual ? a_.vpcmpeqd(a_.k1, left, right) : a_.vpcmpgtd(a_.k1, left, right);
      default: return isEqual ? a_.vpcmpeqq(a_.k1, left, right) : a_.vpcmpgtq(a_.k1, left, right);
    }
  });
  switch (laneBytes) {
    case 1: return a_.vpmovm2b(floatResult(), a_.k1);
    case 2: return a_.vpmovm2w(floatResult(), a_.k1);
    case 4: return a_.vpmovm2d(floatResult(), a_.k1);
    default: return a_.vpmovm2q(floatResult(), a_.k1);
  }
}

}  // namespace hotglass::codegen::x64
