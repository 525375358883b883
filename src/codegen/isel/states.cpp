#include "codegen/isel/states.h"

#include <algorithm>

#include "support/bailout.h"

namespace hotglass::codegen {
namespace {

using ir::Value;

// Visits each frame's descriptor and values, innermost first.
template <class Visit>
void forEachFrame(const ir::Function& function, Value state, Visit visit) {
  while (state != kInvalid<Value>) {
    const std::span<const Value> inputs = function.inputs(state);
    const bool isInlined = !inputs.empty() && function[inputs[0]].type == ir::Type::FrameState;
    visit(function.getDescriptor(state), inputs.subspan(isInlined ? 1 : 0));
    state = isInlined ? inputs[0] : kInvalid<Value>;
  }
}

Value restoredValueOf(MachineFunction& function, const MachineInst& inst) {
  return inst.restoresFirstUse ? function.usesOf(inst)[0].value : kInvalid<Value>;
}

}  // namespace

void addStateOperands(MachineFunction& function, MachineInst& inst) {
  const Value restored = restoredValueOf(function, inst);
  forEachFrame(
      function.ir, function.ir.getFrameState(inst.value),
      [&](const ir::FrameStateDescriptor&, std::span<const Value> values) {
        for (const Value value : values) {
          if (function.ir.isConstant(value) || value == restored) continue;
          if (has(function.ir[value].op, ir::Floating)) {
            throw BailoutError({"a frame state holds the address of the context or of a stack slot"});
          }
          function.operands.push_back({.value = value, .isLate = true});
          ++inst.stateCount;
        }
      });
}

Safepoint describeSafepoint(MachineFunction& function, const MachineInst& inst, MachineCode& code) {
  const Value restored = restoredValueOf(function, inst);
  const Operand* next = function.stateOf(inst).data();
  const auto locationOf = [&](Value value) {
    if (const auto bits = function.ir.constantOf(value)) {
      code.constants.push_back(*bits);
      return Location::constant(code.constants.size() - 1);
    }
    return value == restored ? function.usesOf(inst)[0].location : next++->location;
  };

  Safepoint site{.firstFrame = static_cast<std::uint32_t>(code.frames.size())};
  forEachFrame(
      function.ir, function.ir.getFrameState(inst.value),
      [&](const ir::FrameStateDescriptor& descriptor, std::span<const Value> values) {
        code.frames.push_back({descriptor, static_cast<std::uint32_t>(code.stateValues.size())});
        for (const Value value : values) code.stateValues.push_back(locationOf(value));
        ++site.frameCount;
      });
  std::reverse(code.frames.begin() + site.firstFrame, code.frames.end());
  if (has(inst.op, ir::MayDeopt))
    site.reason = function.ir.reasons[function.ir[inst.value].immediate];
  return site;
}

}  // namespace hotglass::codegen
