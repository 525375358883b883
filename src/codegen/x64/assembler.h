// Xbyak encodes the instructions. This adds jumps of either length, and references to the pool.
#pragma once

#include <xbyak/xbyak.h>

#include "codegen/emit/assembly.h"

namespace hotglass::codegen::x64 {

// The processor's own numbers, so flipping the low bit negates one.
enum class Flag : std::uint8_t {
  Overflow = 0x0,
  Below = 0x2,
  AboveEqual = 0x3,
  Equal = 0x4,
  NotEqual = 0x5,
  BelowEqual = 0x6,
  Above = 0x7,
  Less = 0xC,
  GreaterEqual = 0xD,
  LessEqual = 0xE,
  Greater = 0xF,
  Always = 0x10,
};

constexpr Flag operator!(Flag flag) { return static_cast<Flag>(static_cast<int>(flag) ^ 1); }

// Xbyak's buffer is ordinary memory here: the code heap makes the executable copy.
class PlainMemory : public Xbyak::Allocator {
 public:
  std::uint8_t* alloc(std::size_t size) override { return new std::uint8_t[size]; }
  void free(std::uint8_t* bytes) override { delete[] bytes; }
  bool useProtect() const override { return false; }
};

class Assembler final : PlainMemory, public Xbyak::CodeGenerator, public Assembly {
 public:
  explicit Assembler(std::size_t expectedBytes);

  void jump(Flag flag, Label target);
  void setIf(Flag flag, const Xbyak::Reg8& target);
  void moveIf(Flag flag, const Xbyak::Reg64& target, const Xbyak::Operand& source);
  void callEntry();
  void callSymbol();  // Leaves four bytes for a linker to fill.

  // Points the instruction just emitted, whose operand was ptr[rip], at the pool.
  void referToPool(std::uint32_t offset, int immediateBytes = 0);

  std::vector<std::uint8_t> finish() override;

 private:
  struct Reference {
    Mark end;  // Of the instruction.
    int immediateBytes;
    std::uint32_t poolOffset;  // Or kToEntry.
  };

  static constexpr std::uint32_t kToEntry = UINT32_MAX;

  std::size_t fixedSize() const override { return getSize(); }
  void encodePadding(std::span<std::uint8_t> out) override;
  void encodeStretch(const Stretch& stretch, std::int32_t distance,
                     std::span<std::uint8_t> out) override;

  std::vector<Reference> references_;
};

}  // namespace hotglass::codegen::x64
