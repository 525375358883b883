#include "tests/support/ir/operations.h"

#include <algorithm>

#include "codegen/codegen.h"
#include "hotglass/engine/builder.hpp"
#include "ir/analysis/instruction_rules.h"
#include "ir/text/spelling.h"

namespace hotglass::ir {
namespace {

constexpr Type kDataTypes[] = {Type::Int,    Type::Float,  Type::Int32, Type::Float32,
                               Type::Vec128, Type::Vec256, Type::Vec512};

bool isSupported(const Operation& operation, engine::Cpu cpu) {
  Function function;
  std::vector<Value> inputs;
  inputs.reserve(operation.inputTypes.size());
  for (const Type type : operation.inputTypes) inputs.push_back(function.addParam(kEntry, type));
  return !findBrokenRule(function, operation.inst, inputs) &&
         !codegen::findUnsupported(buildOperation(operation, OperandForm::Memory, 0), cpu);
}

// Appends each form of `operation`, whose types are set.
void appendForms(Operation operation, engine::Cpu cpu, std::vector<Operation>& operations) {
  Inst& inst = operation.inst;
  const std::size_t detailCount = std::max<std::size_t>(detailNames(inst.op).size(), 1);
  for (std::size_t detail = 0; detail < detailCount; ++detail) {
    inst.detail = detail;
    if (inst.op == Opcode::VExtract) {
      inst.immediate = sizeOf(operation.inputTypes[0]) / sizeOf(inst.width()) - 1;
    }
    for (const FloatLane lane : {FloatLane::F64, FloatLane::F32}) {
      inst.lane = lane;
      if (isSupported(operation, cpu)) operations.push_back(operation);
    }
  }
}

}  // namespace

// Only the first input and the result can differ in type from the other inputs.
std::vector<Operation> listOperations(engine::Cpu cpu) {
  std::vector<Operation> operations;
  for (const OpcodeInfo& info : kOpcodes) {
    const auto op = static_cast<Opcode>(&info - kOpcodes);
    const std::size_t inputCount = info.signature.find(':');
    if (!has(op, Pure) || inputCount == 0 || info.signature.contains('*')) continue;
    for (const Type first : kDataTypes) {
      for (const Type result : kDataTypes) {
        std::vector<Type> inputTypes(inputCount, op == Opcode::Select ? result : first);
        inputTypes[0] = first;
        appendForms({{op, result}, inputTypes}, cpu, operations);
      }
    }
  }
  return operations;
}

Function buildOperation(const Operation& operation, OperandForm form, std::int64_t constantBits) {
  constexpr std::int64_t kOperandBytes = sizeof(OperandBuffer::value_type);
  Function function("operation", Convention::C);
  Builder b(function);
  const Value buffer = b.appendBlockParam(kEntry);
  std::vector<Value> inputs;
  inputs.reserve(operation.inputTypes.size());
  for (const Type type : operation.inputTypes) {
    inputs.push_back(b.load(type, {}, buffer, kOperandBytes * std::ssize(inputs)));
  }
  if (form == OperandForm::Register) {
    b.store({}, inputs.back(), buffer, kOperandBytes * (kResultIndex + 1));
  } else if (form == OperandForm::Constant) {
    inputs.back() = b.constant(constantBits, operation.inputTypes.back());
  }
  Value result = b.append(operation.inst, inputs);
  if (operation.inst.op == Opcode::Compare && form == OperandForm::Register) {
    result = b.append({Opcode::Select, Type::Int}, {result, b.constant(7), b.constant(-7)});
  }
  // This exposes the upper half of the register that holds an Int32.
  if (operation.inst.type == Type::Int32) result = b.append({Opcode::Widen, Type::Int}, {result});
  b.store({}, result, buffer, kOperandBytes * kResultIndex);
  b.ret();
  return function;
}

}  // namespace hotglass::ir
