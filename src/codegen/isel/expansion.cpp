// Each rule may use any simpler instruction, which is expanded in turn if the target lacks it too.
// The last instruction of a sequence takes over the original's value, so no use has to change.
#include "codegen/isel/expansion.h"

#include <stdexcept>
#include <utility>

#include "codegen/backend.h"
#include "hotglass/engine/builder.hpp"
#include "ir/arithmetic.h"
#include "support/format.h"
#include "support/mapping.h"

namespace hotglass::codegen {
namespace {

using namespace ir;
using enum Opcode;

class Expander {
 public:
  Expander(Expansion& expansion, Cpu cpu)
      : function_(expansion.function), originals_(expansion.originals), b_(function_), cpu_(cpu) {}

  void run() {
    const Cfg cfg(function_);
    for (const BlockId block : cfg.order()) {
      b_.switchToBlock(block);
      for (const Value value : std::exchange(function_[block].insts, {})) visit(block, value);
    }
  }

 private:
  void visit(BlockId block, Value value) {
    const Inst inst = function_[value];
    std::vector<Value>& insts = function_[block].insts;
    if (!isVectorShift(inst.op) && canEncode(inst, false, cpu_)) return insts.push_back(value);

    const std::size_t first = insts.size();
    const std::vector<Value> inputs(std::from_range, function_.inputs(value));
    b_.setOrigin(inst.origin);
    type_ = inst.type;
    function_[value] = function_[emit(inst, inputs)];
    insts.back() = value;
    originals_.resize(function_.valueCount(), kInvalid<Value>);
    for (const Value part : std::span(insts).subspan(first)) originals_[part] = value;
  }

  // Returns the last instruction that it appends.
  Value emit(const Inst& inst, Values inputs) {
    if (isVectorShift(inst.op)) return emitShift(inst, inputs[0], inputs[1]);
    return canEncode(inst, false, cpu_) ? b_.append(inst, inputs) : expand(inst, inputs);
  }
  Value emit(Opcode op, Values inputs) { return emit({op, type_}, inputs); }
  Value emit(Opcode op, Width lane, Values inputs) {
    return emit({op, type_, std::to_underlying(lane)}, inputs);
  }
  Value shiftBy(Opcode op, Width lane, Value a, int count) {
    return emit(op, lane, {a, createSplat(lane, count)});
  }
  Value createSplat(Width lane, std::uint64_t bits) {
    return b_.constant(repeatLane(lane, bits), type_);
  }
  static std::uint64_t getSignBit(Width lane) { return maskOf(lane) / 2 + 1; }

  Value expand(const Inst& inst, Values inputs) {
    const Width lane = inst.width();
    const Value a = inputs[0];
    const Value b = inputs[inputs.size() > 1 ? 1 : 0];
    switch (inst.op) {
      case PopCount: return expandPopCount(a);
      case FMin:
      case FMax: {
        const Condition condition = inst.op == FMin ? Condition::Less : Condition::Greater;
        const Inst mask{
            .op = FMask, .type = type_, .detail = std::to_underlying(condition), .lane = inst.lane};
        return emit(VBitSelect, {emit(mask, {a, b}), a, b});
      }
      case VBitSelect: return emit(VXor, {emit(VAnd, {emit(VXor, {b, inputs[2]}), a}), inputs[2]});
      case VMin: return emit(VBitSelect, {emit(VGreater, lane, {a, b}), b, a});
      case VMinU: return emit(VBitSelect, {emit(VGreaterU, lane, {a, b}), b, a});
      case VMax: return emit(VBitSelect, {emit(VGreater, lane, {a, b}), a, b});
      case VMaxU: return emit(VBitSelect, {emit(VGreaterU, lane, {a, b}), a, b});
      case VEqual: return expandEqual64(a, b);
      case VGreater: return expandGreater64(a, b);
      case VGreaterU: {
        const Value bias = createSplat(lane, getSignBit(lane));
        return emit(VGreater, lane, {emit(VXor, {a, bias}), emit(VXor, {b, bias})});
      }
      case VMul:
        return sizeOf(lane) == 1 ? expandMultiply8(a, b)
                                 : scalarize({Mul, Type::Int}, Type::Int, inputs);
      case VWiden: {
        const Width wide = getUnsignedWidth(2 * sizeOf(lane));
        return extendSign(wide, emit(VWiden, getUnsignedWidth(sizeOf(lane)), {a}),
                          createSplat(wide, getSignBit(lane)));
      }
      case VExtract:
        storeTemporary(a, 0);
        return loadTemporary(Type::Int, inst.immediate * sizeOf(lane), lane);
      case VIntToFloat: return scalarize({IntToFloat, Type::Float}, Type::Int, inputs);
      case VFloatToInt: return scalarize({FloatToInt, Type::Int}, Type::Float, inputs);
      default: throw std::logic_error(formatted("{} has no expansion", infoOf(inst.op).name));
    }
  }

  // Sums the bits in fields of 2, 4 and 8 bits, and then all bytes with a multiplication.
  Value expandPopCount(Value a) {
    const auto apply = [&](Opcode op, Value x, std::int64_t c) {
      return emit(op, {x, b_.constant(c)});
    };
    const auto keepBits = [&](Value x, int byte) {
      return apply(And, x, repeatLane(Width::U8, byte));
    };
    const Value pairs = emit(Sub, {a, keepBits(apply(ShrU, a, 1), 0x55)});
    const Value nibbles = emit(Add, {keepBits(pairs, 0x33), keepBits(apply(ShrU, pairs, 2), 0x33)});
    const Value bytes = keepBits(emit(Add, {nibbles, apply(ShrU, nibbles, 4)}), 0x0F);
    return apply(ShrU, apply(Mul, bytes, repeatLane(Width::U8, 1)), 56);
  }

  // Both halves of the lane must be equal.
  Value expandEqual64(Value a, Value b) {
    const Value halves = emit(VEqual, Width::U32, {a, b});
    const Value upper = emit(VAnd, {halves, shiftBy(VShl, Width::Whole, halves, 32)});
    return emit(VOr, {upper, shiftBy(VShrU, Width::Whole, upper, 32)});
  }

  // The sign of b - a, inverted if the subtraction overflows.
  Value expandGreater64(Value a, Value b) {
    const Value difference = emit(VSub, Width::Whole, {b, a});
    const Value overflow = emit(VAnd, {emit(VXor, {a, b}), emit(VXor, {difference, b})});
    return shiftBy(VShr, Width::Whole, emit(VXor, {difference, overflow}), 63);
  }

  // Multiplies the even and the odd bytes in 16-bit lanes.
  Value expandMultiply8(Value a, Value b) {
    constexpr Width kPair = Width::U16;
    const Value even = emit(VAnd, {emit(VMul, kPair, {a, b}), createSplat(kPair, 0x00FF)});
    const Value oddOfB = emit(VAnd, {b, createSplat(kPair, 0xFF00)});
    return emit(VOr, {even, emit(VMul, kPair, {shiftBy(VShrU, kPair, a, 8), oddOfB})});
  }

  // Copies the bit `signBit` of each lane to the bits above it, which are zero.
  Value extendSign(Width lane, Value a, Value signBit) {
    return emit(VSub, lane, {emit(VXor, {a, signBit}), signBit});
  }

  Value emitShift(const Inst& inst, Value a, Value counts) {
    const Width lane = inst.width();
    const int bitCount = 8 * sizeOf(lane);
    const std::optional<int> count = findUniformCount(function_, lane, counts);
    if (canEncode(inst, count.has_value(), cpu_)) {
      return b_.append(inst,
                       {a, count ? counts : emit(VAnd, {counts, createSplat(lane, bitCount - 1)})});
    }
    if (inst.op == VShr) {
      const Value signBit = count
                                ? createSplat(lane, getSignBit(lane) >> *count)
                                : emit(VShrU, lane, {createSplat(lane, getSignBit(lane)), counts});
      return extendSign(lane, emit(VShrU, lane, {a, counts}), signBit);
    }
    if (count) {
      // Bytes are shifted in pairs, without the bits that cross from one to the other.
      const Value kept = createSplat(lane, inst.op == VShl ? 0xFF << *count : 0xFF >> *count);
      return emit(VAnd, {shiftBy(inst.op, Width::U16, a, *count), kept});
    }
    if (lane == Width::Whole) {
      return scalarize({inst.op == VShl ? Shl : ShrU, Type::Int}, Type::Int, {a, counts});
    }
    // A barrel shifter: each bit of the count selects a shift by a constant.
    for (int step = 1; step < bitCount; step *= 2) {
      const Value bit = createSplat(lane, step);
      const Value isSet = emit(VEqual, lane, {emit(VAnd, {counts, bit}), bit});
      a = emit(VBitSelect, {isSet, shiftBy(inst.op, lane, a, step), a});
    }
    return a;
  }

  // Applies `scalar` to each 64-bit lane of one or two `inputs`, through the stack.
  Value scalarize(const Inst& scalar, Type operandType, Values inputs) {
    const int bytes = sizeOf(type_);
    for (std::size_t i = 0; i < inputs.size(); ++i) storeTemporary(inputs[i], i * bytes);
    for (int offset = 0; offset < bytes; offset += 8) {
      std::vector<Value> lanes(inputs.size());
      for (std::size_t i = 0; i < lanes.size(); ++i) {
        lanes[i] = loadTemporary(operandType, i * bytes + offset);
      }
      storeTemporary(b_.append(scalar, lanes), offset);
    }
    return loadTemporary(type_, 0);
  }

  // All expansions share one stack slot, which has room for two vectors.
  std::int64_t getTemporaryOffset() {
    if (!temporaryOffset_) {
      temporaryOffset_ = roundUp(function_.stackSlotBytes, 16);
      function_.stackSlotBytes = *temporaryOffset_ + 2 * sizeOf(capabilitiesOf(cpu_).widestVector);
    }
    return *temporaryOffset_;
  }

  void storeTemporary(Value value, std::int64_t offset) {
    b_.append({.op = Store, .immediate = getTemporaryOffset() + offset},
              {function_.floating(StackSlot, Type::Int), value});
  }

  Value loadTemporary(Type type, std::int64_t offset, Width width = Width::Whole) {
    return b_.append({.op = Load,
                      .type = type,
                      .detail = std::to_underlying(width),
                      .immediate = getTemporaryOffset() + offset},
                     {function_.floating(StackSlot, Type::Int)});
  }

  Function& function_;
  IndexVector<Value, Value>& originals_;
  Builder b_;
  Cpu cpu_;
  Type type_ = Type::Void;  // Of the instruction that is being expanded.
  std::optional<std::uint32_t> temporaryOffset_;
};

}  // namespace

std::optional<int> findUniformCount(const Function& function, Width lane, Value counts) {
  if (!function.isConstant(counts)) return std::nullopt;
  const std::int64_t bits = function[counts].immediate & repeatLane(lane, 8 * sizeOf(lane) - 1);
  if (bits != repeatLane(lane, bits)) return std::nullopt;
  return static_cast<int>(bits & maskOf(lane));
}

bool mayNeedExpansion(const Function& function, Cpu cpu) {
  for (std::uint32_t i = 0; i < function.valueCount(); ++i) {
    const Inst& inst = function[Value{i}];
    if (!isTargetDependent(inst.op)) continue;
    if (isVectorShift(inst.op) || !canEncode(inst, false, cpu)) return true;
  }
  return false;
}

Expansion expandInstructions(const Function& function, Cpu cpu) {
  Expansion expansion{function};
  expansion.function.isChecked = false;
  for (std::uint32_t i = 0; i < function.valueCount(); ++i) expansion.originals.add(Value{i});
  Expander(expansion, cpu).run();
  return expansion;
}

void restoreOriginalValues(const Expansion& expansion, MachineCode& code) {
  const auto getOriginal = [&](Value value) {
    return value == kInvalid<Value> ? value : expansion.originals[value];
  };
  for (CodeOrigin& origin : code.origins) origin.value = getOriginal(origin.value);
  std::erase_if(code.placements, [&](const Placement& placement) {
    return getOriginal(placement.value) != placement.value;
  });
  for (Placement& placement : code.placements) {
    placement.instruction = getOriginal(placement.instruction);
  }
}

}  // namespace hotglass::codegen
