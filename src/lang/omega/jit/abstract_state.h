// The stack, locals and cached variables on one control-flow path, as SSA values. A branch copies
// the state, and a join merges the copies.
#pragma once

#include "lang/omega/jit/ir_builder.h"

namespace hotglass::omega {

inline constexpr frontend::StackLayout kStackLayout{
    {ir::Type::Int, ir::Type::Int}, false, memory::kStack};

// A value that a phi may replace. `key` identifies its location, and is equal in each pass.
struct LiveValue {
  std::uint64_t key;
  ir::Value* tag;
  ir::Value* payload;

  TaggedValue get() const { return {*tag, *payload}; }
};

struct AbstractState {
  struct Local {
    NameId name;
    LocalStorage storage;
    TaggedValue value;         // What LocalStorage says that the frame state holds.
    TaggedValue spilledValue;  // What the slot was given, if `storage` is Spilled.
  };

  // The cache is write-through, so it eliminates only loads and tag checks.
  struct CachedVariable {
    Variable variable;
    TaggedValue value;
  };

  // These access only cached stack values: see StackBuilder::fetch(). Depth 0 is the top.
  TaggedValue peek(int depth = 0) const { return {stack.peek(depth)[0], stack.peek(depth)[1]}; }
  void push(TaggedValue value) { stack.push({value.tag, value.payload}); }
  TaggedValue pop() { return std::bit_cast<TaggedValue>(stack.pop()); }
  void replaceTop(TaggedValue value) { stack.replace(0, {value.tag, value.payload}); }
  void drop(int count) {
    while (count-- > 0) stack.pop();
  }

  // Stores all but the top `keepCount` values.
  void spillStack(IrBuilder& b, int keepCount = 0) {
    stack.spill(b, keepCount);
    isAtEntryStack = false;
  }
  void resetStack(ir::Value top) {
    stack.reset(top);
    isAtEntryStack = false;
  }

  // Returns the newest local called `name` if that is in a register, and otherwise null.
  Local* findLocal(NameId name);
  std::vector<LiveValue> collectLiveValues();

  // Joins the current block and `otherEnd`, where the state is `other`. SSA values with an index
  // below `branchValueCount` were defined before the paths diverged.
  void merge(IrBuilder& b, AbstractState& other, ir::BlockId otherEnd,
             std::uint32_t branchValueCount);

  // Ends translation of the function, whose IR is invalid and yields no further analysis results.
  void abandon() {
    isReachable = false;
    isAbandoned = true;
  }

  frontend::VirtualStack stack{kStackLayout};
  std::vector<Local> locals;
  std::vector<CachedVariable> variables;
  int fetchCount = 0;           // The number of values loaded from the stack in memory.
  bool isAtEntryStack = false;  // Whether the next load gives a value that was there on entry.
  bool isReachable = true;
  bool isAbandoned = false;
};

}  // namespace hotglass::omega
