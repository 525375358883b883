// Which stacks a program has taken an address of.
//
// Until it has, nothing can observe a stack's memory, and compiled code keeps items in registers.
// From then on the data and float stacks are write-through caches, whose items are evicted by any
// store that may alias them, and an exposed return stack is not cached at all.
#pragma once

#include <cstddef>

#include "lang/forth/vm/ops.h"
#include "lang/forth/vm/registers.h"

namespace hotglass::forth {

// Each level includes the ones before it.
enum class StackExposure : std::uint8_t { None, DataAndFloat, All };

// Returns the level that executing `cell` requires.
constexpr StackExposure getRequiredExposure(const Instruction& cell) {
  switch (cell.op) {
    case Op::SpFetch:
    case Op::SpStore:
    case Op::FpFetch:
    case Op::FpStore: return StackExposure::DataAndFloat;
    case Op::RpFetch:
    case Op::RpStore: return StackExposure::All;
    case Op::StackRegister:
      return cell.operand == offsetof(Registers, rp0) ? StackExposure::All
                                                      : StackExposure::DataAndFloat;
    default: return StackExposure::None;
  }
}

}  // namespace hotglass::forth
