#include "lang/omega/jit/abstract_state.h"

#include "frontend/merge.h"

namespace hotglass::omega {

AbstractState::Local* AbstractState::findLocal(NameId name) {
  const auto local = std::ranges::find(locals.rbegin(), locals.rend(), name, &Local::name);
  return local == locals.rend() || local->storage != LocalStorage::Register ? nullptr : &*local;
}

std::vector<LiveValue> AbstractState::collectLiveValues() {
  enum Location : std::uint8_t { Stack, OwnLocal, OuterLocal, Definition };
  frontend::LiveValues fields;
  stack.collectItems(fields);
  std::vector<LiveValue> values;
  values.reserve(fields.size() / 2 + locals.size() + variables.size());
  const auto add = [&](Location location, std::uint64_t index, ir::Value& tag, ir::Value& payload) {
    values.push_back({index << 2 | location, &tag, &payload});
  };
  for (std::size_t i = 0; i < fields.size(); i += 2) {
    add(Stack, fields.size() - i, *fields[i], *fields[i + 1]);
  }
  for (std::size_t i = 0; i < locals.size(); ++i) {
    add(OwnLocal, i, locals[i].value.tag, locals[i].value.payload);
  }
  for (auto& [variable, value] : variables) {
    add(variable.isLocal ? OuterLocal : Definition, indexOf(variable.name), value.tag,
        value.payload);
  }
  return values;
}

void AbstractState::merge(IrBuilder& b, AbstractState& other, ir::BlockId otherEnd,
                          std::uint32_t branchValueCount) {
  const std::array ends{b.block(), otherEnd};
  std::array stacks{&stack, &other.stack};
  frontend::VirtualStack::align(b, stacks, ends);
  fetchCount = std::max(fetchCount, other.fetchCount);
  isAtEntryStack = false;

  // Only variables that both paths cache remain, in the same order.
  std::vector<CachedVariable> common;
  std::erase_if(variables, [&](const CachedVariable& own) {
    const auto match = std::ranges::find(other.variables, own.variable, &CachedVariable::variable);
    if (match != other.variables.end()) common.push_back(*match);
    return match == other.variables.end();
  });
  other.variables = std::move(common);

  std::array<frontend::LiveValues, 2> inputs;
  for (int side = 0; side < 2; ++side) {
    stacks[side]->collect(inputs[side]);
    inputs[side].resize(stacks[side]->hasBasePointer() ? 1 : 0);
  }
  const std::array values{collectLiveValues(), other.collectLiveValues()};
  for (std::size_t i = 0; i < values[0].size(); ++i) {
    const ir::Value payload = *values[0][i].payload;
    const bool isUnchanged = payload == *values[1][i].payload && !b.function().isConstant(payload);
    for (int side = 0; side < 2; ++side) {
      // A value whose tag only one path has checked reverts to its unchecked tag, without a phi.
      const ir::Value tag = *values[1 - side][i].tag;
      if (isUnchanged && !b.function().isConstant(tag) && indexOf(tag) < branchValueCount) {
        *values[side][i].tag = tag;
      }
      inputs[side].insert(inputs[side].end(), {values[side][i].tag, values[side][i].payload});
    }
  }
  frontend::mergePaths(b, ends, inputs);
}

}  // namespace hotglass::omega
