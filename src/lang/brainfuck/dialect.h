// The choices that Brainfuck leaves to an implementation.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotglass::brainfuck {

// What `,` puts in its cell when there is no more input.
enum class EndOfInput : std::uint8_t { Unchanged, Zero, MinusOne };

struct Dialect {
  int cellBits = 8;  // 8, 16 or 32
  EndOfInput endOfInput = EndOfInput::Unchanged;
  std::size_t cellsEachSide = std::size_t{64} << 20;

  int cellBytes() const { return cellBits / 8; }
  std::uint32_t cellMask() const { return UINT32_MAX >> (32 - cellBits); }

  // Sign-extends `value` from the cell width.
  std::int32_t signExtend(std::uint32_t value) const {
    const int unused = 32 - cellBits;
    return static_cast<std::int32_t>(value << unused) >> unused;
  }
};

}  // namespace hotglass::brainfuck
