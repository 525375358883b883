#include "lang/omega/jit/name_translator.h"

namespace hotglass::omega {
namespace {

using enum Resolution::Action;
using CachedVariable = AbstractState::CachedVariable;

// A name that has been forgotten more often than this is looked up at run time.
constexpr std::uint32_t kMaxForgetCount = 8;

constexpr std::string_view kIsBound = "a local has this name";

Variable makeLocal(NameId name) { return {name, true}; }
Variable makeDefinition(NameId name) { return {name, false}; }

ir::Access getAccess(Variable variable) {
  return {variable.isLocal ? memory::kLocals : memory::kMeanings, ir::MemoryFlags::Always};
}

// A program stores a list in a definition by boxing it in a quote of one literal.
bool isBox(Value value) {
  return value.tag == Tag::Quote && value.quote()->length == 1 &&
         isLiteral(value.quote()->data[0].tag);
}

}  // namespace

Resolution NameTranslator::resolveWord(NameId name) {
  if (const AbstractState::Local* local = state_.findLocal(name)) return {Push, local->value};
  const TypeFeedback feedback = frames_.getFeedback();
  if (feedback.isInterpreted) return {Interpret};

  const Value meaning = b_.tab.dictionary.meaningOf(name);
  if (runtime::Assumption* isNeverLocal = b_.tab.names.assumeNeverLocal(name)) {
    b_.compilation.assume(*isNeverLocal);
  } else {
    const TaggedValue outer = readVariable(makeLocal(name));
    const std::optional<Tag> tag = b_.getKnownTag(outer);
    if (tag ? tag != Tag::Unbound : meaning.tag == Tag::Unbound || feedback.hasUnexpectedBinding) {
      guards_.check(b_.isZero(b_.hasTag(outer, Tag::Unbound)), {kIsBound, DeoptKind::OperandCheck});
      return {Push, outer};
    }
    guards_.checkTag(outer, Tag::Unbound);
  }

  if (meaning.tag == Tag::Unbound || !assumeMeaning(name)) return {Interpret};
  if (b_.tab.dictionary[name].isVariable) return resolveVariable(name);
  if (meaning.tag == Tag::Builtin) return {RunBuiltin, {}, static_cast<Builtin>(meaning.bits)};
  return {Call, b_.constant(meaning)};
}

Resolution NameTranslator::resolveVariable(NameId name) {
  const Value sample = b_.tab.dictionary[name].meaning;
  const TaggedValue value = readVariable(makeDefinition(name));
  if (b_.getKnownQuote(value) || !b_.mayHaveTag(value, Tag::Quote)) return {Call, value};

  if (guards_.canSpeculate() && isBox(sample)) {
    const Tag tag = sample.quote()->data[0].tag;
    guards_.speculateTag(value, Tag::Quote);
    guards_.check(b_.compare(Condition::Equal, b_.loadLength(value), 1),
                  {"the definition has one item", DeoptKind::Speculation});
    const TaggedValue item = b_.loadValue({memory::kItems}, b_.loadData(value));
    guards_.speculateTag(item, tag);
    return {Push, b_.makeValue(tag, item.payload)};
  }
  if (guards_.canSpeculate() && sample.tag != Tag::Quote) {
    guards_.check(b_.isZero(b_.hasTag(value, Tag::Quote)),
                  {"the definition is not a quote", DeoptKind::Speculation});
    return {Push, value};
  }
  stack_.checkOverflow();
  return {Call, value};
}

bool NameTranslator::translateDefine(NameId name) {
  Compilation& compilation = b_.compilation;
  Dictionary& dictionary = b_.tab.dictionary;
  const Slot& slot = dictionary[name];
  if (compilation.isShared || !dictionary.isOwn(name) || frames_.getFeedback().isInterpreted) {
    return false;
  }
  if (!stack_.fetch(1)) return true;
  if (!slot.isVariable && b_.getKnownValue(state_.peek()) != slot.meaning) {
    if (!compilation.isOptimizing() || b_.getKnownQuote(state_.peek()) != nullptr) return false;
    dictionary.makeVariable(name);
    compilation.revise();
  }
  compilation.assume(dictionary.assume(name));
  const TaggedValue value = state_.pop();
  if (slot.isVariable) writeVariable(makeDefinition(name), value);

  constexpr ir::Access kClock{memory::kClock, ir::MemoryFlags::Always};
  const std::int64_t clockOffset = b_.tab.offsetOf(&dictionary.clock);
  const ir::Value timestamp = b_.add(b_.loadInt(kClock, b_.context(), clockOffset), 1);
  b_.store(kClock, timestamp, b_.context(), clockOffset);
  b_.store({memory::kStamps, ir::MemoryFlags::Always}, timestamp, b_.address(&slot.definedAt));
  return true;
}

void NameTranslator::translateAssign(NameId name) {
  if (!stack_.fetch(1)) return;
  if (AbstractState::Local* local = state_.findLocal(name)) {
    local->value = state_.pop();
    return;
  }
  const TaggedValue outer = readVariable(makeLocal(name));
  const std::optional<Tag> tag = b_.getKnownTag(outer);
  const bool isLikelyUnbound = frames_.getFeedback().hasUnexpectedBinding ||
                               (getCallCount(frames_.getInnermost().frame.body.quote()) <= 1 &&
                                b_.tab.dictionary[name].local.tag == Tag::Unbound);
  if (!tag && !guards_.canSpeculate()) {
    state_.locals.push_back({name, LocalStorage::Tentative, outer});
  } else if (tag ? tag == Tag::Unbound : isLikelyUnbound) {
    guards_.speculateTag(outer, Tag::Unbound);
    return state_.locals.push_back({name, LocalStorage::Register, state_.pop()});
  } else {
    guards_.check(b_.isZero(b_.hasTag(outer, Tag::Unbound)), {kIsBound, DeoptKind::Speculation});
  }
  writeVariable(makeLocal(name), state_.pop());
}

std::optional<TaggedValue> NameTranslator::translateGet(TaggedValue symbol) {
  const std::optional<Value> known = b_.getKnownValue(symbol);
  if (!known || known->tag != Tag::Symbol || b_.compilation.isShared) return {};
  const std::optional<NameId> name = b_.tab.names.find(*known);
  if (!name) return {};
  const Value meaning = b_.tab.dictionary.meaningOf(*name);
  if (meaning.tag == Tag::Unbound || meaning.tag == Tag::Builtin || !assumeMeaning(*name))
    return {};
  if (b_.tab.dictionary[*name].isVariable) return readVariable(makeDefinition(*name));
  return b_.constant(meaning);
}

// Returns false if the meaning of `name` changes too often to be assumed.
bool NameTranslator::assumeMeaning(NameId name) {
  const bool isShared = b_.compilation.isShared;
  Tab& tab = b_.tab;
  if (!isShared && tab.dictionary[name].timesForgotten > kMaxForgetCount) return false;
  b_.compilation.assume(isShared ? tab.names[name].keepsRootMeaning : tab.dictionary.assume(name));
  return true;
}

ir::Value NameTranslator::getSlotAddress(Variable variable) {
  const std::int64_t field = getOffset(variable.isLocal ? &Slot::local : &Slot::meaning);
  return b_.add(b_.loadTabPointer(&b_.tab.dictionary.slots),
                indexOf(variable.name) * sizeof(Slot) + field);
}

TaggedValue NameTranslator::readVariable(Variable variable) {
  if (variable.isLocal) recordOuterLocal(variable.name);
  for (const InlinedFrame& frame : frames_.getFrames()) {
    if (frame.loopInfo == nullptr || !b_.compilation.isOptimizing()) continue;
    if (frame.loopInfo->variables.insert(variable).second) b_.compilation.revise();
  }
  const auto cached = std::ranges::find(state_.variables, variable, &CachedVariable::variable);
  if (cached != state_.variables.end()) return cached->value;

  const TaggedValue value = b_.loadValue(getAccess(variable), getSlotAddress(variable));
  state_.variables.push_back({variable, value});
  if (!variable.isLocal) return value;
  const auto& spilledQuotes = b_.compilation.analysis.spilledQuotes;
  const Value sample = self_ != nullptr && spilledQuotes.contains(variable.name)
                           ? Value::of(spilledQuotes.at(variable.name))
                           : b_.tab.dictionary[variable.name].local;
  if (sample.tag != Tag::Unbound) b_.facts.samples[value.payload] = sample;
  return value;
}

void NameTranslator::writeVariable(Variable variable, TaggedValue value) {
  if (self_ != nullptr) b_.compilation.setAndRevise(self_->writesVariables);
  const TaggedValue previous = readVariable(variable);
  const ir::Value slot = getSlotAddress(variable);
  if (previous.tag != value.tag) b_.store(getAccess(variable), value.tag, slot);
  b_.store(getAccess(variable), value.payload, slot, getOffset(&Value::bits));
  std::ranges::find(state_.variables, variable, &CachedVariable::variable)->value = value;
}

void NameTranslator::recordOuterLocal(NameId name) {
  if (self_ != nullptr && self_->outerLocals.insert(name).second) b_.compilation.revise();
}

void NameTranslator::spillLocals(const Specialization* callee) {
  if (callee != nullptr && callee != self_) {
    for (const NameId name : callee->outerLocals) {
      if (state_.findLocal(name) == nullptr) recordOuterLocal(name);
    }
  }
  for (AbstractState::Local& local : state_.locals) {
    const bool isVisible = callee == nullptr || callee->outerLocals.contains(local.name);
    if (!isVisible || state_.findLocal(local.name) != &local) continue;
    if (Quote* quote = b_.getKnownQuote(local.value)) {
      b_.compilation.analysis.spilledQuotes[local.name] = quote;
    }
    const Variable variable = makeLocal(local.name);
    const TaggedValue shadowed = b_.loadValue(getAccess(variable), getSlotAddress(variable));
    b_.storeValue(getAccess(variable), local.value, getSlotAddress(variable));
    local = {local.name, LocalStorage::Spilled, shadowed, local.value};
  }
}

void NameTranslator::reloadLocals(const Specialization* callee) {
  const bool isClobbered = callee == nullptr || callee->writesVariables;
  for (AbstractState::Local& local : state_.locals) {
    if (local.storage != LocalStorage::Spilled) continue;
    const Variable variable = makeLocal(local.name);
    TaggedValue value = local.spilledValue;
    if (isClobbered) {
      // The callee rarely assigns the local, so the spilled value is a good sample.
      std::optional<Value> sample = b_.getKnownValue(value);
      const Value* previous = findFact(b_.facts.samples, value.payload);
      if (!sample && previous != nullptr) sample = *previous;
      value = b_.loadValue(getAccess(variable), getSlotAddress(variable));
      if (sample) b_.facts.samples[value.payload] = *sample;
    }
    b_.storeValue(getAccess(variable), local.value, getSlotAddress(variable));
    local = {local.name, LocalStorage::Register, value};
  }
  if (!isClobbered) return;
  state_.variables.clear();
  if (self_ != nullptr) b_.compilation.setAndRevise(self_->writesVariables);
  for (const InlinedFrame& frame : frames_.getFrames()) {
    if (frame.loopInfo != nullptr) b_.compilation.setAndRevise(frame.loopInfo->clobbersVariables);
  }
}

void NameTranslator::unbindLocals() {
  for (; state_.locals.size() > frames_.getInnermost().frame.outerLocals;
       state_.locals.pop_back()) {
    const AbstractState::Local local = state_.locals.back();
    if (local.storage != LocalStorage::Tentative || !state_.isReachable) continue;
    const TaggedValue current = readVariable(makeLocal(local.name));
    const ir::Value wasBound = b_.isZero(b_.hasTag(local.value, Tag::Unbound));
    writeVariable(makeLocal(local.name),
                  {b_.select(wasBound, current.tag, b_.constant(Tag::Unbound)),
                   b_.select(wasBound, current.payload, b_.constant(0))});
  }
}

}  // namespace hotglass::omega
