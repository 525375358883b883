// Operands and moves.
#include "codegen/x64/encoder.h"

#include <stdexcept>

#include "codegen/x64/registers.h"
#include "codegen/x64/select.h"
#include "support/format.h"

namespace hotglass::codegen::x64 {

using ir::Type;
using Xbyak::Reg64;

Place Encoder::placeOf(Location location) const {
  if (location.isRegister()) {
    return {.kind = Place::Kind::Register,
            .reg = static_cast<int>(location.index % kFirstFloatRegister)};
  }
  if (location.isSlot()) return {.kind = Place::Kind::Memory, .address = a_.rsp + location.index};
  return {.kind = Place::Kind::Constant, .bits = function_.ir[ir::Value{location.index}].immediate};
}

Place Encoder::memoryOperand() {
  using Base = MemoryOperand::Base;
  const MemoryOperand& memory = inst_->memory;
  const std::span<Operand> uses = function_.usesOf(*inst_);
  const auto registerFromEnd = [&](std::size_t count) {
    return Reg64(static_cast<int>(uses[uses.size() - count].location.index));
  };

  Xbyak::RegExp address(memory.base == Base::Absolute ? 0 : memory.displacement);
  switch (memory.base) {
    case Base::None: break;
    case Base::Operand: address = address + registerFromEnd(memory.scale == 0 ? 1 : 2); break;
    case Base::Context: address = address + Reg64(kContext); break;
    case Base::Frame:
    case Base::Outgoing:
    case Base::Incoming: address = address + a_.rsp + function_.getStackOffset(memory.base); break;
    case Base::Absolute:
      a_.mov(a_.rax, memory.displacement);
      address = a_.rax;
      break;
  }
  if (memory.scale != 0) address = address + registerFromEnd(1) * memory.scale;
  return {.kind = Place::Kind::Memory, .address = address};
}

Place Encoder::input(int index) {
  const auto inMemory = inst_->memory.input;
  if (index == inMemory) return memoryOperand();
  const bool followsMemory = inMemory != MemoryOperand::kAbsent && index > inMemory;
  return placeOf(function_.usesOf(*inst_)[followsMemory ? index - 1 : index].location);
}

Reg64 Encoder::integerResult() const {
  return Reg64(placeOf(function_.defsOf(*inst_)[0].location).reg);
}

void Encoder::withPooled(std::int64_t bits, std::size_t bytes, WithOperand encode,
                         int immediateBytes) {
  encode(a_.ptr[a_.rip]);
  a_.referToPool(a_.poolConstant(bits, bytes), immediateBytes);
}

void Encoder::withInteger(const Place& place, WithOperand encode, int bytes) {
  if (place.isRegister()) return encode(Reg64(place.reg).changeBit(8 * bytes));
  if (place.isMemory()) return encode(Xbyak::AddressFrame(8 * bytes)[place.address]);
  encode(a_.qword[a_.rip]);
  a_.referToPool(a_.poolConstant(place.bits, sizeof place.bits));
}

void Encoder::copy(const Reg64& target, const Place& source) {
  if (source.isConstant()) return a_.mov(target, source.bits);
  if (source.isMemory()) return a_.mov(target, a_.ptr[source.address]);
  if (!source.is(target)) a_.mov(target, Reg64(source.reg));
}

// Flags are dead between instructions. The scratch register of the value's own class may be
// holding part of a cycle, so a copy into a slot borrows the other one.
void Encoder::encodeMove(const Move& move) {
  const Type type = getSpillType(function_.typeOf(move.value));
  const Place from = placeOf(move.from);
  const Place to = placeOf(move.to);
  if (from.isConstant() && function_.ir[move.value].op == ir::Opcode::StackSlot) {
    const auto computeAddress = [&](const Xbyak::Operand& target) {
      a_.mov(target, a_.rsp);
      if (function_.outgoingBytes != 0) a_.add(target, function_.outgoingBytes);
    };
    return withInteger(to, computeAddress);
  }

  if (to.isRegister()) {
    if (type != Type::Int) return copy(Xbyak::Xmm(to.reg), from, type);
    if (from.isConstant() && from.bits == 0)
      return a_.xor_(Xbyak::Reg32(to.reg), Xbyak::Reg32(to.reg));
    return copy(Reg64(to.reg), from);
  }
  if (type == Type::Int) {
    if (from.isRegister()) return a_.mov(a_.ptr[to.address], Reg64(from.reg));
    if (from.isConstant() && fitsImmediate(from.bits))
      return a_.mov(a_.qword[to.address], from.bits);
    copy(a_.xmm15, from, Type::Float);
    return store(to.address, a_.xmm15.getIdx(), Type::Float);
  }
  if (from.isRegister()) return store(to.address, from.reg, type);
  for (int offset = 0; offset < sizeOf(type); offset += 8) {
    copy(a_.rax, {.kind = from.kind, .bits = from.bits, .address = from.address + offset});
    a_.mov(a_.ptr[to.address + offset], a_.rax);
  }
}

void Encoder::encodeComputation() {
  if (encodeInteger() || encodeMasked() || encodeFloat() || encodeVector()) return;
  throw std::logic_error(formatted("x86-64 has no encoding for {}", infoOf(inst_->op).name));
}

Flag Encoder::encodeTest() {
  return inst_->test.kind == Test::Kind::Float ? encodeFloatTest() : encodeIntegerTest();
}

}  // namespace hotglass::codegen::x64
