// A function between instruction selection and encoding.
//
// A machine instruction is an IR opcode together with whatever selection fused into it: a memory
// operand, a comparison. Its operands are still the IR's values. Selection says what kind of place
// each needs, and the register allocator fills in where it is.
#pragma once

#include <span>
#include <vector>

#include "codegen/location.h"
#include "ir/analysis/cfg.h"

namespace hotglass::codegen {

// An instruction's index. Blocks are numbered in the Cfg's order.
enum class Position : std::uint32_t {};

enum class Constraint : std::uint8_t {
  Any,       // A register, a slot or a constant.
  Register,  // Any register of its class that the instruction does not clobber.
  Fixed,     // One particular register. For a use, the instruction must clobber it.
};

struct Operand {
  ir::Value value;
  Constraint constraint = Constraint::Any;
  Register fixed = kNoRegister;
  bool isLate = false;      // Read after the results are written, so it cannot share with one.
  bool isFloating = false;  // Not tracked: `location` starts out as where to get it.
  bool isLast = false;      // The value is dead after this. Set by Liveness.
  Location location;
};

struct MemoryOperand {
  enum class Base : std::uint8_t {
    None,
    Operand,
    Context,
    Frame,     // The address of ir::Opcode::StackSlot.
    Outgoing,  // The first stack argument of a call.
    Incoming,  // This function's first stack parameter.
    Absolute,  // The displacement is too large to encode, and is the base.
  };
  static constexpr std::int8_t kAbsent = -1;

  std::int8_t input = kAbsent;  // Which input it is. Its base and index are the last uses.
  ir::Width width{};
  Base base = Base::None;
  std::uint8_t scale = 0;  // Zero if there is no index.
  std::int64_t displacement = 0;
};

// How a branch, guard, select or comparison gets its truth from its first inputs.
struct Test {
  enum class Kind : std::uint8_t {
    Zero,     // Compares the low `width` of one input with zero.
    Bits,     // Compares the And of two inputs with zero.
    Integer,  // Compares two inputs.
    Float,
  };

  Kind kind = Kind::Zero;
  ir::Condition condition = ir::Condition::NotEqual;
  ir::Width width{};

  int inputCount() const { return kind == Kind::Zero ? 1 : 2; }
};

constexpr bool isEquality(ir::Condition condition) {
  return condition == ir::Condition::Equal || condition == ir::Condition::NotEqual;
}

struct MachineInst {
  ir::Opcode op;
  ir::Type type;
  std::uint8_t form = 0;  // The back end's own variants of an opcode.
  std::uint8_t defCount = 0;
  std::uint32_t useCount = 0;
  std::uint32_t stateCount = 0;  // Values of the state that are not constants. All are late.
  std::uint32_t firstOperand = 0;
  ir::Value value = kInvalid<ir::Value>;
  ir::OriginId origin = kInvalid<ir::OriginId>;
  Test test;
  bool restoresFirstUse = false;  // Before it exits; so its state lists no operand for that value.
  std::uint8_t detail = 0;        // A number that the form needs, such as a shift's count.
  MemoryOperand memory;
  RegisterSet clobbers = 0;
};

struct Move {
  Location from;
  Location to;
  ir::Value value;
};

struct MachineBlock {
  std::uint32_t begin = 0;  // Positions.
  std::uint32_t end = 0;
};

// The registers that a back end lends to the allocator.
struct RegisterFile {
  RegisterSet allocatable;
  RegisterSet preservedByC;
  Register context;
  Register integerScratch;  // Neither scratch register is allocatable.
  Register floatScratch;
};

constexpr RegisterSet kIntegerRegisters = bitOf(kFirstFloatRegister) - 1;

constexpr RegisterSet classOf(ir::Type type) {
  return type == ir::Type::Int ? kIntegerRegisters : ~kIntegerRegisters;
}

// Moves and spill slots treat a Float32 as a Float, whose upper half is undefined.
constexpr ir::Type getSpillType(ir::Type type) {
  return type == ir::Type::Float32 ? ir::Type::Float : type;
}

// The entry block starts with a Param instruction that defines the parameters that are in
// registers, and then loads the others. A jump's uses are its arguments.
//
// From the stack pointer up, the frame has the stack arguments of calls, the IR's stack slots and
// the spill slots.
struct MachineFunction {
  explicit MachineFunction(const ir::Function& function)
      : ir(function), cfg(function), blocks(function.blockCount()) {}

  std::span<Operand> operandsOf(const MachineInst& inst) {
    return {operands.data() + inst.firstOperand, inst.defCount + inst.useCount + inst.stateCount};
  }
  std::span<Operand> defsOf(const MachineInst& inst) {
    return operandsOf(inst).first(inst.defCount);
  }
  std::span<Operand> usesOf(const MachineInst& inst) {
    return operandsOf(inst).subspan(inst.defCount, inst.useCount);
  }
  std::span<Operand> stateOf(const MachineInst& inst) {
    return operandsOf(inst).last(inst.stateCount);
  }

  std::span<const ir::Value> paramsOf(ir::BlockId block) const {
    return block == ir::kEntry ? std::span<const ir::Value>() : ir[block].params;
  }
  ir::Type typeOf(ir::Value value) const { return ir[value].type; }

  // Returns the distance from the stack pointer to Base::Frame, Outgoing or Incoming.
  std::uint32_t getStackOffset(MemoryOperand::Base base) const {
    if (base == MemoryOperand::Base::Outgoing) return 0;
    return base == MemoryOperand::Base::Frame ? outgoingBytes : incomingOffset;
  }

  const ir::Function& ir;
  const ir::Cfg cfg;
  IndexVector<ir::BlockId, MachineBlock> blocks;
  std::vector<MachineInst> insts;
  std::vector<Operand> operands;
  bool hasTargetDependentOpcode = false;  // If so, the function may have to be expanded first.
  std::uint32_t outgoingBytes = 0;        // A multiple of 16.
  std::uint32_t incomingOffset = 0;       // Set by the emitter, once it has planned the frame.

  // The allocator's results, beside each operand's location.
  Groups<Position, Move> moves;  // To do in order, before the instruction.
  IndexVector<ir::Value, Location> paramLocations;
  std::uint32_t slotBytes = 0;  // From the stack pointer to the end of the spill slots.
  RegisterSet usedRegisters = 0;
};

}  // namespace hotglass::codegen
