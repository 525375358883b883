// Encodes allocated instructions, one at a time. Calls, exits and frames are emit.cpp's job.
#pragma once

#include "codegen/arm64/assembler.h"
#include "codegen/machine_function.h"

namespace hotglass::codegen::arm64 {

class Encoder {
 public:
  Encoder(MachineFunction& function, Assembler& assembler) : function_(function), a_(assembler) {}

  // Makes the instruction the one that the other members work on.
  void select(const MachineInst& inst) { inst_ = &inst; }

  void encodeMove(const Move& move);
  void encodeComputation();

  // Jumps if the instruction's test comes out that way.
  void encodeBranch(bool truth, Label target);

  // Does a checked operation, and returns the flag that means overflow.
  Flag encodeChecked();

  // Takes back a checked operation that overflowed, if its state needs that.
  void encodeUndo();

  // The register of a use. For a constant it is kZero.
  Register input(int index) const;

 private:
  Register result() const { return function_.defsOf(*inst_)[0].location.index; }
  std::optional<std::int64_t> constantInput(int index) const;
  const ir::Inst& irInst() const { return function_.ir[inst_->value]; }

  void encodeMoveTo(Register target, const Move& move);
  Memory memoryOperand();

  // Sets the flags, and returns the one that means true.
  Flag encodeTest();
  void encodeSelect();

  // encode_integer.cpp
  bool encodeInteger();
  void encodeWithSecond(Mnemonic mnemonic, Register d, Register n);
  void encodeBinary(Mnemonic plain, Mnemonic fused);
  void encodeShift();
  void encodeRemainder(Mnemonic divide);
  void encodeWideDivision();

  // encode_float.cpp
  bool encodeFloat();
  bool encodeVector();
  void encodeOnAllInputs(Mnemonic mnemonic);
  void encodeMask();
  void encodeRound();
  void encodeTruncation();
  void encodeBlend(Register mask, Register chosen, Register other);
  void encodeByteSigns();
  void encodeMultiplyAdd();
  void encodeVectorShift();
  void encodeVectorTruncation();

  // Returns the form of a floating-point instruction for the result's type and lanes.
  Mnemonic forType(Mnemonic scalar, Mnemonic vector) const;

  // Returns the form of a scalar floating-point instruction for the type of the first use.
  Mnemonic forOperandType(Mnemonic mnemonic) const;

  MachineFunction& function_;
  Assembler& a_;
  const MachineInst* inst_ = nullptr;
};

}  // namespace hotglass::codegen::arm64
