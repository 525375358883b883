#include "codegen/x64/assembler.h"

#include <algorithm>
#include <cstring>

namespace hotglass::codegen::x64 {
namespace {

constexpr std::uint8_t kCall = 0xE8;
constexpr std::uint8_t kLongJump = 0xE9;
constexpr std::uint8_t kShortJump = 0xEB;
constexpr std::uint8_t kShortBranch = 0x70;
constexpr std::uint8_t kTwoByteOpcode = 0x0F;
constexpr std::uint8_t kLongBranch = 0x80;
constexpr std::uint8_t kBreakpoint = 0xCC;

// The forms that the processors' manuals recommend, by length.
constexpr std::size_t kLongestNop = 8;
constexpr std::uint8_t kNops[kLongestNop][kLongestNop] = {
    {0x90},
    {0x66, 0x90},
    {0x0F, 0x1F, 0x00},
    {0x0F, 0x1F, 0x40, 0x00},
    {0x0F, 0x1F, 0x44, 0x00, 0x00},
    {0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00},
    {0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00},
    {0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
};

}  // namespace

Assembler::Assembler(std::size_t expectedBytes)
    : Xbyak::CodeGenerator(expectedBytes, Xbyak::AutoGrow, static_cast<PlainMemory*>(this)) {}

// Xbyak names each condition in a function of its own. The two forms differ from those for
// Overflow only in the low bits of the opcode.
void Assembler::setIf(Flag flag, const Xbyak::Reg8& target) {
  seto(target);
  rewrite(getSize() - 2, getCode()[getSize() - 2] | static_cast<int>(flag), 1);
}

void Assembler::moveIf(Flag flag, const Xbyak::Reg64& target, const Xbyak::Operand& source) {
  const std::size_t opcode = getSize() + 2;
  cmovo(target, source);
  rewrite(opcode, getCode()[opcode] | static_cast<int>(flag), 1);
}

void Assembler::callSymbol() {
  db(kCall);
  dd(0);
}

void Assembler::callEntry() {
  callSymbol();
  referToPool(kToEntry);
}

void Assembler::jump(Flag flag, Label target) {
  stretch({.target = target,
           .detail = static_cast<std::uint32_t>(flag),
           .reach = -INT8_MIN,
           .shortBytes = 2,
           .longBytes = static_cast<std::uint8_t>(flag == Flag::Always ? 5 : 6)});
}

void Assembler::referToPool(std::uint32_t offset, int immediateBytes) {
  references_.push_back({mark(), immediateBytes, offset});
}

void Assembler::encodePadding(std::span<std::uint8_t> out) {
  while (!out.empty()) {
    const std::size_t size = std::min(out.size(), kLongestNop);
    std::copy_n(kNops[size - 1], size, out.begin());
    out = out.subspan(size);
  }
}

void Assembler::encodeStretch(const Stretch& stretch, std::int32_t distance,
                              std::span<std::uint8_t> out) {
  std::uint8_t* next = out.data();
  if (static_cast<Flag>(stretch.detail) == Flag::Always) {
    *next++ = stretch.isLong ? kLongJump : kShortJump;
  } else {
    if (stretch.isLong) *next++ = kTwoByteOpcode;
    *next++ = (stretch.isLong ? kLongBranch : kShortBranch) | stretch.detail;
  }
  std::memcpy(next, &distance, stretch.isLong ? sizeof distance : 1);
}

std::vector<std::uint8_t> Assembler::finish() {
  std::vector<std::uint8_t> code = link(getCode(), kBreakpoint);
  for (const Reference& reference : references_) {
    const std::uint32_t end = offsetOf(reference.end);
    const std::uint32_t target =
        reference.poolOffset == kToEntry ? 0 : poolStart() + reference.poolOffset;
    const std::uint32_t distance = target - end;
    std::memcpy(&code[end - reference.immediateBytes - sizeof distance], &distance,
                sizeof distance);
  }
  return code;
}

}  // namespace hotglass::codegen::x64
