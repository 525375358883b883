// The instructions that count from their own address, and what each becomes when its target is out
// of reach. A stretch's detail is its instruction, with the distance left at zero.
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "codegen/arm64/assembler.h"
#include "codegen/arm64/immediates.h"

#include "support/bailout.h"

namespace hotglass::codegen::arm64 {
namespace {

using enum Mnemonic;

// As far as the long form of a reference to the pool goes. A plain jump goes further.
constexpr std::size_t kMaxCodeBytes = kImmediateLimit * kImmediateLimit;

constexpr std::uint32_t kOnNotZero = 1 << 24;  // Turns Cbz into Cbnz, and Tbz into Tbnz.
constexpr std::uint32_t kRegisterField = 31;

constexpr std::uint32_t bitsOf(Mnemonic mnemonic) { return static_cast<std::uint32_t>(mnemonic); }

Mnemonic mnemonicOf(std::uint32_t word) {
  if ((word & 0x7E000000) == bitsOf(Tbz)) return Tbz;
  if ((word & 0xFE000000) == bitsOf(Cbz)) return Cbz;
  return static_cast<Mnemonic>(word & 0xFF000000);
}

bool isUnconditional(Mnemonic mnemonic) { return mnemonic == B || mnemonic == Bl; }

// The distance counts instructions, in this many bits.
int distanceBitsOf(Mnemonic mnemonic) {
  return isUnconditional(mnemonic) ? 26 : mnemonic == Tbz ? 14 : 19;
}

std::int32_t reachOf(Mnemonic mnemonic) {
  return ((1 << (distanceBitsOf(mnemonic) - 1)) - 1) * kInstructionBytes;
}

std::uint32_t withDistance(std::uint32_t word, std::int32_t bytes) {
  const Mnemonic mnemonic = mnemonicOf(word);
  const std::uint32_t field = bytes / kInstructionBytes & ((1 << distanceBitsOf(mnemonic)) - 1);
  return word | field << (isUnconditional(mnemonic) ? 0 : 5);
}

int longInstructionsOf(Mnemonic mnemonic) {
  if (isUnconditional(mnemonic)) return 1;
  return mnemonic == BCond || mnemonic == Cbz || mnemonic == Tbz || mnemonic == Adr ? 2 : 3;
}

ir::Type typeLoadedBy(Mnemonic literal) {
  if (literal == LdrLiteral) return ir::Type::Int;
  return literal == LdrLiteralFloat ? ir::Type::Float : ir::Type::Vec128;
}

}  // namespace

std::uint32_t callOver(std::int64_t bytes) {
  if (std::abs(bytes) > reachOf(Bl)) {
    throw BailoutError(
        BailoutReason::exceedLimit("a call", std::abs(bytes), "bytes to its target", reachOf(Bl)));
  }
  return withDistance(bitsOf(Bl), static_cast<std::int32_t>(bytes));
}

void Assembler::defer(Mnemonic mnemonic, std::uint32_t fields, Label target,
                      std::uint32_t poolOffset) {
  stretch(
      {.target = target,
       .poolOffset = poolOffset,
       .detail = bitsOf(mnemonic) | fields,
       .reach = reachOf(mnemonic),
       .shortBytes = kInstructionBytes,
       .longBytes = static_cast<std::uint8_t>(longInstructionsOf(mnemonic) * kInstructionBytes)});
}

void Assembler::jump(Label target) { defer(B, 0, target); }
void Assembler::call(Label target) { defer(Bl, 0, target); }
void Assembler::jumpIf(Flag flag, Label target) { defer(BCond, static_cast<int>(flag), target); }

void Assembler::jumpIfZero(bool isZero, Register n, Label target) {
  defer(Cbz, (isZero ? 0 : kOnNotZero) | field(n), target);
}

void Assembler::jumpIfBit(bool isSet, Register n, int bit, Label target) {
  defer(Tbz, bit / 32U << 31 | (isSet ? kOnNotZero : 0) | bit % 32 << 19 | field(n), target);
}

void Assembler::addressInPool(Register d, std::uint32_t offset) {
  defer(Adr, field(d), kPool, offset);
}

void Assembler::addressAhead(Register d, int instructions) {
  words_.push_back(withDistance(bitsOf(Adr) | field(d), instructions * kInstructionBytes));
}

void Assembler::encodePadding(std::span<std::uint8_t> out) {
  constexpr Mnemonic kNop = Nop;
  for (std::size_t at = 0; at < out.size(); at += sizeof kNop) {
    std::memcpy(&out[at], &kNop, sizeof kNop);
  }
}

void Assembler::encodeStretch(const Stretch& stretch, std::int32_t distance,
                              std::span<std::uint8_t> out) {
  const std::uint32_t word = stretch.detail;
  const Mnemonic mnemonic = mnemonicOf(word);
  const auto fromStart = static_cast<std::int32_t>(distance + out.size());
  if (out.size() == kInstructionBytes) {
    const std::uint32_t whole = withDistance(word, fromStart);
    std::memcpy(out.data(), &whole, sizeof whole);
    return;
  }

  Assembler far(longInstructionsOf(mnemonic));
  if (stretch.target != kPool) {
    // The opposite branch skips over a plain jump.
    far.words_ = {withDistance(word ^ (mnemonic == BCond ? 1 : kOnNotZero), 2 * kInstructionBytes),
                  withDistance(bitsOf(B), fromStart - kInstructionBytes)};
  } else {
    const Register d = word & kRegisterField;
    const Register address = mnemonic == Adr ? d : kAddressScratch;
    const std::int32_t low = fromStart % kImmediateLimit;
    far.addressAhead(address, low / kInstructionBytes);
    far.opImmediate(Add, address, address, fromStart - low);
    if (mnemonic != Adr) far.load(d, {address}, typeLoadedBy(mnemonic));
  }
  std::memcpy(out.data(), far.words_.data(), out.size());
}

std::vector<std::uint8_t> Assembler::finish() {
  std::vector<std::uint8_t> code =
      link(reinterpret_cast<const std::uint8_t*>(words_.data()), kUndefinedByte);
  if (code.size() >= kMaxCodeBytes) {
    throw BailoutError(
        BailoutReason::exceedLimit("function", code.size(), "bytes of code", kMaxCodeBytes - 1));
  }
  return code;
}

}  // namespace hotglass::codegen::arm64
