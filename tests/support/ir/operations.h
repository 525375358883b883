// Every valid form of each pure opcode, as a function that applies it to operands in memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "hotglass/engine/function.hpp"
#include "hotglass/engine/options.hpp"

namespace hotglass::ir {

struct Operation {
  Inst inst;
  std::vector<Type> inputTypes;
};

// Where the instruction finds its last input.
enum class OperandForm : std::uint8_t { Register, Memory, Constant };

// Three inputs, then the result, then a copy of the last input. Each has room for any vector.
using OperandBuffer = std::array<std::array<std::uint64_t, 8>, 5>;
inline constexpr int kResultIndex = 3;

// Returns those that `cpu` supports, with scalars and with vectors of each size.
std::vector<Operation> listOperations(engine::Cpu cpu);

// Returns a C function whose parameter is the address of an OperandBuffer. `constantBits` is the
// last input if `form` is Constant.
Function buildOperation(const Operation& operation, OperandForm form, std::int64_t constantBits);

}  // namespace hotglass::ir
