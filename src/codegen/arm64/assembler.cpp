// The instructions whose size is fixed. Field names are those of Arm's manual.
#include "codegen/arm64/assembler.h"

#include <cstdlib>

#include "codegen/arm64/immediates.h"

namespace hotglass::codegen::arm64 {
namespace {

using enum Mnemonic;
using ir::Type;
using ir::Width;

// What tells the forms of Add, And and their kin apart.
constexpr std::uint32_t kIsArithmetic = 0x01000000;
constexpr std::uint32_t kSubtracts = 0x40000000;
constexpr std::uint32_t kExtendedForm = 0x00200000;
constexpr std::uint32_t kShiftedToImmediateArithmetic = 0x0B000000 ^ 0x11000000;
constexpr std::uint32_t kShiftedToImmediateLogical = 0x0A000000 ^ 0x12000000;

// The parts of a load or a store.
constexpr std::uint32_t kStore = 0x38000000;
constexpr std::uint32_t kLoad = 0x38400000;
constexpr std::uint32_t kLoadSigned = 0x38800000;
constexpr std::uint32_t kOfFloat = 0x04000000;
constexpr std::uint32_t kOfVector = 0x04800000;
constexpr std::uint32_t kScaledOffset = 0x01000000;
constexpr std::uint32_t kRegisterOffset = 0x00206800;

constexpr int kPairBytes = 16;

int log2Of(int size) { return std::countr_zero(static_cast<unsigned>(size)); }

Mnemonic toggled(Mnemonic mnemonic, std::uint32_t bits) {
  return static_cast<Mnemonic>(static_cast<std::uint32_t>(mnemonic) ^ bits);
}

int bytesOf(Type type, Width width) { return type == Type::Int ? sizeOf(width) : sizeOf(type); }

std::uint32_t bankOf(Type type) {
  return type == Type::Int ? 0 : isVector(type) ? kOfVector : kOfFloat;
}

}  // namespace

// Arithmetic

void Assembler::opShifted(Mnemonic mnemonic, Register d, Register n, Register m, Shift shift,
                          int count) {
  op(mnemonic, d, n, m);
  words_.back() |= static_cast<int>(shift) << 22 | count << 10;
}

void Assembler::opExtended(Mnemonic mnemonic, Register d, Register n, Register m, Width width,
                           int leftShift) {
  const bool extendsSign = width != Width::Whole && isSigned(width);
  const int option = (extendsSign ? 4 : 0) | log2Of(sizeOf(width));
  op(mnemonic, d, n, m);
  words_.back() |= kExtendedForm | option << 13 | leftShift << 10;
}

// Subtracting a number sets the flags just as adding its negation would.
void Assembler::opImmediate(Mnemonic mnemonic, Register d, Register n, std::int64_t fitting) {
  if ((static_cast<std::uint32_t>(mnemonic) & kIsArithmetic) == 0) {
    op(toggled(mnemonic, kShiftedToImmediateLogical), d, n);
    words_.back() |= logicalImmediate(fitting).value() << 10;
    return;
  }
  const std::int64_t size = std::abs(fitting);
  op(toggled(mnemonic, kShiftedToImmediateArithmetic | (fitting < 0 ? kSubtracts : 0)), d, n);
  words_.back() |= size < kImmediateLimit ? size << 10 : 1 << 22 | size / kImmediateLimit << 10;
}

void Assembler::opIf(Mnemonic mnemonic, Register d, Register n, Register m, Flag flag) {
  op(mnemonic, d, n, m);
  words_.back() |= static_cast<int>(flag) << 12;
}

void Assembler::opOnLanes(Mnemonic mnemonic, Register d, Register n, Register m, Width lane) {
  op(mnemonic, d, n, m);
  words_.back() |= log2Of(sizeOf(lane)) << 22;
}

void Assembler::orOverflowOfIncrement(Register n) {
  constexpr int kOnlyOverflow = 0b0001;
  emit(CcmnImmediate,
       1 << 16 | static_cast<int>(Flag::NoOverflow) << 12 | field(n) << 5 | kOnlyOverflow);
}

void Assembler::shift(Shift shift, Register d, Register n, int count) {
  if (shift != Shift::Left)
    return extractBits(shift == Shift::RightSigned, d, n, count, 64 - count);
  op(Ubfm, d, n);
  words_.back() |= (-count & 63) << 16 | (63 - count) << 10;
}

void Assembler::extractBits(bool isSigned, Register d, Register n, int lowest, int count) {
  op(isSigned ? Sbfm : Ubfm, d, n);
  words_.back() |= lowest << 16 | (lowest + count - 1) << 10;
}

void Assembler::extractFromPair(Register d, Register high, Register low, int lowest) {
  op(Extr, d, high, low);
  words_.back() |= lowest << 10;
}

// The `count` of a right shift must not be zero.
void Assembler::shiftLanes(Mnemonic mnemonic, Register d, Register n, Width lane, int count) {
  const int bitCount = 8 * sizeOf(lane);
  const bool isRight = mnemonic == VSshr || mnemonic == VUshr;
  op(mnemonic, d, n);
  words_.back() |= (isRight ? 2 * bitCount - count : bitCount + count) << 16;
}

void Assembler::splat(Register d, Register n, Width lane) {
  op(VDup, d, n);
  words_.back() |= sizeOf(lane) << 16;
}

// Moves and constants

void Assembler::copy(Register d, Register n) {
  if (d == n) return;
  d < kFirstFloatRegister ? op(Orr, d, kZero, n) : op(VOrr, d, n, n);
}

void Assembler::addConstant(Register d, Register n, std::int64_t value) {
  if (isArithmeticImmediate(value)) return opImmediate(Add, d, n, value);
  const std::int64_t low = value % kImmediateLimit;
  if (isArithmeticImmediate(value - low)) {
    opImmediate(Add, d, n, value - low);
    return opImmediate(Add, d, d, low);
  }
  loadInteger(kAddressScratch, value);
  opExtended(Add, d, n, kAddressScratch, Width::Whole);
}

void Assembler::loadConstant(Register d, std::int64_t bits, Type type) {
  type == Type::Int ? loadInteger(d, bits) : loadFloat(d, bits, getSpillType(type));
}

// One load from the pool is better than a chain of three moves.
void Assembler::loadInteger(Register d, std::uint64_t bits) {
  if (loadHalfwords(d, bits, false, 1) || loadHalfwords(d, bits, true, 1)) return;
  if (logicalImmediate(bits)) return opImmediate(Orr, d, kZero, static_cast<std::int64_t>(bits));
  if (loadHalfwords(d, bits, false, 2) || loadHalfwords(d, bits, true, 2)) return;
  defer(LdrLiteral, field(d), kPool, poolConstant(static_cast<std::int64_t>(bits), sizeof bits));
}

// Starts from all zeros or all ones, and sets the halfwords that differ, unless there are too many.
bool Assembler::loadHalfwords(Register d, std::uint64_t bits, bool fromOnes, int maxMoves) {
  const auto halfword = [](std::uint64_t word, int i) -> std::uint32_t {
    return word >> 16 * i & UINT16_MAX;
  };
  const std::uint64_t difference = fromOnes ? ~bits : bits;
  int moves = 0;
  for (int i = 0; i < 4; ++i) moves += halfword(difference, i) != 0 ? 1 : 0;
  if (moves > maxMoves) return false;

  const int first = difference == 0 ? 0 : std::countr_zero(difference) / 16;
  emit(fromOnes ? Movn : Movz, first << 21 | halfword(difference, first) << 5 | field(d));
  for (int i = first + 1; i < 4; ++i) {
    if (halfword(difference, i) != 0) emit(Movk, i << 21 | halfword(bits, i) << 5 | field(d));
  }
  return true;
}

void Assembler::loadFloat(Register d, std::uint64_t bits, Type type) {
  const auto toVector = [&](Mnemonic mnemonic, std::uint8_t immediate) {
    emit(mnemonic, immediate >> 5 << 16 | (immediate & 31) << 5 | field(d));
  };
  if (const auto mask = byteMaskImmediate(bits)) return toVector(VMoviByteMask, *mask);
  if (std::rotr(bits, 8) == bits) return toVector(VMoviBytes, bits);
  if (const auto number = floatImmediate(bits)) {
    if (isVector(type)) return toVector(VFmovImmediate, *number);
    return emit(FmovImmediate, *number << 13 | field(d));
  }
  defer(isVector(type) ? LdrLiteralVector : LdrLiteralFloat, field(d), kPool,
        poolConstant(static_cast<std::int64_t>(bits), sizeOf(type)));
}

// Memory

// An access can add either a small offset or an index, which it scales only by its own size.
Memory Assembler::withinReach(Memory memory, int bytes) {
  const auto [base, offset, index, scale] = memory;
  if (index == kNoRegister) {
    if (isOffset(offset, bytes)) return memory;
    const std::int64_t low = offset & (kImmediateLimit - 1);
    if (isOffset(low, bytes) && isArithmeticImmediate(offset - low)) {
      addConstant(kAddressScratch, base, offset - low);
      return {kAddressScratch, low};
    }
    loadInteger(kAddressScratch, offset);
    return {base, 0, kAddressScratch};
  }
  if (!isOffset(offset, bytes)) {
    addConstant(kAddressScratch, base, offset);
    return withinReach({kAddressScratch, 0, index, scale}, bytes);
  }
  if (offset == 0 && (scale == 1 || scale == bytes)) return memory;
  if (base == kStackPointer) {
    opExtended(Add, kAddressScratch, base, index, Width::Whole, log2Of(scale));
  } else {
    opShifted(Add, kAddressScratch, base, index, Shift::Left, log2Of(scale));
  }
  return {kAddressScratch, offset};
}

void Assembler::access(std::uint32_t kind, Register reg, const Memory& memory, int bytes) {
  const auto [base, offset, index, scale] = withinReach(memory, bytes);
  std::uint32_t word = kind | (log2Of(bytes) & 3U) << 30 | field(base) << 5 | field(reg);
  if (index != kNoRegister) {
    word |= kRegisterOffset | field(index) << 16 | (scale > 1 ? 1 : 0) << 12;
  } else if (isScaledOffset(offset, bytes)) {
    word |= kScaledOffset | offset / bytes << 10;
  } else {
    word |= (offset & 0x1FF) << 12;
  }
  words_.push_back(word);
}

void Assembler::load(Register d, Memory memory, Type type, Width width) {
  const bool extendsSign = type == Type::Int && width != Width::Whole && isSigned(width);
  access((extendsSign ? kLoadSigned : kLoad) | bankOf(type), d, memory, bytesOf(type, width));
}

void Assembler::store(Register source, Memory memory, Type type, Width width) {
  access(kStore | bankOf(type), source, memory, bytesOf(type, width));
}

void Assembler::pushPair(Register low, Register high) {
  op(low < kFirstFloatRegister ? StpBefore : StpBeforeFloat, low, kStackPointer, 0, high);
  words_.back() |= (-kPairBytes / 8 & 0x7F) << 15;
}

void Assembler::popPair(Register low, Register high) {
  op(low < kFirstFloatRegister ? LdpAfter : LdpAfterFloat, low, kStackPointer, 0, high);
  words_.back() |= kPairBytes / 8 << 15;
}

}  // namespace hotglass::codegen::arm64
