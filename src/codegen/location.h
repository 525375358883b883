// Where a value is kept while machine code runs.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace hotglass::codegen {

// Registers 0 to 31 hold integers, and the rest floats and vectors.
using Register = std::uint8_t;
inline constexpr Register kFirstFloatRegister = 32;
inline constexpr Register kRegisterCount = 64;
inline constexpr Register kNoRegister = UINT8_MAX;

constexpr Register floatRegister(int number) { return kFirstFloatRegister + number; }

using RegisterSet = std::uint64_t;
inline constexpr RegisterSet kEveryRegister = ~RegisterSet{0};

constexpr RegisterSet bitOf(Register reg) { return RegisterSet{1} << reg; }

constexpr RegisterSet setOf(std::initializer_list<Register> registers) {
  RegisterSet set = 0;
  for (const Register reg : registers) set |= bitOf(reg);
  return set;
}

struct Location {
  enum class Kind : std::uint8_t {
    None,
    Register,
    Slot,      // The index is an offset in bytes from the stack pointer.
    Constant,  // The index says which.
  };

  Kind kind = Kind::None;
  std::uint32_t index = 0;

  static Location inRegister(Register reg) { return {Kind::Register, reg}; }
  static Location inSlot(std::uint32_t offset) { return {Kind::Slot, offset}; }
  static Location constant(std::uint32_t which) { return {Kind::Constant, which}; }

  bool isRegister() const { return kind == Kind::Register; }
  bool isSlot() const { return kind == Kind::Slot; }
  bool isConstant() const { return kind == Kind::Constant; }

  bool operator==(const Location&) const = default;
};

}  // namespace hotglass::codegen
