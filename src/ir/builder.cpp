#include "hotglass/engine/builder.hpp"

#include <algorithm>
#include <utility>

#include "ir/analysis/verifier.h"
#include "ir/arithmetic.h"
#include "ir/fold/fold.h"
#include "ir/text/spelling.h"
#include "support/format.h"
#include "support/mapping.h"

namespace hotglass::ir {
namespace {

// Looks only at the latest entries: a duplicate is harmless, and quadratic time is not.
template <class T>
std::int64_t intern(std::vector<T>& table, const T& entry) {
  constexpr std::ptrdiff_t kWindow = 64;
  const auto found =
      std::find(table.end() - std::min(kWindow, std::ssize(table)), table.end(), entry);
  if (found != table.end()) return found - table.begin();
  table.push_back(entry);
  return std::ssize(table) - 1;
}

}  // namespace

void Builder::checkBlock(BlockId block) const {
  if (indexOf(block) < function_.blockCount()) return;
  reportInvalidIr(function_, origin_, formatted("block b{} does not exist", indexOf(block)));
}

void Builder::checkInstruction(const Inst& inst, Values inputs) const {
  if (origin_ != kInvalid<OriginId> && indexOf(origin_) >= function_.origins.size()) {
    reportInvalidIr(function_, origin_, formatted("origin {} does not exist", indexOf(origin_)));
  }
  Inst located = inst;
  located.origin = origin_;
  verifyNewInstruction(function_, block_, located, inputs);
}

Value Builder::appendBlockParam(BlockId block, Type type) {
  if (function_.isChecked) {
    checkBlock(block);
    if (!isData(type)) reportInvalidIr(function_, origin_, "a parameter must have a data type");
  }
  return function_.addParam(block, type);
}

bool Builder::isTerminated() const {
  const Block& block = function_[block_];
  return !block.insts.empty() && has(function_[block.terminator()].op, Terminator);
}

OriginId Builder::setPosition(std::uint64_t position, OriginId inlinedAt) {
  if (inlinedAt != kInvalid<OriginId> && indexOf(inlinedAt) >= function_.origins.size()) {
    reportInvalidIr(function_, origin_, formatted("origin {} does not exist", indexOf(inlinedAt)));
  }
  return origin_ = function_.origins.add({position, inlinedAt});
}

Value Builder::emit(Inst inst, Values inputs) {
  if (function_.isChecked) [[unlikely]] {
    checkInstruction(inst, inputs);
  }
  if (const std::optional<Value> folded = fold(*this, inst, inputs)) return *folded;
  return place(inst, inputs);
}

Value Builder::append(Inst inst, Values inputs) {
  if (function_.isChecked) [[unlikely]] {
    checkInstruction(inst, inputs);
  }
  return place(inst, inputs);
}

Value Builder::place(Inst inst, Values inputs) {
  inst.origin = origin_;
  const Value value = function_.add(inst, inputs);
  function_[block_].insts.push_back(value);
  return value;
}

Type Builder::inferResultType(Opcode op, Values inputs) const {
  if (std::to_underlying(op) >= std::size(kOpcodes)) return Type::Void;
  const std::string_view signature = infoOf(op).signature;
  switch (signature.back()) {
    case 'i':
      return signature[0] == 'i' && !inputs.empty() && getType(inputs[0]) == Type::Int32
                 ? Type::Int32
                 : Type::Int;
    case 'q': return Type::Int;
    case 'w': return Type::Int32;
    case 'd':
    case 'f': return Type::Float;
    case 'g': return Type::Float32;
    case ':': return Type::Void;
    default: return inputs.empty() ? Type::Void : getType(inputs.back());
  }
}

Value Builder::emit(Opcode op, Values inputs) {
  return emit({op, inferResultType(op, inputs)}, inputs);
}

Value Builder::emit(Opcode op, Width width, Values inputs) {
  return emit({op, inferResultType(op, inputs), std::to_underlying(width)}, inputs);
}

Value Builder::emit(Opcode op, Condition condition, Values inputs) {
  return emit({op, inferResultType(op, inputs), std::to_underlying(condition)}, inputs);
}

Value Builder::emit(Opcode op, FloatLane lane, Values inputs) {
  return emit({.op = op, .type = inferResultType(op, inputs), .lane = lane}, inputs);
}

Value Builder::floatConstant(double value, Type type, FloatLane lane) {
  return constant(encodeFloat(value, type, lane), type);
}

Value Builder::symbolAddress(std::string_view name) {
  const std::int64_t index = intern(function_.symbols, std::string(name));
  return append({.op = Opcode::SymbolAddress, .type = Type::Int, .immediate = index}, {});
}

// The total saturates, so that a function with too many bytes fails the limit on its frame.
Value Builder::createStackSlot(std::uint32_t bytes) {
  constexpr std::size_t kMaxTotalBytes = 1U << 30;
  const std::uint32_t offset = function_.stackSlotBytes;
  function_.stackSlotBytes = std::min(offset + roundUp(bytes, 16), kMaxTotalBytes);
  return add(function_.floating(Opcode::StackSlot, Type::Int), offset);
}

Value Builder::round(Rounding rounding, Value a, FloatLane lane) {
  return emit({.op = Opcode::FRound,
               .type = getType(a),
               .detail = std::to_underlying(rounding),
               .lane = lane},
              {a});
}

Value Builder::emitConversion(Type type, Value a, bool isSigned) {
  using enum Opcode;
  const Type source = getType(a);
  if (source == type && isData(type)) return a;
  if (isFloat(type)) {
    if (isFloat(source)) return emit(type == Type::Float ? FPromote : FDemote, {a});
    return emit({isSigned ? IntToFloat : UIntToFloat, type}, {a});
  }
  if (isFloat(source)) return emit({isSigned ? FloatToInt : FloatToUInt, type}, {a});
  if (type == Type::Int32) return emit(Truncate, {a});
  return emit({isSigned ? Widen : WidenU, type}, {a});
}

Value Builder::convert(Type type, Value a) { return emitConversion(type, a, true); }
Value Builder::convertUnsigned(Type type, Value a) { return emitConversion(type, a, false); }

Value Builder::bitCast(Type type, Value a) {
  const Type source = getType(a);
  if (source == type && isData(type)) return a;
  if (sizeOf(source) != sizeOf(type)) {
    reportInvalidIr(function_, origin_,
                    formatted("a bit cast from {} to {} changes the size", getTypeName(source),
                              getTypeName(type)));
  }
  return emit({isFloat(type) ? Opcode::BitsToFloat : Opcode::FloatBits, type}, {a});
}

Value Builder::splat(Type type, Width lane, Value a) {
  if (isFloat(getType(a))) a = emit(Opcode::FloatBits, {a});
  return emit({Opcode::VSplat, type, std::to_underlying(lane)}, {a});
}

Value Builder::extractLane(Type type, Width lane, Value vector, int index) {
  const Value bits = emit({.op = Opcode::VExtract,
                           .type = Type::Int,
                           .detail = std::to_underlying(lane),
                           .immediate = index},
                          {vector});
  return isFloat(type) ? emit({Opcode::BitsToFloat, type}, {bits}) : convert(type, bits);
}

// Every condition is equality or "greater", possibly with swapped operands or an inverted result.
Value Builder::compareLanes(Condition condition, Width lane, Value a, Value b) {
  using enum Condition;
  const bool isInverted = std::to_underlying(condition) % 2 == 1;
  if (isInverted) condition = negated(condition);
  if (condition == Less || condition == Below) std::swap(a, b);
  const Opcode greater = condition >= Below ? Opcode::VGreaterU : Opcode::VGreater;
  const Value mask = emit(condition == Equal ? Opcode::VEqual : greater, lane, {a, b});
  return isInverted ? emit(Opcode::VXor, {mask, constant(-1, getType(mask))}) : mask;
}

Value Builder::compareLanes(Condition condition, FloatLane lane, Value a, Value b) {
  return emit({.op = Opcode::FMask,
               .type = getType(a),
               .detail = std::to_underlying(condition),
               .lane = lane},
              {a, b});
}

Value Builder::load(Type type, Access access, Value base, std::int64_t offset) {
  return emit({.op = Opcode::Load,
               .type = type,
               .detail = static_cast<std::uint8_t>(access.width),
               .alias = access.alias,
               .flags = access.flags,
               .immediate = offset},
              {base});
}

void Builder::store(Access access, Value value, Value base, std::int64_t offset) {
  emit({.op = Opcode::Store,
        .detail = static_cast<std::uint8_t>(access.width),
        .alias = access.alias,
        .flags = access.flags,
        .immediate = offset},
       {base, value});
}

std::vector<Value> Builder::call(const Callee& callee, Value target, Values arguments,
                                 Value state) {
  std::vector<Value> inputs{target};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  if (state != kInvalid<Value>) inputs.push_back(state);

  const Type first = callee.results.empty() ? Type::Void : callee.results[0];
  const Value call = append(
      {.op = Opcode::Call, .type = first, .immediate = intern(function_.callees, callee)}, inputs);
  std::vector<Value> results;
  if (first != Type::Void) results.push_back(call);
  for (std::int64_t i = 1; i < std::ssize(callee.results); ++i) {
    results.push_back(
        append({.op = Opcode::Result, .type = callee.results[i], .immediate = i}, {call}));
  }
  return results;
}

Value Builder::extendToAbi(Value value, AbiType type) {
  return type.width == Width::Whole ? value : emit(Opcode::Extend, type.width, {value});
}

Value Builder::callWithSignature(Callee callee, const Signature& signature, Value target,
                                 Values arguments) {
  std::vector<Value> extended(arguments.begin(), arguments.end());
  std::vector<Type> types;
  for (Value& argument : extended) {
    if (types.size() >= signature.parameters.size() && getType(argument) == Type::Float32) {
      argument = convert(Type::Float, argument);
    }
    types.push_back(getType(argument));
  }
  if (const std::optional<std::string> mismatch = findArgumentMismatch(signature, types)) {
    reportInvalidIr(function_, origin_, formatted("{}: Call of {}", *mismatch, callee.name));
  }

  // C compilers rely on the caller to extend an argument, and do not extend a result.
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    extended[i] = extendToAbi(extended[i], signature.parameters[i]);
  }
  if (signature.result.type != Type::Void) callee.results = {signature.result.type};
  const std::vector<Value> results = call(callee, target, extended);
  return results.empty() ? kInvalid<Value> : extendToAbi(results[0], signature.result);
}

Value Builder::call(const FunctionDeclaration& callee, Values arguments) {
  return callWithSignature({.name = callee.name,
                            .reads = callee.reads,
                            .writes = callee.writes,
                            .target = Callee::Target::Symbol},
                           callee.signature, constant(0), arguments);
}

Value Builder::callIndirect(const Signature& signature, Value target, Values arguments) {
  return callWithSignature({.name = "a function pointer"}, signature, target, arguments);
}

std::vector<Value> Builder::applySignature(const Signature& signature) {
  if (signature.isVariadic) {
    reportInvalidIr(function_, origin_, "a variadic function can be called, but not defined");
  }
  if (signature.result.type != Type::Void) function_.results = {signature.result.type};
  std::vector<Value> parameters;
  parameters.reserve(signature.parameters.size());
  for (const AbiType type : signature.parameters) {
    parameters.push_back(extendToAbi(appendBlockParam(kEntry, type.type), type));
  }
  return parameters;
}

Value Builder::callPure(std::string_view name, Type result, Value target, Values arguments) {
  const Callee callee{.name = std::string(name), .results = {result}, .reads = 0, .writes = 0};
  std::vector<Value> inputs{target};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  return emit(
      {.op = Opcode::CallPure, .type = result, .immediate = intern(function_.callees, callee)},
      inputs);
}

Value Builder::frameState(std::int64_t resumePoint, Values values, Value caller) {
  FrameStateDescriptor descriptor{resumePoint};
  descriptor.growSection(0, values.size());
  if (caller == kInvalid<Value>) return frameState(descriptor, values);
  std::vector<Value> inputs{caller};
  inputs.insert(inputs.end(), values.begin(), values.end());
  return frameState(descriptor, inputs);
}

Value Builder::frameState(const FrameStateDescriptor& descriptor, Values inputs) {
  const std::int64_t index = std::ssize(function_.frameStateDescriptors);
  function_.frameStateDescriptors.push_back(descriptor);
  return append({.op = Opcode::FrameState, .type = Type::FrameState, .immediate = index}, inputs);
}

void Builder::guard(Value condition, Value state, DeoptReason reason) {
  emit({.op = Opcode::Guard, .immediate = intern(function_.reasons, reason)}, {condition, state});
}

Value Builder::checked(Opcode op, Value a, Value b, Value state, DeoptReason reason) {
  const Type type = inferResultType(op, {a});
  return emit({.op = op, .type = type, .immediate = intern(function_.reasons, reason)},
              {a, b, state});
}

void Builder::poll(Value state) {
  append({.op = Opcode::Poll, .immediate = intern(function_.reasons, kPollReason)}, {state});
}

void Builder::setSuccessors(std::vector<BlockId> successors) {
  function_[block_].successors = std::move(successors);
  recordEdges(function_[block_].successors);
}

void Builder::jump(BlockId target, Values arguments) {
  if (function_.isChecked) checkBlock(target);
  append({Opcode::Jump}, arguments);
  setSuccessors({target});
}

BranchTargets Builder::branch(Value condition, BranchProbability probability) {
  const BranchTargets targets{createBlock(), createBlock()};
  append({Opcode::Branch, Type::Void, std::to_underlying(probability)}, {condition});
  setSuccessors({targets.ifTrue, targets.ifFalse});
  return targets;
}

std::vector<BlockId> Builder::emitSwitch(Value index, std::size_t caseCount) {
  std::vector<BlockId> targets(caseCount + 1);
  for (BlockId& target : targets) target = createBlock();
  append({Opcode::Switch}, {index});
  setSuccessors(targets);
  return targets;
}

void Builder::ret(Values results) { append({Opcode::Return}, results); }

void Builder::deopt(Value state, DeoptReason reason) {
  append({.op = Opcode::Deopt, .immediate = intern(function_.reasons, reason)}, {state});
}

}  // namespace hotglass::ir
