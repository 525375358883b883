// Encodes allocated instructions, one at a time. Control flow and frames are emit.cpp's job.
#pragma once

#include "codegen/codegen.h"
#include "codegen/machine_function.h"
#include "codegen/x64/assembler.h"
#include "support/function_ref.h"

namespace hotglass::codegen::x64 {

// An operand, or one end of a move, in the form that instructions need.
struct Place {
  enum class Kind : std::uint8_t { Register, Memory, Constant };

  Kind kind;
  int reg = 0;  // Within its class.
  std::int64_t bits = 0;
  Xbyak::RegExp address{};

  bool isRegister() const { return kind == Kind::Register; }
  bool isMemory() const { return kind == Kind::Memory; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool is(const Xbyak::Reg& other) const { return isRegister() && reg == other.getIdx(); }
};

struct FloatMnemonic;

class Encoder {
 public:
  Encoder(MachineFunction& function, Assembler& assembler, Cpu cpu)
      : function_(function), a_(assembler), hasAvx_(cpu != Cpu::Baseline) {}

  // Makes the instruction the one that the other members work on.
  void select(const MachineInst& inst) { inst_ = &inst; }

  void encodeMove(const Move& move);
  void encodeComputation();

  // Sets the flags, and returns the one that means true.
  Flag encodeTest();

  // Takes back a checked operation that overflowed, if its state needs that.
  void encodeUndo();

  Place input(int index);
  Xbyak::Reg64 integerResult() const;
  void copy(const Xbyak::Reg64& target, const Place& source);  // Leaves the flags alone.

  // Passes `encode` the place as a register or memory operand, for one last instruction.
  using WithOperand = FunctionRef<void(const Xbyak::Operand&)>;
  void withInteger(const Place& place, WithOperand encode, int bytes = 8);

 private:
  Place placeOf(Location location) const;
  Place memoryOperand();
  void withPooled(std::int64_t bits, std::size_t bytes, WithOperand encode, int immediateBytes = 0);

  // encode_integer.cpp
  bool encodeInteger();
  void encodeArithmetic(ir::Opcode op, const Xbyak::Operand& target, const Place& source);
  void encodeBinary(ir::Opcode op, bool setsFlags);
  void encodeMultiply(bool setsFlags);
  void encodeShift();
  void encodeWide();
  void encodeExtension(const Place& source, ir::Width width);
  void encodeIntegerSelect();
  void encodeIntegerStore();
  Flag encodeIntegerTest();

  // encode_float.cpp
  bool encodeFloat();
  Xbyak::Xmm floatResult() const;
  bool isSinglePrecision() const;
  ir::Type getUseType(int index) const;
  void copy(const Xbyak::Xmm& target, const Place& source, ir::Type type);
  void store(const Xbyak::RegExp& address, int source, ir::Type type);
  void withFloat(const Place& place, ir::Type type, WithOperand encode, int immediateBytes = 0);
  void encodeFloatBinary(const FloatMnemonic& mnemonic, Place left, Place right);
  void encodeFloatBinary(const FloatMnemonic& mnemonic);
  void encodeFloatUnary(const FloatMnemonic& mnemonic);
  void encodeFloatSelect();
  void encodeSquareRoot();
  void encodeRound();
  void encodeMultiplyAdd();
  bool encodeConversion();
  Flag encodeFloatTest();

  // encode_vector.cpp
  bool encodeVector();
  Xbyak::Xmm getVectorInput(int index);
  void encodeByLane(std::initializer_list<FloatMnemonic> mnemonics);
  void encodeBlend();
  void encodeSplat();
  void encodeVectorMultiply();
  void encodeVectorShift();
  void encodeUpperHalf();
  void encodeWiden();
  void encodeNarrow();
  void encodeDemote();
  void joinHalves();

  // encode_masked.cpp
  bool encodeMasked();
  void compareFloatsIntoMask();
  void encodeMaskedBlend();
  void encodeMaskedComparison();

  const ir::Inst& irInst() const { return function_.ir[inst_->value]; }

  MachineFunction& function_;
  Assembler& a_;
  const bool hasAvx_;
  const MachineInst* inst_ = nullptr;
};

}  // namespace hotglass::codegen::x64
