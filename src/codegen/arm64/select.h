// What selection tells the encoder about the tile that it chose.
#pragma once

#include <cstdint>
#include <optional>

#include "codegen/arm64/mnemonics.h"
#include "hotglass/engine/opcode.hpp"

namespace hotglass::codegen::arm64 {

// An operand that stays a constant is one that the instruction can hold, or zero.
enum Form : std::uint8_t {
  kPlain,

  // The second input is first shifted by `detail`. These are in Shift's order.
  kShiftedLeft,
  kShiftedRightUnsigned,
  kShiftedRightSigned,

  kExtended,    // The second input is first extended from the width that `detail` is.
  kInverted,    // The second input is first inverted.
  kMultiplied,  // The second input is the product of the second and third uses.
  kBitField,    // An And whose first input is first shifted right by `detail`.
  kMask,        // A comparison that gives -1 for true.
};

constexpr std::optional<Shift> shiftOf(ir::Opcode op) {
  switch (op) {
    case ir::Opcode::Shl: return Shift::Left;
    case ir::Opcode::ShrU: return Shift::RightUnsigned;
    case ir::Opcode::Shr: return Shift::RightSigned;
    default: return std::nullopt;
  }
}

}  // namespace hotglass::codegen::arm64
