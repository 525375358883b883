// A use of a variable walks up single predecessors to a definition or to a merge, where it creates
// a block parameter. finish() then finds each parameter's arguments in the same way, from a work
// list, so nothing recurses. The pass remove-phis deletes the parameters that prove redundant.
#include <algorithm>

#include "hotglass/engine/builder.hpp"
#include "ir/analysis/verifier.h"
#include "ir/text/spelling.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

std::uint64_t makeKey(Variable variable, BlockId block) {
  return std::uint64_t{indexOf(block)} << 32 | indexOf(variable);
}

}  // namespace

Variable SsaBuilder::declareVariable(Type type) {
  if (!isData(type)) reportInvalidIr(function(), origin(), "a variable must have a data type");
  return types_.add(type);
}

Variable SsaBuilder::createVariable(Value initialValue) {
  const Variable variable = declareVariable(getType(initialValue));
  defineVariable(variable, initialValue);
  return variable;
}

void SsaBuilder::checkVariable(Variable variable) const {
  if (indexOf(variable) >= types_.size()) {
    reportInvalidIr(function(), origin(),
                    formatted("variable {} is not declared", indexOf(variable)));
  }
  if (isTerminated()) {
    reportInvalidIr(function(), origin(),
                    formatted("variable {} is accessed after the terminator of block b{}",
                              indexOf(variable), indexOf(block())));
  }
}

void SsaBuilder::defineVariable(Variable variable, Value value) {
  checkVariable(variable);
  if (getType(value) != types_[variable]) {
    reportInvalidIr(
        function(), origin(),
        formatted("variable {} has type {}, but the value has type {}", indexOf(variable),
                  getTypeName(types_[variable]), getTypeName(getType(value))));
  }
  definitions_[makeKey(variable, block())] = value;
}

Value SsaBuilder::useVariable(Variable variable) {
  checkVariable(variable);
  return findValue(variable, block());
}

SsaBuilder::BlockState& SsaBuilder::getState(BlockId block) {
  if (indexOf(block) >= blocks_.size()) blocks_.resize(function().blockCount());
  return blocks_[block];
}

void SsaBuilder::sealBlock(BlockId block) {
  checkBlock(block);
  getState(block).isSealed = true;
}

void SsaBuilder::recordEdges(std::span<const BlockId> successors) {
  const bool isJump = function()[function()[block()].terminator()].op == Opcode::Jump;
  for (const BlockId successor : successors) {
    BlockState& state = getState(successor);
    if (state.isSealed) {
      reportInvalidIr(function(), origin(),
                      formatted("block b{} is sealed, so no more jumps may go to it: Jump -> b{}",
                                indexOf(successor), indexOf(successor)));
    }
    state.predecessors.push_back(block());
    state.isSealed = !isJump;
  }
}

// Returns the value at the end of `block`, or at the insertion point if that is the current block.
Value SsaBuilder::findValue(Variable variable, BlockId block) {
  const auto findDefinition = [&](BlockId in) {
    const auto found = definitions_.find(makeKey(variable, in));
    return found != definitions_.end() ? found->second : kInvalid<Value>;
  };
  const auto hasOnePredecessor = [&](const BlockState& state) {
    return state.isSealed && state.predecessors.size() == 1;
  };

  // Only an unreachable cycle can be longer than the number of blocks.
  BlockId top = block;
  Value value = findDefinition(top);
  std::uint32_t distance = 0;
  for (; value == kInvalid<Value> && hasOnePredecessor(getState(top)) &&
         distance < function().blockCount();
       ++distance) {
    top = getState(top).predecessors.front();
    value = findDefinition(top);
  }

  if (value == kInvalid<Value>) {
    const BlockState& state = getState(top);
    const auto& predecessors = state.predecessors;
    if (top == kEntry || (state.isSealed && predecessors.size() <= 1)) {
      value = constant(0, types_[variable]);
    } else if (state.isSealed) {
      value = findDefinition(predecessors.front());
      const auto agrees = [&](BlockId other) { return findDefinition(other) == value; };
      if (!std::ranges::all_of(predecessors, agrees)) value = kInvalid<Value>;
    }
    if (value == kInvalid<Value>) {
      value = function().add({.op = Opcode::Param, .type = types_[variable]});
      params_.push_back({top, variable, value});
    }
    definitions_.emplace(makeKey(variable, top), value);
  }
  for (; distance > 0; --distance, block = getState(block).predecessors.front()) {
    definitions_.emplace(makeKey(variable, block), value);
  }
  return value;
}

void SsaBuilder::finish() {
  blocks_.resize(function().blockCount());
  for (BlockState& state : blocks_) state.isSealed = true;

  // Looking up an argument may append to params_.
  IndexVector<BlockId, std::vector<Value>> arguments(blocks_.size());
  std::size_t next = 0;
  while (next < params_.size()) {
    const auto [block, variable, param] = params_[next++];
    function()[block].params.push_back(param);
    for (const BlockId predecessor : blocks_[block].predecessors) {
      arguments[predecessor].push_back(findValue(variable, predecessor));
    }
  }
  params_.clear();

  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    std::vector<Value>& added = arguments[BlockId{i}];
    if (added.empty()) continue;
    const Value jump = function()[BlockId{i}].terminator();
    added.insert_range(added.begin(), function().inputs(jump));
    function().setInputs(jump, added);
  }
}

}  // namespace hotglass::ir
