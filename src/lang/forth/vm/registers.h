// The variables that both the kernel and the system's source use. An image holds none of them.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "lang/forth/vm/cell.h"

namespace hotglass::forth {

// Laid out for 2@ and 2!.
struct StringRegister {
  Cell length = 0;
  Cell address = 0;
};

// The input source specification.
struct InputRegisters {
  StringRegister buffer;
  Cell toIn = 0;
  Cell sourceId = 0;
  Cell block = 0;
  StringRegister token;  // The name being interpreted, which new code and errors are blamed on.
};

struct Registers {
  static constexpr Cell kMaxOrder = 32;

  Cell here = 0;
  Cell dataOrigin = 0;
  Cell dataLimit = 0;
  Cell state = 0;
  Cell base = 10;
  Cell latest = 0;   // The xt that IMMEDIATE and DOES> change.
  Cell current = 0;  // The word list that receives definitions.
  Cell orderDepth = 0;
  std::array<Cell, kMaxOrder> order{};  // The first is searched first.
  InputRegisters input;
  Cell sp0 = 0;
  Cell fp0 = 0;
  Cell rp0 = 0;
  Cell argc = 0;
  Cell argv = 0;
  Cell warnings = 0;

  std::span<const Cell> searchOrder() const {
    return {order.data(),
            static_cast<UCell>(orderDepth) <= order.size() ? std::size_t(orderDepth) : 0};
  }
};

struct RegisterInfo {
  std::string_view name;
  std::size_t offset;
  bool isPublic;
  bool holdsStackAddress = false;
};

inline constexpr RegisterInfo kRegisters[] = {
    {"dp", offsetof(Registers, here), true},
    {"data-origin", offsetof(Registers, dataOrigin), false},
    {"data-limit", offsetof(Registers, dataLimit), false},
    {"state", offsetof(Registers, state), true},
    {"base", offsetof(Registers, base), true},
    {"latest-word", offsetof(Registers, latest), false},
    {"current", offsetof(Registers, current), true},
    {"#order", offsetof(Registers, orderDepth), false},
    {"context", offsetof(Registers, order), true},
    {"input-buffer", offsetof(Registers, input.buffer), false},
    {">in", offsetof(Registers, input.toIn), true},
    {"input-id", offsetof(Registers, input.sourceId), false},
    {"blk", offsetof(Registers, input.block), true},
    {"token", offsetof(Registers, input.token), false},
    {"sp0", offsetof(Registers, sp0), true, true},
    {"fp0", offsetof(Registers, fp0), true, true},
    {"rp0", offsetof(Registers, rp0), true, true},
    {"argc", offsetof(Registers, argc), true},
    {"argv", offsetof(Registers, argv), true},
    {"warnings", offsetof(Registers, warnings), true},
};

}  // namespace hotglass::forth
