// Instruction selection, less the tiles: those are each back end's own.
//
// Goes backward, so that each user chooses what to absorb before its inputs are reached. An
// instruction that every user absorbed is never emitted. One pass, with constant work for each.
#pragma once

#include <array>

#include "codegen/isel/addressing.h"
#include "codegen/machine_function.h"

namespace hotglass::codegen {

// Where calls pass integers. Floats and vectors go in the first registers of their class.
struct CallRegisters {
  std::array<Register, ir::kMaxNativeValues> arguments;  // A native function's results too.
  std::size_t argumentCountOfC;  // C uses this many of `arguments`, and then the stack.
  std::array<Register, 2> resultsOfC;  // kNoRegister for one that the back end moves itself.
  Register context;
};

class Selector {
 public:
  void run();

 protected:
  Selector(MachineFunction& function, const CallRegisters& registers)
      : machine_(function), ir_(function.ir), registers_(registers), facts_(ir_.valueCount()) {}
  ~Selector() = default;

  // Adds the uses of the current instruction, whose results are already defined.
  virtual void selectUses(const ir::Inst& inst) = 0;

  // What may be absorbed

  ir::Value input(int index) const { return ir_.input(inst_.value, index); }
  bool hasOneUser(ir::Value value) const { return facts_[value].users == 1; }
  bool isLocal(ir::Value value) const { return facts_[value].block == block_; }
  bool isOnlyUsedHere(ir::Value value) const { return isLocal(value) && hasOneUser(value); }

  // Doing it again here costs no more than where it is, and keeps few other values alive.
  bool isWorthRepeating(ir::Value value) const {
    const ir::BlockId block = facts_[value].block;
    return isLocal(value) || (hasOneUser(value) && block != kInvalid<ir::BlockId> &&
                              machine_.cfg.loopOf(block) == machine_.cfg.loopOf(block_));
  }

  // Whether `value` is a load that can wait until the current instruction, its only user.
  bool isLoadThatCanWait(ir::Value value) const {
    if (ir_[value].op != ir::Opcode::Load || !isOnlyUsedHere(value)) return false;
    const Facts& then = facts_[value];
    // Its one user may have been repeated inside a later instruction, which then reads it too.
    if (then.isNeeded) return false;
    const Facts& now = facts_[inst_.value];
    return then.writesBefore == now.writesBefore &&
           (ir_[value].flags != ir::MemoryFlags::MayFault || then.exitsBefore == now.exitsBefore);
  }

  // Of a load or a store, with all of its arithmetic that is worth repeating.
  Address addressOf(ir::Value access) const;

  // Operands

  void use(ir::Value value, Constraint constraint = Constraint::Any, bool isLate = false);
  void useRegister(ir::Value value) { use(value, Constraint::Register); }
  void useFixed(ir::Value value, Register reg);
  void useAll(Constraint constraint);
  void useMemory(const Address& address, bool isLate = false);

  // Makes the load the current instruction's memory operand.
  void absorb(ir::Value load, bool isLate = false);

  // Puts the inputs from `first` on where a callee, or a native function's caller, expects them.
  void useAsArguments(std::size_t first, ir::Convention convention);

  // Sets what a call destroys, given what a C function keeps.
  void clobberForCall(RegisterSet preservedByC);

  // An addition can be undone on the way out, so its result may overwrite a value of its state.
  void planToUndoOverflow() {
    inst_.restoresFirstUse = inst_.op != ir::Opcode::MulChecked && input(0) != input(1);
  }

  MachineFunction& machine_;
  const ir::Function& ir_;
  MachineInst inst_{};

 private:
  struct Facts {
    ir::BlockId block = kInvalid<ir::BlockId>;
    std::uint32_t users = 0;
    std::uint32_t writesBefore = 0;
    std::uint32_t exitsBefore = 0;
    bool isNeeded = false;    // Some user takes it as an operand.
    bool isAbsorbed = false;  // A load that its user does instead.
  };

  std::size_t gatherFacts();
  std::span<const Register> getArgumentRegisters(ir::Convention convention) const;
  bool mustEmit(ir::Value value) const;
  void select(ir::Value value);
  void selectEntry();
  void storeStackArguments(ir::OriginId origin);
  void begin(ir::Opcode op, ir::Type type);
  void finish();
  void define(ir::Value value, Register fixed = kNoRegister);
  void defineResults(const ir::Callee& callee);

  const CallRegisters& registers_;
  IndexVector<ir::Value, Facts> facts_;
  std::vector<ir::Value> results_;  // Of the call that comes next, going backward.
  std::vector<ir::Value> stackArguments_;  // Of the call that is being selected.

  ir::BlockId block_{};
  Address address_;
  bool isAddressLate_ = false;
};

}  // namespace hotglass::codegen
