// The built-ins for lists and strings. The fast paths that allocate mirror the code of Heap.
#include "lang/omega/jit/builtin_call.h"
#include "lang/omega/jit/callbacks.h"
#include "lang/omega/jit/escape_analysis.h"

namespace hotglass::omega {
namespace {

using Require = IrBuilder::Require;

constexpr std::size_t kMaxScannedItems = 100'000;
constexpr ir::Access kItems{memory::kItems};
constexpr ir::Access kBufferEnd{memory::kFreeCells};

// Returns the tag that all items of the constant `list` have, unless they are words.
std::optional<Tag> findElementTag(AnalysisResults& analysis, const Quote& list) {
  const auto [entry, isNew] = analysis.elementTags.try_emplace(&list);
  if (isNew && list.length != 0 && list.length <= kMaxScannedItems && !isName(list.data[0].tag) &&
      std::ranges::count(list.items(), list.data[0].tag, &Value::tag) == std::ssize(list.items())) {
    entry->second = list.data[0].tag;
  }
  return entry->second;
}

ir::Value getElementAddress(IrBuilder& b, Tag tag, ir::Value data, ir::Value index) {
  const int shift = tag == Tag::Quote ? kValueShift : 0;
  return b.add(data, b.emit(ir::Opcode::Shl, {index, b.constant(shift)}));
}

// Returns element `index` of one of the arrays of permanent strings in Names.
TaggedValue getPermanentString(IrBuilder& b, const String* first, ir::Value index) {
  return b.makeValue(Tag::String,
                     b.add(b.address(first), b.mul(index, b.constant(sizeof(String)))));
}

TaggedValue makeSingleByteString(IrBuilder& b, ir::Value byte) {
  const TaggedValue string = getPermanentString(b, b.tab.names.stringOf(0), byte);
  b.facts.singleBytes[string.payload] = byte;
  return string;
}

ir::Value allocateCell(IrBuilder& b, std::size_t byteCount, Require require) {
  constexpr ir::Access kFreeCells{memory::kFreeCells, ir::MemoryFlags::Always};
  const std::size_t cellBytes = Heap::cellBytesFor(byteCount);
  const Heap::FreeCells& cells = b.tab.heap.freeCellsOf(cellBytes);
  const ir::Value mask = b.loadInt(kFreeCells, b.context(), b.tab.offsetOf(&cells.free));
  require(mask);
  b.store(kFreeCells, b.bitAnd(mask, b.add(mask, -1)), b.context(), b.tab.offsetOf(&cells.free));
  return b.add(b.loadInt(kFreeCells, b.context(), b.tab.offsetOf(&cells.cells)),
               b.mul(b.emit(ir::Opcode::LowestBit, {mask}), b.constant(cellBytes)));
}

ir::Value initializeSequence(IrBuilder& b, Tag tag, ir::Value cell, ir::Value length,
                             ir::Value data, ir::Value holder) {
  static_assert(sizeof(Object) == sizeof(std::int64_t) && Owner::Tab == Owner{0});
  b.store(kItems, b.constant(0), cell);
  b.store(kItems, length, cell, getOffset(&Quote::length));
  b.store(kItems, data, cell, getOffset(&Quote::data));
  b.store(kItems, holder, cell, getOffset(&Quote::holder));
  if (tag == Tag::Quote) b.store(kItems, b.constant(0), cell, getOffset(&Quote::routine));
  return cell;
}

// Returns operand 0 with `count` more elements, which `storeElements` writes into the free space of
// its buffer. That may overwrite up to `storeCount` elements.
BuiltinResult extendSequence(IrBuilder& b, BuiltinCall& call, Tag tag, std::int64_t count,
                             std::int64_t storeCount, FunctionRef<void(ir::Value)> storeElements) {
  if (!call.checkOperand(0, tag) || b.getKnownValue(call.getOperand(0))) return {};
  const TaggedValue head = call.getOperand(0);
  const auto extendInPlace = [&](Require require) {
    const ir::Value buffer = b.loadInt(kImmutable, head.payload, getOffset(&Quote::holder));
    require(buffer);
    require(b.loadInt(kImmutableByte, buffer, getOffset(&Object::isBuffer)));
    const ir::Value usedCount = b.loadInt(kBufferEnd, buffer, getOffset(&Buffer::end));
    const ir::Value length = b.loadLength(head);
    const ir::Value data = b.loadData(head);
    const ir::Value end = getElementAddress(b, tag, data, length);
    require(b.compare(Condition::Equal, end,
                      getElementAddress(b, tag, b.add(buffer, sizeof(Buffer)), usedCount)));
    require(b.compare(Condition::BelowEqual, b.add(usedCount, storeCount),
                      b.loadInt(kImmutable, buffer, getOffset(&Buffer::capacity))));

    const ir::Value cell =
        allocateCell(b, tag == Tag::Quote ? sizeof(Quote) : sizeof(String), require);
    initializeSequence(b, tag, cell, b.add(length, count), data, buffer);
    b.store(kBufferEnd, b.add(usedCount, count), buffer, getOffset(&Buffer::end));
    storeElements(end);
    return cell;
  };
  return b.makeValue(tag,
                     b.emitFastPath(extendInPlace, [&] { return call.callRuntime().payload; }));
}

}  // namespace

std::optional<Tag> checkSequence(IrBuilder& b, const AbstractState& state, GuardBuilder& guards,
                                 int depth, bool acceptsStrings) {
  guards.speculateDispatchTable(depth);
  std::optional<Tag> tag = acceptsStrings ? b.getKnownTag(state.peek(depth)) : Tag::Quote;
  if (!tag) tag = guards.getFeedback().predictSequenceTag();
  if (tag != Tag::String && tag != Tag::Quote) return {};
  guards.checkTag(state.peek(depth), tag.value_or(Tag::Quote),
                  acceptsStrings ? DeoptKind::Speculation : DeoptKind::OperandCheck);
  return tag;
}

TaggedValue loadElement(IrBuilder& b, GuardBuilder& guards, TaggedValue sequence, ir::Value index) {
  if (b.getKnownTag(sequence) == Tag::String) {
    return b.makeSmall(b.loadInt(kImmutableByte, b.add(b.loadData(sequence), index)));
  }
  const Quote* literal = b.getKnownQuote(sequence);
  const KnownList* list = findFact(b.facts.lists, sequence.payload);
  if (list != nullptr && list->isRange) return b.makeSmall(b.add(list->fields[0].payload, index));
  // A constant index is out of range only in unreachable code.
  if (const std::optional<std::uint64_t> i = b.function().constantOf(index)) {
    if (literal && *i < literal->length) return b.constant(b.tab.names.takeOut(literal->data[*i]));
    if (list && *i < list->fields.size()) return list->fields[*i];
  }
  const TaggedValue item =
      b.loadValue(kItems, getElementAddress(b, Tag::Quote, b.loadData(sequence), index));
  if (literal != nullptr && b.compilation.isOptimizing()) {
    if (isDispatchTable(Value::of(literal))) b.facts.dispatchTables[item.payload] = literal;
    const std::optional<Tag> tag = findElementTag(b.compilation.analysis, *literal);
    if (tag) return b.makeValue(*tag, item.payload);
  }
  const std::optional<Tag> tag = guards.getFeedback().resultTags.getOnlyType();
  if (tag && guards.canSpeculate()) {
    guards.speculateTag(item, *tag);
    return b.makeValue(*tag, item.payload);
  }
  const ir::Value isValue = b.compare(Condition::Less, item.tag, b.constant(Tag::Word));
  if (guards.canSpeculate()) {
    guards.check(isValue, {"the item is not a word", DeoptKind::Speculation});
    return item;
  }
  const ir::Value symbol =
      b.add(b.mul(item.payload, b.constant(sizeof(Name))), b.tab.names.symbolOf(NameId{}).bits);
  return {b.select(isValue, item.tag, b.constant(Tag::Symbol)),
          b.select(isValue, item.payload, symbol)};
}

BuiltinResult translateLength(IrBuilder& b, BuiltinCall& call) {
  if (!call.checkSequenceOperand(true)) return {};
  return b.makeSmall(b.loadLength(call.getOperand(0)));
}

// `at`, `first` and `last`.
BuiltinResult translateElement(IrBuilder& b, BuiltinCall& call) {
  const bool hasIndex = call.word == Builtin::At;
  if (!call.checkSequenceOperand(hasIndex) || (hasIndex && !call.checkOperand(1, Tag::Small))) {
    return {};
  }
  const ir::Value length = b.loadLength(call.getOperand(0));
  const ir::Value index = hasIndex                      ? call.getOperand(1).payload
                          : call.word == Builtin::First ? b.constant(0)
                                                        : b.add(length, -1);
  constexpr ir::DeoptReason kIsInRange{"the index is in range", DeoptKind::OperandCheck};
  if (!call.guards.check(b.compare(Condition::Below, index, length), kIsInRange)) return {};
  return loadElement(b, call.guards, call.getOperand(0), index);
}

// Handles only a slice of one byte.
BuiltinResult translateSlice(IrBuilder& b, BuiltinCall& call) {
  if (b.getKnownValue(call.getOperand(2)) != Value::small(1) || !call.guards.canSpeculate() ||
      !call.checkOperand(1, Tag::Small) || !call.checkOperand(0, Tag::String)) {
    return {};
  }
  const ir::Value index = call.getOperand(1).payload;
  call.guards.check(b.compare(Condition::Below, index, b.loadLength(call.getOperand(0))),
                    {"the index is in range", DeoptKind::Speculation});
  return makeSingleByteString(b, loadElement(b, call.guards, call.getOperand(0), index).payload);
}

BuiltinResult translateChr(IrBuilder& b, BuiltinCall& call) {
  call.checkOperand(0, Tag::Small);
  return makeSingleByteString(b, b.bitAnd(call.getOperand(0).payload, b.constant(UINT8_MAX)));
}

BuiltinResult translateType(IrBuilder& b, BuiltinCall& call) {
  const TaggedValue value = call.getOperand(0);
  const Names& names = b.tab.names;
  if (const auto tag = b.getKnownTag(value)) return b.constant(Value::of(names.typeNameOf(*tag)));
  return getPermanentString(
      b, names.typeNameOf(Tag::Big),
      b.select(b.hasTag(value, Tag::Small), b.constant(0), b.sub(value.tag, b.constant(Tag::Big))));
}

// The operands are the items, and then their constant count.
BuiltinResult translateList(IrBuilder& b, BuiltinCall& call) {
  const int count = call.operandCount - 1;
  KnownList list;
  for (int i = 0; i < count; ++i) list.fields.push_back(call.getOperand(i));
  if (const BuiltinResult object = createVirtualObject(b, call.site, list)) return object;

  const ir::Value length = b.constant(count);
  const auto allocateInline = [&](Require require) {
    const ir::Value cell = allocateCell(b, sizeof(Quote) + count * sizeof(Value), require);
    return initializeSequence(b, Tag::Quote, cell, length, b.add(cell, sizeof(Quote)),
                              b.constant(0));
  };
  const ir::Value object = b.emitFastPath(allocateInline, [&] {
    return call.guards.callRuntime("newList", b.address(callbacks::newList),
                                   {b.context(), length})[0];
  });
  for (int i = 0; i < count; ++i) {
    b.storeValue(kItems, list.fields[i], object, sizeof(Quote) + i * kValueBytes);
  }
  b.facts.lists[object] = std::move(list);
  return b.makeValue(Tag::Quote, object);
}

BuiltinResult translateRange(IrBuilder& b, BuiltinCall& call) {
  if (!call.checkOperand(1, Tag::Small) || !call.checkOperand(0, Tag::Small)) return {};
  const KnownList list{.fields = {call.getOperand(0), call.getOperand(1)}, .isRange = true};
  const BuiltinResult object = createVirtualObject(b, call.site, list);
  if (!object) {
    const TaggedValue result = call.callRuntime();
    b.facts.lists[result.payload] = list;
    return result;
  }
  // A range that the interpreter would fail to allocate must fail here too.
  const auto maxLength = std::min<std::int64_t>(kMaxRange, Heap::getMaxListLength());
  call.guards.check(b.compare(Condition::LessEqual, list.fields[0].payload, list.fields[1].payload),
                    kWordSucceeds);
  call.guards.check(b.compare(Condition::BelowEqual, b.loadLength(*object), maxLength),
                    kWordSucceeds);
  return object;
}

BuiltinResult translateAppend(IrBuilder& b, BuiltinCall& call) {
  return extendSequence(b, call, Tag::Quote, 1, 1,
                        [&](ir::Value end) { b.storeValue(kItems, call.getOperand(1), end); });
}

// Handles only a string whose tail one store can write.
BuiltinResult translateCat(IrBuilder& b, BuiltinCall& call) {
  const TaggedValue tail = call.getOperand(1);
  if (b.getKnownTag(tail) != Tag::String) return {};
  const ir::Value* singleByte = findFact(b.facts.singleBytes, tail.payload);
  std::int64_t count = 1;
  std::int64_t literalBytes = 0;
  if (singleByte == nullptr) {
    const std::optional<Value> literal = b.getKnownValue(tail);
    if (!literal || literal->text().size() > sizeof literalBytes) return {};
    count = literal->text().copy(reinterpret_cast<char*>(&literalBytes), sizeof literalBytes);
  }
  const ir::Value bytes = singleByte != nullptr ? *singleByte : b.constant(literalBytes);
  const ir::Access access{memory::kItems, ir::MemoryFlags::Here,
                          count == 1 ? ir::Width::U8 : ir::Width::Whole};
  return extendSequence(b, call, Tag::String, count, sizeOf(access.width),
                        [&](ir::Value end) { b.store(access, bytes, end); });
}

BuiltinResult translateRest(IrBuilder& b, BuiltinCall& call) {
  if (!call.checkOperand(0, Tag::Quote) || b.getKnownValue(call.getOperand(0))) return {};
  const TaggedValue list = call.getOperand(0);
  const auto shareItems = [&](Require require) {
    const ir::Value length = b.add(b.loadLength(list), -1);
    require(b.compare(Condition::Greater, length, Heap::kCheapCopyBytes / sizeof(Value)));
    const ir::Value listHolder = b.loadInt(kImmutable, list.payload, getOffset(&Quote::holder));
    const ir::Value holder = b.select(listHolder, listHolder, list.payload);
    const ir::Value heldCount =
        b.select(b.loadInt(kImmutableByte, holder, getOffset(&Object::isBuffer)),
                 b.loadInt(kBufferEnd, holder, getOffset(&Buffer::end)),
                 b.loadInt(kImmutable, holder, getOffset(&Quote::length)));
    require(b.compare(Condition::GreaterEqual, b.mul(length, b.constant(Heap::kMaxSliceWaste)),
                      heldCount));
    const ir::Value data = b.add(b.loadData(list), kValueBytes);
    return initializeSequence(b, Tag::Quote, allocateCell(b, sizeof(Quote), require), length, data,
                              holder);
  };
  return b.makeValue(Tag::Quote,
                     b.emitFastPath(shareItems, [&] { return call.callRuntime().payload; }));
}

}  // namespace hotglass::omega
