#include "codegen/regalloc/allocation_checker.h"

#include <map>
#include <optional>
#include <stdexcept>

#include "ir/text/text.h"
#include "support/format.h"

namespace hotglass::codegen {
namespace {

using ir::BlockId;
using ir::Value;

// What each location is known to hold.
class Contents {
 public:
  Value at(Location location) const {
    if (location.isConstant()) return Value{location.index};
    const auto found = values_.find(keyOf(location));
    return found == values_.end() ? kInvalid<Value> : found->second;
  }
  void put(Location location, Value value) { values_[keyOf(location)] = value; }

  void clobber(RegisterSet registers) {
    std::erase_if(values_, [&](const auto& entry) {
      return entry.first < kRegisterCount && (registers & bitOf(entry.first)) != 0;
    });
  }

  // Keeps what `other` agrees with, and says whether anything was lost.
  bool meet(const Contents& other) {
    return std::erase_if(values_, [&](const auto& entry) {
             const auto found = other.values_.find(entry.first);
             return found == other.values_.end() || found->second != entry.second;
           }) > 0;
  }

 private:
  static std::uint32_t keyOf(Location location) {
    return location.index + (location.isSlot() ? kRegisterCount : 0);
  }

  std::map<std::uint32_t, Value> values_;
};

class Checker {
 public:
  Checker(MachineFunction& function, const RegisterFile& registers)
      : function_(function), registers_(registers), entries_(function.ir.blockCount()) {}

  // Knowledge only shrinks from round to round, so a fault found in any round is real.
  void run() {
    entries_[ir::kEntry].emplace();
    do {
      hasChanged_ = false;
      for (const BlockId block : function_.cfg.order()) checkBlock(block);
    } while (hasChanged_);
  }

 private:
  void require(bool holds, Value value, std::string_view fault) const {
    if (holds) return;
    const ir::Printer printer(function_.ir);
    const Value user = function_.insts[position_].value;
    throw std::logic_error(formatted(
        "register allocation: {} {}, at {}\n{}", printer.nameOf(value), fault,
        user == kInvalid<Value> ? "the entry" : printer.instruction(user), printer.text()));
  }

  void requireAt(Location location, Value value) const {
    const bool isContext = function_.ir[value].op == ir::Opcode::Context &&
                           location == Location::inRegister(registers_.context);
    require(isContext || now_.at(location) == value, value, "is not where it is read");
  }

  void checkConstraint(const Operand& operand) const {
    const Location location = operand.location;
    require(operand.constraint == Constraint::Any || location.isRegister(), operand.value,
            "needs a register");
    require(operand.constraint != Constraint::Fixed || location.index == operand.fixed,
            operand.value, "is in the wrong register");
    require(!location.isRegister() ||
                (classOf(function_.typeOf(operand.value)) & bitOf(location.index)) != 0,
            operand.value, "is in the wrong class of register");
  }

  void checkInst(const MachineInst& inst) {
    for (const Operand& operand : function_.operandsOf(inst)) checkConstraint(operand);
    for (const Operand& use : function_.usesOf(inst)) {
      if (use.constraint == Constraint::Fixed) requireAt(use.location, use.value);
    }
    now_.clobber(inst.clobbers | bitOf(registers_.integerScratch) | bitOf(registers_.floatScratch));
    for (const Operand& use : function_.usesOf(inst)) {
      if (use.constraint != Constraint::Fixed) requireAt(use.location, use.value);
    }
    for (const Operand& def : function_.defsOf(inst)) now_.put(def.location, def.value);
    for (const Operand& operand : function_.operandsOf(inst)) {
      if (operand.isLate) requireAt(operand.location, operand.value);
    }
  }

  void passArguments(const MachineInst& jump, BlockId target) {
    const std::span<const Value> params = function_.paramsOf(target);
    const auto forEachUsed = [&](auto visit) {
      for (std::size_t i = 0; i < params.size(); ++i) {
        const Location location = function_.paramLocations[params[i]];
        if (location != Location{}) visit(location, i);
      }
    };
    forEachUsed([&](Location location, std::size_t i) {
      requireAt(location, function_.usesOf(jump)[i].value);
    });
    forEachUsed([&](Location location, std::size_t i) { now_.put(location, params[i]); });
  }

  void checkBlock(BlockId block) {
    now_ = *entries_[block];
    const std::vector<BlockId>& successors = function_.ir[block].successors;
    for (position_ = function_.blocks[block].begin; position_ < function_.blocks[block].end;
         ++position_) {
      for (const Move& move : function_.moves[Position{position_}]) {
        requireAt(move.from, move.value);
        now_.put(move.to, move.value);
      }
      const MachineInst& inst = function_.insts[position_];
      if (inst.op == ir::Opcode::Jump) {
        passArguments(inst, successors[0]);
      } else {
        checkInst(inst);
      }
    }
    for (const BlockId successor : successors) {
      if (!entries_[successor]) {
        entries_[successor] = now_;
      } else if (entries_[successor]->meet(now_) && function_.cfg.isBackEdge(block, successor)) {
        hasChanged_ = true;
      }
    }
  }

  MachineFunction& function_;
  const RegisterFile& registers_;
  IndexVector<BlockId, std::optional<Contents>> entries_;
  Contents now_;
  std::uint32_t position_ = 0;
  bool hasChanged_ = false;
};

}  // namespace

void checkAllocation(MachineFunction& function, const RegisterFile& registers) {
  Checker(function, registers).run();
}

}  // namespace hotglass::codegen
