#include "lang/forth/jit/stacks.h"

#include "support/format.h"

namespace hotglass::forth {

void fetchItems(IrBuilder& b, int cellCount, int floatCount) {
  const auto fetch = [&](frontend::VirtualStack& stack, int count, layout::Stack bounds) {
    if (count <= stack.cached()) return;
    if (!stack.hasBasePointer())
      throw std::logic_error(formatted("{} has the wrong stack effect", b.function().name));
    stack.fetch(b, count, b.address(b.vm.at(bounds.base)), [&](Value hasItems) {
      b.emitGuard(hasItems, {"the stack has enough items", ir::DeoptKind::StackCheck});
    });
  };
  fetch(b.getState().data, cellCount, layout::kDataStack);
  fetch(b.getState().floats, floatCount, layout::kFloatStack);
}

std::vector<Value> popArguments(IrBuilder& b, int cellCount, int floatCount) {
  std::vector<Value> arguments(cellCount + floatCount);
  for (int i = cellCount + floatCount; i-- > 0;)
    arguments[i] = i < cellCount ? b.pop() : b.popFloat();
  return arguments;
}

void emitStackCheck(IrBuilder& b) {
  const auto check = [&](frontend::VirtualStack& stack, layout::Stack bounds) {
    if (!stack.mayHaveGrown()) return;
    const Value limit = b.address(b.vm.at(bounds.limit) + kStackMargin);
    b.emitGuard(stack.hasRoom(b, limit), {"the stack is not near overflow"});
  };
  check(b.getState().data, layout::kDataStack);
  check(b.getState().floats, layout::kFloatStack);
}

Value spillStacks(IrBuilder& b) {
  AbstractState& state = b.getState();
  state.data.spill(b);
  if (state.floats.hasBasePointer()) {
    state.floats.spill(b);
    b.storeField(&b.vm.fp, state.floats.pointer(b));
  }
  return state.data.pointer(b);
}

void reloadStacks(IrBuilder& b, Value dataPointer) {
  AbstractState& state = b.getState();
  state.data.reset(dataPointer);
  if (state.floats.hasBasePointer()) state.floats.reset(b.loadField(&b.vm.fp));
}

void evictItems(IrBuilder& b) {
  b.getState().data.spill(b);
  b.getState().floats.spill(b);
}

Value getReturnItem(IrBuilder& b, int depth) {
  if (!b.isReturnStackExposed) return b.getState().slots.returnItems.end()[-1 - depth];
  return b.load(Type::Int, {kProgramMemory}, b.getFrame().returnBase,
                computeReturnOffset(b, depth));
}

void pushReturnItem(IrBuilder& b, Value item) {
  if (b.isReturnStackExposed)
    b.store({kProgramMemory}, item, b.getFrame().returnBase, computeReturnOffset(b, -1));
  b.getState().slots.returnItems.push_back(b.isReturnStackExposed ? b.constant(0) : item);
}

Cell computeReturnOffset(IrBuilder& b, Cell depth) {
  const Cell itemCount = std::ssize(b.getState().slots.returnItems);
  return (depth - b.getFrame().returnDepth - itemCount) * kCellBytes;
}

}  // namespace hotglass::forth
