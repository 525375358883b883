#include "lang/forth/jit/abstract_state.h"

namespace hotglass::forth {

AbstractState AbstractState::merge(ir::Builder& b, std::span<AbstractState> states) {
  AbstractState& merged = states[0];
  if (states.size() == 1) {
    b.switchToBlock(merged.block);
    return std::move(merged);
  }

  const auto collect = [&](auto project) {
    return std::ranges::to<std::vector>(std::views::transform(states, project));
  };
  const std::vector<ir::BlockId> blocks = collect(&AbstractState::block);
  for (const auto stack : {&AbstractState::data, &AbstractState::floats}) {
    std::vector stacks = collect([&](AbstractState& state) { return &(state.*stack); });
    frontend::VirtualStack::align(b, stacks, blocks);
  }
  frontend::mergePaths(b, blocks, collect([](auto& state) { return state.collectLiveValues(); }));
  merged.hasPolled = std::ranges::all_of(states, &AbstractState::hasPolled);
  merged.isCold = std::ranges::all_of(states, &AbstractState::isCold);
  return std::move(merged);
}

frontend::LiveValues AbstractState::collectLiveValues(bool includesBasePointers) {
  frontend::LiveValues values;
  values.reserve(2 + data.cached() + floats.cached() + slots.returnItems.size() +
                 slots.locals.size());
  for (frontend::VirtualStack* stack : {&data, &floats}) {
    includesBasePointers ? stack->collect(values) : stack->collectItems(values);
  }
  for (ir::Value& item : slots.returnItems) values.push_back(&item);
  for (ir::Value& local : slots.locals) values.push_back(&local);
  return values;
}

}  // namespace hotglass::forth
