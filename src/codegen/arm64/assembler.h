// Packs operands into A64 instructions, and spells out in several what does not fit in one.
//
// Every instruction is one word with its registers in the same places, so this is short. VIXL would
// do it too, but only as a shared library that takes longer to load than most programs run.
#pragma once

#include "codegen/arm64/mnemonics.h"
#include "codegen/arm64/registers.h"
#include "codegen/emit/assembly.h"

namespace hotglass::codegen::arm64 {

inline constexpr int kInstructionBytes = 4;
inline constexpr std::uint8_t kUndefinedByte = 0;  // Four of them trap.

// A call of what is that many bytes after it. Throws BailoutError if that is out of reach.
std::uint32_t callOver(std::int64_t bytes);

// base + index * scale + offset, of any size.
struct Memory {
  Register base;
  std::int64_t offset = 0;
  Register index = kNoRegister;
  int scale = 1;
};

// Any member that is given a constant or a Memory may overwrite kAddressScratch. Only those that
// are given a mnemonic can change the flags.
class Assembler final : public Assembly {
 public:
  explicit Assembler(std::size_t expectedInstructions) { words_.reserve(expectedInstructions); }

  // The result comes first. Operands that the instruction does not have are left out.
  void op(Mnemonic mnemonic, Register d = 0, Register n = 0, Register m = 0, Register a = 0) {
    emit(mnemonic, field(d) | field(n) << 5 | field(a) << 10 | field(m) << 16);
  }
  void opShifted(Mnemonic mnemonic, Register d, Register n, Register m, Shift shift, int count);
  void opExtended(Mnemonic mnemonic, Register d, Register n, Register m, ir::Width width,
                  int leftShift = 0);
  void opImmediate(Mnemonic mnemonic, Register d, Register n, std::int64_t fitting);
  void opIf(Mnemonic mnemonic, Register d, Register n, Register m, Flag flag);
  void opOnLanes(Mnemonic mnemonic, Register d, Register n, Register m, ir::Width lane);

  void setIf(Flag flag, Register d) { opIf(Mnemonic::Csinc, d, kZero, kZero, !flag); }
  void maskIf(Flag flag, Register d) { opIf(Mnemonic::Csinv, d, kZero, kZero, !flag); }

  // Sets Overflow if it was set already, or if n + 1 overflows.
  void orOverflowOfIncrement(Register n);

  void shift(Shift shift, Register d, Register n, int count);
  void extractBits(bool isSigned, Register d, Register n, int lowest, int count);
  void extractFromPair(Register d, Register high, Register low, int lowest);
  void shiftLanes(Mnemonic mnemonic, Register d, Register n, ir::Width lane, int count);
  void splat(Register d, Register n, ir::Width lane);

  // Between registers of one class. Use addConstant() for the stack pointer.
  void copy(Register d, Register n);
  void addConstant(Register d, Register n, std::int64_t value);
  void loadConstant(Register d, std::int64_t bits, ir::Type type = ir::Type::Int);

  void load(Register d, Memory memory, ir::Type type, ir::Width width = ir::Width::Whole);
  void store(Register source, Memory memory, ir::Type type, ir::Width width = ir::Width::Whole);
  void pushPair(Register low, Register high);
  void popPair(Register low, Register high);

  void jump(Label target);
  void jumpIf(Flag flag, Label target);
  void jumpIfZero(bool isZero, Register n, Label target);
  void jumpIfBit(bool isSet, Register n, int bit, Label target);
  void call(Label target);
  void addressInPool(Register d, std::uint32_t offset);
  void addressAhead(Register d, int instructions);

  // Throws BailoutError if the code is too large to reach its own pool.
  std::vector<std::uint8_t> finish() override;

 private:
  static std::uint32_t field(Register reg) { return reg % kFirstFloatRegister; }

  void emit(Mnemonic mnemonic, std::uint32_t fields) {
    words_.push_back(static_cast<std::uint32_t>(mnemonic) | fields);
  }
  void loadInteger(Register d, std::uint64_t bits);
  bool loadHalfwords(Register d, std::uint64_t bits, bool fromOnes, int maxMoves);
  void loadFloat(Register d, std::uint64_t bits, ir::Type type);
  Memory withinReach(Memory memory, int bytes);
  void access(std::uint32_t kind, Register reg, const Memory& memory, int bytes);
  void defer(Mnemonic mnemonic, std::uint32_t fields, Label target, std::uint32_t poolOffset = 0);

  std::size_t fixedSize() const override { return words_.size() * kInstructionBytes; }
  void encodePadding(std::span<std::uint8_t> out) override;
  void encodeStretch(const Stretch& stretch, std::int32_t distance,
                     std::span<std::uint8_t> out) override;

  std::vector<std::uint32_t> words_;
};

}  // namespace hotglass::codegen::arm64
