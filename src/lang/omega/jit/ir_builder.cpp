#include "lang/omega/jit/ir_builder.h"

#include "frontend/merge.h"

namespace hotglass::omega {

TaggedValue IrBuilder::constant(Value value) {
  if (isObject(value.tag)) compilation.getDeoptData().constants.push_back(value);
  return makeValue(value.tag, constant(value.bits));
}

std::optional<Tag> IrBuilder::getKnownTag(TaggedValue value) const {
  return function().constantOf(value.tag).transform([](std::int64_t tag) { return Tag{tag}; });
}

std::optional<Value> IrBuilder::getKnownValue(TaggedValue value) const {
  const std::optional<Tag> tag = getKnownTag(value);
  const std::optional<std::int64_t> payload = function().constantOf(value.payload);
  return tag && payload ? std::optional(Value{*tag, *payload}) : std::nullopt;
}

Quote* IrBuilder::getKnownQuote(TaggedValue value) const {
  const std::optional<Value> known = getKnownValue(value);
  return known && known->tag == Tag::Quote ? known->quote() : nullptr;
}

ir::Value IrBuilder::hasTag(TaggedValue value, Tag tag) {
  if (const std::optional<Tag> known = getKnownTag(value)) return constant(known == tag);
  return compare(Condition::Equal, value.tag, constant(tag));
}

ir::Value IrBuilder::isOwnedBy(TaggedValue object, Owner owner) {
  constexpr ir::Access kOwner{ir::Alias::Immutable, ir::MemoryFlags::Here, ir::Width::U32};
  return compare(Condition::Equal, loadInt(kOwner, object.payload, getOffset(&Object::owner)),
                 std::to_underlying(owner));
}

TaggedValue IrBuilder::loadValue(ir::Access access, ir::Value base, std::int64_t offset) {
  return {loadInt(access, base, offset), loadInt(access, base, offset + getOffset(&Value::bits))};
}

void IrBuilder::storeValue(ir::Access access, TaggedValue value, ir::Value base,
                           std::int64_t offset) {
  store(access, value.tag, base, offset);
  store(access, value.payload, base, offset + getOffset(&Value::bits));
}

ir::Value IrBuilder::loadLength(TaggedValue sequence) {
  const std::optional<Value> known = getKnownValue(sequence);
  if (known && isObject(known->tag)) return constant(lengthOf(*known));
  if (const KnownList* list = findFact(facts.lists, sequence.payload)) {
    return list->isRange ? sub(list->fields[1].payload, list->fields[0].payload)
                         : constant(std::ssize(list->fields));
  }
  return loadInt(kImmutable, sequence.payload, getOffset(&Quote::length));
}

ir::Value IrBuilder::loadData(TaggedValue sequence) {
  const std::optional<Value> known = getKnownValue(sequence);
  if (known && known->tag == Tag::String) return address(known->string()->data);
  if (known && known->tag == Tag::Quote) return address(known->quote()->data);
  return loadInt(kImmutable, sequence.payload, getOffset(&Quote::data));
}

ir::Value IrBuilder::loadTabPointer(const void* member) {
  if (!compilation.isShared) return address(*static_cast<void* const*>(member));
  return loadInt({ir::Alias::Immutable, ir::MemoryFlags::Always}, context(), tab.offsetOf(member));
}

ir::Value IrBuilder::emitFastPath(FunctionRef<ir::Value(Require)> fast,
                                  FunctionRef<ir::Value()> slow) {
  if (!compilation.isOptimizing()) return slow();
  const ir::BlockId slowBlock = createBlock();
  const ir::BlockId mergeBlock = createBlock();
  const auto require = [&](ir::Value condition) {
    const ir::BranchTargets targets = branch(condition, ir::BranchProbability::Always);
    switchToBlock(targets.ifFalse);
    jump(slowBlock);
    switchToBlock(targets.ifTrue);
  };
  jump(mergeBlock, {fast(require)});
  switchToBlock(slowBlock);
  jump(mergeBlock, {slow()});
  switchToBlock(mergeBlock);
  return appendBlockParam(mergeBlock);
}

TaggedValue IrBuilder::emitIfElse(ir::Value condition, ir::BranchProbability probability,
                                  FunctionRef<TaggedValue()> ifTrue,
                                  FunctionRef<TaggedValue()> ifFalse) {
  if (const auto known = function().constantOf(condition)) return *known ? ifTrue() : ifFalse();
  const ir::BranchTargets targets = branch(condition, probability);
  switchToBlock(targets.ifTrue);
  TaggedValue other = ifTrue();
  const ir::BlockId otherEnd = block();
  switchToBlock(targets.ifFalse);
  TaggedValue result = ifFalse();
  const std::array paths{frontend::LiveValues{&result.tag, &result.payload},
                         frontend::LiveValues{&other.tag, &other.payload}};
  frontend::mergePaths(*this, std::array{block(), otherEnd}, paths);
  return result;
}

}  // namespace hotglass::omega
