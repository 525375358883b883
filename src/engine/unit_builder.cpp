#include "engine/unit_builder.h"

#include <algorithm>
#include <stdexcept>

#include "engine/symbols.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/verifier.h"
#include "ir/module.h"
#include "ir/text/spelling.h"
#include "runtime/context.h"
#include "support/format.h"

namespace hotglass::engine {
namespace {

using ir::Type;
using ir::Value;

Value extendResult(ir::Builder& b, Value result, const UnitDefinition& definition) {
  const ir::Width width = definition.signature.result.width;
  return width == ir::Width::Whole ? result : b.emit(ir::Opcode::Extend, width, {result});
}

std::int64_t mayCallerResume(runtime::Context* context) {
  return context->callerMayResume() ? 1 : 0;
}

class UnitBuilder final : public JitBuilder {
 public:
  UnitBuilder(Program& program, UnitBody& body)
      : JitBuilder(body.function), program_(program), body_(body) {}

  Value callUnit(UnitId id, ir::Values arguments, Value stateBefore, Value stateDuring) override {
    Unit& unit = program_.getUnit(id);
    const ir::Callee callee = describeCallee(unit.definition);
    std::vector<Type> types;
    for (const Value argument : arguments) types.push_back(getType(argument));
    std::optional<std::string> mistake = ir::findArgumentMismatch(unit.definition.signature, types);
    if (getType(stateDuring) != Type::FrameState) mistake = "stateDuring is not a frame state";
    if (mistake) {
      ir::reportInvalidIr(function(), origin(), formatted("{}: Call of {}", *mistake, callee.name));
    }

    poll(stateBefore);
    body_.calls[function()[block()].insts.back()] = &unit;
    const std::vector<Value> results = call(callee, constant(0), arguments, stateDuring);
    return results.empty() ? kInvalid<Value>
                           : extendResult(*this, results.front(), unit.definition);
  }

  bool maySpeculate(std::int64_t resumePoint) const override {
    return !program_.failedSpeculations.contains(resumePoint);
  }

  void assume(AssumptionId assumption) override {
    body_.assumptions.push_back(&program_.getAssumption(assumption));
  }

  void guardNotRetired(Value state) override {
    const Value mayResume =
        callIndirect(ir::getSignature(mayCallerResume), address(mayCallerResume), {context()});
    guard(mayResume, state, {"the code is not retired"});
  }

 private:
  Program& program_;
  UnitBody& body_;
};

// The runtime walks the stack from any C function that calls the Jit, so every call needs a state.
void addMissingFrameStates(ir::Function& function) {
  ir::Builder b(function);
  const ir::Cfg cfg(function);
  for (const ir::BlockId block : cfg.order()) {
    b.switchToBlock(block);
    for (const Value value : std::exchange(function[block].insts, {})) {
      if (function[value].op == ir::Opcode::Call &&
          function.getFrameState(value) == kInvalid<Value>) {
        if (function.calleeOf(value).convention == ir::Convention::Native) {
          ir::reportInvalidIr(function, function[value].origin,
                              "a native Call needs a frame state; use callUnit()");
        }
        std::vector<Value> inputs(std::from_range, function.inputs(value));
        inputs.push_back(b.frameState(kHiddenResumePoint, {}));
        function.setInputs(value, inputs);
      }
      function[block].insts.push_back(value);
    }
  }
}

}  // namespace

ir::Callee describeCallee(const UnitDefinition& definition) {
  ir::Callee callee{.name = definition.name, .convention = ir::Convention::Native};
  const Type result = definition.signature.result.type;
  if (result != Type::Void) callee.results = {result};
  return callee;
}

Unit& Program::getUnit(UnitId id) {
  if (indexOf(id) < units.size()) return units[indexOf(id)];
  throw std::invalid_argument(formatted("unit {} does not exist", indexOf(id)));
}

runtime::Assumption& Program::getAssumption(AssumptionId id) {
  if (indexOf(id) < assumptions.size()) return assumptions[indexOf(id)];
  throw std::invalid_argument(formatted("assumption {} does not exist", indexOf(id)));
}

UnitBody translateUnit(Program& program, const Unit& unit) {
  const UnitDefinition& definition = unit.definition;
  const ir::Signature& signature = definition.signature;
  UnitBody body{ir::Function(definition.name)};
  ir::Function& function = body.function;
  function.isChecked = true;
  UnitBuilder builder(program, body);
  if (definition.range.length != 0) builder.setPosition(definition.range);
  definition.translate(builder, builder.applySignature(signature));
  builder.finish();
  function.isChecked = false;

  ir::verify(function);
  ir::verifySignature(function, signature);
  if (std::ranges::contains(function.frameStateDescriptors, kHiddenResumePoint,
                            &ir::FrameStateDescriptor::resumePoint)) {
    ir::reportInvalidIr(function, kInvalid<ir::OriginId>, "the resume point INT64_MIN is reserved");
  }
  addMissingFrameStates(function);
  bindSymbols(function, [](ir::Builder& b, const std::string& name) {
    const bool hasOrigin = b.origin() != kInvalid<ir::OriginId>;
    return b.address(findHostSymbol(
        name, hasOrigin ? std::optional(b.function().origins[b.origin()].position) : std::nullopt));
  });
  for (std::uint32_t i = 0; i < function.blockCount(); ++i) {
    body.size += std::ranges::count_if(function[ir::BlockId{i}].insts, [&](Value value) {
      return function[value].op != ir::Opcode::FrameState;
    });
  }
  return body;
}

ir::Function buildEntryStub(const UnitDefinition& definition) {
  std::string types;
  for (const ir::AbiType parameter : definition.signature.parameters) {
    (types += types.empty() ? "" : ", ") += ir::getTypeName(parameter.type);
  }
  ir::Function function(formatted("entry stub ({})", types));
  ir::Builder b(function);
  const Value code = b.appendBlockParam(ir::kEntry);
  const Value slots = b.appendBlockParam(ir::kEntry);
  std::vector<Value> arguments;
  arguments.reserve(definition.signature.parameters.size());
  for (const ir::AbiType parameter : definition.signature.parameters) {
    arguments.push_back(b.load(parameter.type, {}, slots, std::ssize(arguments) * 8));
  }
  ir::Callee callee = describeCallee(definition);
  callee.name = "unit";
  for (const Value result : b.call(callee, code, arguments, b.frameState(kHiddenResumePoint, {}))) {
    const Value extended = extendResult(b, result, definition);
    b.store({}, b.constant(0), slots);
    b.store({}, function[result].type == Type::Int32 ? b.convert(Type::Int, extended) : extended,
            slots);
  }
  b.ret();
  return function;
}

}  // namespace hotglass::engine
