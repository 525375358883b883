// Expands the instructions that a CPU level lacks into sequences of those that it has.
#pragma once

#include <optional>

#include "codegen/codegen.h"

namespace hotglass::codegen {

struct Expansion {
  ir::Function function;

  // For each value, the original one that it is or helps to compute. kInvalid for a new constant.
  IndexVector<ir::Value, ir::Value> originals;
};

// Whether some target may lack the opcode. canEncode() accepts all others.
constexpr bool isTargetDependent(ir::Opcode op) {
  using enum ir::Opcode;
  return op == PopCount || op == FMin || op == FMax || (op >= VBitSelect && op <= VFloatToInt);
}

constexpr bool isVectorShift(ir::Opcode op) {
  return op == ir::Opcode::VShl || op == ir::Opcode::VShr || op == ir::Opcode::VShrU;
}

// Returns the shift count, modulo the bits of a `lane`, if `counts` has one constant in all lanes.
std::optional<int> findUniformCount(const ir::Function& function, ir::Width lane, ir::Value counts);

bool mayNeedExpansion(const ir::Function& function, Cpu cpu);

// In the result, canEncode() accepts every instruction, and the counts of a vector shift are either
// uniform or less than the bits of a lane.
Expansion expandInstructions(const ir::Function& function, Cpu cpu);

// Makes the tables of `code`, which was generated from the expansion, refer to the original.
void restoreOriginalValues(const Expansion& expansion, MachineCode& code);

}  // namespace hotglass::codegen
