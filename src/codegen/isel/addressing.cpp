#include "codegen/isel/addressing.h"

#include "ir/arithmetic.h"
#include "ir/fold/fold.h"

namespace hotglass::codegen {
namespace {

using Base = MemoryOperand::Base;
using ir::Opcode;
using ir::Value;

constexpr int kMaxScaleShift = 3;

class Matcher {
 public:
  Matcher(const ir::Function& function, FunctionRef<bool(Value)> mayAbsorb)
      : function_(function), mayAbsorb_(mayAbsorb) {}

  Address match(Value pointer, std::int64_t offset) {
    address_.memory.displacement = offset;
    pointer = withoutConstants(pointer);
    const Address whole = address_;
    if (pointer != kInvalid<Value> && function_[pointer].op == Opcode::Add && mayAbsorb_(pointer) &&
        matchSum(pointer)) {
      return address_;
    }
    address_ = whole;
    matchTerm(pointer);
    return address_;
  }

 private:
  // Moves added constants into the displacement. Returns kInvalid if nothing else is left.
  Value withoutConstants(Value value) {
    const auto take = [&](Value constant) {
      const std::uint64_t bits = function_[constant].immediate;
      address_.memory.displacement = ir::wrappingAdd(address_.memory.displacement, bits);
    };
    if (function_[value].op == Opcode::Add && function_.isConstant(function_.input(value, 1)) &&
        mayAbsorb_(value)) {
      take(function_.input(value, 1));
      value = function_.input(value, 0);
      ++address_.absorbed;
    }
    if (!function_.isConstant(value)) return value;
    take(value);
    return kInvalid<Value>;
  }

  int scaleOf(Value value) const {
    if (function_[value].op != Opcode::Shl || !mayAbsorb_(value)) return 1;
    const std::int64_t shift = function_.constantOf(function_.input(value, 1)).value_or(0);
    return shift > 0 && shift <= kMaxScaleShift ? 1 << shift : 1;
  }

  void setIndex(Value value) {
    if (value == kInvalid<Value>) return;
    address_.memory.scale = scaleOf(value);
    address_.index = address_.memory.scale == 1 ? value : function_.input(value, 0);
    if (address_.memory.scale > 1) ++address_.absorbed;
  }

  void setBase(Value value) {
    const Opcode op = function_[value].op;
    address_.memory.base = op == Opcode::Context     ? Base::Context
                           : op == Opcode::StackSlot ? Base::Frame
                                                     : Base::Operand;
    if (address_.memory.base == Base::Operand) address_.base = value;
  }

  bool matchSum(Value sum) {
    Value base = withoutConstants(function_.input(sum, 0));
    Value index = withoutConstants(function_.input(sum, 1));
    if (base == kInvalid<Value> || index == kInvalid<Value> ||
        !ir::isOffset(address_.memory.displacement)) {
      return false;
    }
    if (scaleOf(base) > scaleOf(index) || has(function_[index].op, ir::Floating))
      std::swap(base, index);
    setBase(base);
    setIndex(index);
    ++address_.absorbed;
    return true;
  }

  void matchTerm(Value term) {
    MemoryOperand& memory = address_.memory;
    const bool isSmall = ir::isOffset(memory.displacement);
    if (isSmall && term != kInvalid<Value> && scaleOf(term) == 1) return setBase(term);

    setIndex(term);
    if (isSmall) return;
    const auto context = reinterpret_cast<std::uintptr_t>(function_.onlyContext);
    const std::int64_t fromContext = ir::wrappingAdd(memory.displacement, -context);
    memory.base = ir::isOffset(fromContext) ? Base::Context : Base::Absolute;
    if (memory.base == Base::Context) memory.displacement = fromContext;
  }

  const ir::Function& function_;
  FunctionRef<bool(Value)> mayAbsorb_;
  Address address_;
};

}  // namespace

Address matchAddress(const ir::Function& function, Value pointer, std::int64_t offset,
                     FunctionRef<bool(Value)> mayAbsorb) {
  return Matcher(function, mayAbsorb).match(pointer, offset);
}

}  // namespace hotglass::codegen
