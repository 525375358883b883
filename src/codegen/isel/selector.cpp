#include "codegen/isel/selector.h"

#include <algorithm>
#include <utility>

#include "codegen/isel/expansion.h"
#include "codegen/isel/states.h"
#include "support/mapping.h"

namespace hotglass::codegen {
namespace {

using ir::Opcode;
using ir::Type;
using ir::Value;

constexpr std::int64_t kStackArgumentBytes = 8;

// Hands out a convention's registers for a list of arguments or results.
class RegisterSequence {
 public:
  explicit RegisterSequence(std::span<const Register> integers) : forIntegers_(integers) {}

  // Returns kNoRegister for an argument that goes on the stack.
  Register next(Type type) {
    const bool isInteger = type == Type::Int;
    std::size_t& count = isInteger ? integers_ : floats_;
    if (count == (isInteger ? forIntegers_.size() : ir::kMaxNativeValues)) return kNoRegister;
    return isInteger ? forIntegers_[count++] : floatRegister(count++);
  }

 private:
  std::span<const Register> forIntegers_;
  std::size_t integers_ = 0;
  std::size_t floats_ = 0;
};

}  // namespace

void Selector::run() {
  const std::size_t count = gatherFacts();
  machine_.insts.reserve(count + 1);
  machine_.operands.reserve(3 * count);
  const std::span<const ir::BlockId> order = machine_.cfg.order();
  for (std::size_t rank = order.size(); rank-- > 0;) {
    block_ = order[rank];
    machine_.blocks[block_].end = machine_.insts.size();
    const std::vector<Value>& insts = ir_[block_].insts;
    for (std::size_t i = insts.size(); i-- > 0;) {
      if (mustEmit(insts[i])) select(insts[i]);
    }
    if (block_ == ir::kEntry) selectEntry();
    machine_.blocks[block_].begin = machine_.insts.size();
  }

  std::ranges::reverse(machine_.insts);
  const std::uint32_t total = machine_.insts.size();
  for (MachineBlock& block : machine_.blocks) block = {total - block.begin, total - block.end};
}

std::size_t Selector::gatherFacts() {
  std::size_t count = 0;
  std::uint32_t writes = 0;
  std::uint32_t exits = 0;
  for (const ir::BlockId block : machine_.cfg.order()) {
    for (const Value value : ir_[block].insts) {
      facts_[value] = {block, 0, writes, exits};
      for (const Value input : ir_.inputs(value)) ++facts_[input].users;
      const Opcode op = ir_[value].op;
      if (op == Opcode::Store || op == Opcode::Call) ++writes;
      if (has(op, ir::MayDeopt)) ++exits;
      ++count;
    }
  }
  return count;
}

bool Selector::mustEmit(Value value) const {
  const ir::Inst& inst = ir_[value];
  if (inst.op == Opcode::Load) {
    const bool isObservable =
        inst.flags == ir::MemoryFlags::MayFault || inst.alias == ir::Alias::Volatile;
    return !facts_[value].isAbsorbed && (facts_[value].isNeeded || isObservable);
  }
  return !has(inst.op, ir::Pure) || facts_[value].isNeeded;
}

// Instructions

void Selector::select(Value value) {
  const ir::Inst& inst = ir_[value];
  if (inst.op == Opcode::Result) return results_.push_back(value);
  begin(inst.op, inst.type);
  inst_.value = value;
  inst_.origin = inst.origin;
  if (inst.op == Opcode::Call || inst.op == Opcode::CallPure) {
    defineResults(ir_.calleeOf(value));
  } else if (inst.type != Type::Void) {
    if (isTargetDependent(inst.op)) machine_.hasTargetDependentOpcode = true;
    define(value);
  }
  selectUses(inst);
  finish();
  if (!stackArguments_.empty()) storeStackArguments(inst.origin);
}

void Selector::selectEntry() {
  const std::span<const Register> integerRegisters = getArgumentRegisters(ir_.convention);
  RegisterSequence sequence(integerRegisters);
  std::int64_t offset = 0;
  for (const Value param : ir_[ir::kEntry].params) {
    if (sequence.next(ir_[param].type) != kNoRegister) continue;
    if (facts_[param].isNeeded) {
      begin(Opcode::Load, ir_[param].type);
      define(param);
      useMemory({{.base = MemoryOperand::Base::Incoming, .displacement = offset}});
      finish();
    }
    offset += kStackArgumentBytes;
  }

  begin(Opcode::Param, Type::Void);
  sequence = RegisterSequence(integerRegisters);
  for (const Value param : ir_[ir::kEntry].params) {
    if (const Register reg = sequence.next(ir_[param].type); reg != kNoRegister) define(param, reg);
  }
  finish();
}

void Selector::begin(Opcode op, Type type) {
  inst_ = {
      .op = op, .type = type, .firstOperand = static_cast<std::uint32_t>(machine_.operands.size())};
  address_ = {};
}

void Selector::finish() {
  for (const Value part : {address_.base, address_.index}) {
    if (part != kInvalid<Value>) use(part, Constraint::Register, isAddressLate_);
  }
  if (inst_.value != kInvalid<Value>) addStateOperands(machine_, inst_);
  for (const Operand& operand : machine_.operandsOf(inst_).subspan(inst_.defCount)) {
    facts_[operand.value].isNeeded = true;
  }
  machine_.insts.push_back(inst_);
}

// Operands

void Selector::define(Value value, Register fixed) {
  machine_.operands.push_back(
      {value, fixed == kNoRegister ? Constraint::Register : Constraint::Fixed, fixed});
  ++inst_.defCount;
}

void Selector::use(Value value, Constraint constraint, bool isLate) {
  Operand operand{.value = value, .constraint = constraint, .isLate = isLate};
  const Opcode op = ir_[value].op;
  if (has(op, ir::Floating)) {
    operand.isFloating = true;
    operand.location = op == Opcode::Context ? Location::inRegister(registers_.context)
                                             : Location::constant(indexOf(value));
    if (op == Opcode::StackSlot && constraint == Constraint::Any && inst_.op != Opcode::Jump) {
      operand.constraint = Constraint::Register;
    }
  }
  machine_.operands.push_back(operand);
  ++inst_.useCount;
}

void Selector::useFixed(Value value, Register reg) {
  use(value, Constraint::Fixed);
  machine_.operands.back().fixed = reg;
}

void Selector::useAll(Constraint constraint) {
  for (const Value value : ir_.inputs(inst_.value)) use(value, constraint);
}

Address Selector::addressOf(Value access) const {
  Address address = matchAddress(ir_, ir_.input(access, 0), ir_[access].immediate,
                                 [&](Value part) { return isWorthRepeating(part); });
  address.memory.width = ir_[access].width();
  return address;
}

void Selector::useMemory(const Address& address, bool isLate) {
  inst_.memory = address.memory;
  inst_.memory.input = static_cast<std::int8_t>(inst_.useCount);
  address_ = address;
  isAddressLate_ = isLate;
}

void Selector::absorb(Value load, bool isLate) {
  useMemory(addressOf(load), isLate);
  facts_[load].isAbsorbed = true;
  if (ir_[load].flags == ir::MemoryFlags::MayFault) inst_.origin = ir_[load].origin;
}

// Calls

void Selector::defineResults(const ir::Callee& callee) {
  RegisterSequence registers = callee.convention == ir::Convention::C
                                   ? RegisterSequence(registers_.resultsOfC)
                                   : RegisterSequence(registers_.arguments);
  for (std::size_t i = 0; i < callee.results.size(); ++i) {
    const Register reg = registers.next(callee.results[i]);
    if (i == 0) define(inst_.value, reg);
    for (const Value result : results_) {
      if (ir_[result].immediate == static_cast<std::int64_t>(i)) define(result, reg);
    }
  }
  results_.clear();
}

std::span<const Register> Selector::getArgumentRegisters(ir::Convention convention) const {
  const std::span<const Register> all = registers_.arguments;
  return convention == ir::Convention::C ? all.first(registers_.argumentCountOfC) : all;
}

void Selector::useAsArguments(std::size_t first, ir::Convention convention) {
  RegisterSequence registers(getArgumentRegisters(convention));
  for (const Value argument : ir_.inputs(inst_.value).subspan(first)) {
    if (ir_[argument].type == Type::FrameState) continue;
    const Register reg = registers.next(ir_[argument].type);
    reg == kNoRegister ? stackArguments_.push_back(argument) : useFixed(argument, reg);
  }
}

// Selection goes backward, so these stores come just before their call.
void Selector::storeStackArguments(ir::OriginId origin) {
  std::int64_t offset = 0;
  for (const Value argument : std::exchange(stackArguments_, {})) {
    begin(Opcode::Store, ir_[argument].type);
    inst_.origin = origin;
    useMemory({{.base = MemoryOperand::Base::Outgoing, .displacement = offset}});
    useRegister(argument);
    finish();
    offset += kStackArgumentBytes;
  }
  machine_.outgoingBytes = std::max<std::uint32_t>(machine_.outgoingBytes, roundUp(offset, 16));
}

// Whoever reads a waiting frame can find its values only in slots.
void Selector::clobberForCall(RegisterSet preservedByC) {
  const bool isC = ir_.calleeOf(inst_.value).convention == ir::Convention::C;
  inst_.clobbers =
      isC && ir_.getFrameState(inst_.value) == kInvalid<Value> ? ~preservedByC : kEveryRegister;
}

}  // namespace hotglass::codegen
