// Extends the engine's builder with omega's values. A value is two SSA values, a tag and a payload,
// and the tag is usually a constant. Nothing here deoptimizes or reads the abstract state.
#pragma once

#include "lang/omega/jit/compilation.h"
#include "lang/omega/tabs/tab.h"

namespace hotglass::omega {

using ir::Condition;
using ir::DeoptKind;

// The alias classes of compiled code.
namespace memory {
inline constexpr ir::Alias kStack{0};
inline constexpr ir::Alias kLocals{1};
inline constexpr ir::Alias kMeanings{2};
inline constexpr ir::Alias kItems{3};  // Immutable after a new list is initialized.
inline constexpr ir::Alias kMachine{4};
inline constexpr ir::Alias kClock{5};
inline constexpr ir::Alias kStamps{6};
inline constexpr ir::Alias kCounters{7};
inline constexpr ir::Alias kOperands{8};
inline constexpr ir::Alias kFreeCells{9};
}  // namespace memory

inline constexpr ir::Access kMachineState{memory::kMachine, ir::MemoryFlags::Always};
inline constexpr ir::Access kImmutable{ir::Alias::Immutable};
inline constexpr ir::Access kImmutableByte{ir::Alias::Immutable, ir::MemoryFlags::Here,
                                           ir::Width::U8};
inline constexpr std::int64_t kValueBytes = sizeof(Value);
inline constexpr int kValueShift = std::countr_zero(sizeof(Value));

template <class Struct, class Member>
std::int64_t getOffset(Member Struct::* member) {
  const Struct probe{};
  return reinterpret_cast<const char*>(&(probe.*member)) - reinterpret_cast<const char*>(&probe);
}

struct TaggedValue {
  ir::Value tag;
  ir::Value payload;
};

// The result of `list` or `range`.
struct KnownList {
  std::vector<TaggedValue> fields;  // The items, or the two bounds of a range.
  bool isRange = false;
  std::optional<std::uint64_t> virtualSite;  // The allocation site, if the allocation is elided.
  std::size_t frameStateSize = 0;  // An upper bound on the records that describe it, if virtual.
};

// What is known about SSA values on every path. Each table is keyed by payload.
struct ValueFacts {
  std::unordered_map<ir::Value, Value> samples;  // Its value during compilation: only a hint.
  std::unordered_map<ir::Value, const Quote*> dispatchTables;  // The list that it is an item of.
  std::unordered_map<ir::Value, KnownList> lists;
  std::unordered_map<ir::Value, ir::Value> singleBytes;  // The byte of a string of length 1.
};

// Returns a pointer to the entry of `table` for `payload`, or null.
template <class Fact>
const Fact* findFact(const std::unordered_map<ir::Value, Fact>& table, ir::Value payload) {
  const auto entry = table.find(payload);
  return entry == table.end() ? nullptr : &entry->second;
}

class IrBuilder : public ir::Builder {
 public:
  // Leaves a fast path for its slow path unless `condition` holds.
  using Require = FunctionRef<void(ir::Value condition)>;

  IrBuilder(ir::Function& function, Compilation& compilation)
      : Builder(function), compilation(compilation), tab(compilation.tab) {}

  using Builder::constant;
  ir::Value constant(Tag tag) { return constant(std::to_underlying(tag)); }
  TaggedValue constant(Value value);
  TaggedValue makeValue(Tag tag, ir::Value payload) { return {constant(tag), payload}; }
  TaggedValue makeSmall(ir::Value payload) { return makeValue(Tag::Small, payload); }

  // Returns a value without a definition, which the IR of the last pass must not use.
  ir::Value addPlaceholder() { return function().add({ir::Opcode::Param, ir::Type::Int}); }

  std::optional<Tag> getKnownTag(TaggedValue value) const;
  std::optional<Value> getKnownValue(TaggedValue value) const;
  Quote* getKnownQuote(TaggedValue value) const;
  bool mayHaveTag(TaggedValue value, Tag tag) const {
    return getKnownTag(value).value_or(tag) == tag;
  }
  ir::Value hasTag(TaggedValue value, Tag tag);
  ir::Value isOwnedBy(TaggedValue object, Owner owner);

  ir::Value loadInt(ir::Access access, ir::Value base, std::int64_t offset = 0) {
    return load(ir::Type::Int, access, base, offset);
  }
  TaggedValue loadValue(ir::Access access, ir::Value base, std::int64_t offset = 0);
  void storeValue(ir::Access access, TaggedValue value, ir::Value base, std::int64_t offset = 0);
  ir::Value loadLength(TaggedValue sequence);
  ir::Value loadData(TaggedValue sequence);

  // `member` is a field of `tab` that holds a pointer and never changes.
  ir::Value loadTabPointer(const void* member);

  // The callbacks of these two must leave the abstract state unchanged. Baseline code omits `fast`.
  ir::Value emitFastPath(FunctionRef<ir::Value(Require)> fast, FunctionRef<ir::Value()> slow);
  TaggedValue emitIfElse(ir::Value condition, ir::BranchProbability probability,
                         FunctionRef<TaggedValue()> ifTrue, FunctionRef<TaggedValue()> ifFalse);

  Compilation& compilation;
  Tab& tab;
  ValueFacts facts;
};

}  // namespace hotglass::omega
