#include "lang/omega/vm/dictionary.h"

#include <algorithm>
#include <unordered_set>

#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/routine.h"

namespace hotglass::omega {
namespace {

// How often redefining a name may retire code before it becomes a variable. Knowing a quote allows
// inlining it, which is worth more than knowing a number.
constexpr int kRedefinitionsOfData = 2;
constexpr int kRedefinitionsOfCode = 4;

void countUp(std::uint8_t& count) { count += count < UINT8_MAX ? 1 : 0; }

}  // namespace

Value Dictionary::meaningOf(NameId name) const {
  Value& meaning = (*this)[name].meaning;
  if (meaning.tag == Tag::Unbound && root_ != nullptr) meaning = root_->find(name);
  if (meaning.tag == Tag::Unbound && indexOf(name) < std::size(kBuiltins)) {
    meaning = {Tag::Builtin, indexOf(name)};
  }
  return meaning;
}

void Dictionary::define(NameId name, Value value) {
  Slot& slot = (*this)[name];
  if (!isOwn(name)) {
    slot.ownIndex = ownNames_.size();
    ownNames_.push_back(name);
    breakAssumption(name, "was shadowed");
    if (Name& shared = names_[name]; shared.isUsedByRoot) {
      agreesWithRoot_ = false;
      jit_.invalidate(shared.keepsRootMeaning, shared.text + " was shadowed");
    }
  } else if (!slot.isVariable && slot.isAssumed && slot.meaning != value) {
    breakAssumption(name, "was redefined");
    const bool isCode = value.tag == Tag::Quote && value.quote()->routine != nullptr;
    countUp(slot.timesRedefined);
    slot.isVariable = slot.timesRedefined >= (isCode ? kRedefinitionsOfCode : kRedefinitionsOfData);
  }
  slot.meaning = value;
  slot.definedAt = ++clock;

  Routine* routine = value.tag == Tag::Quote ? value.quote()->routine : nullptr;
  if (routine != nullptr && routine->name == nullptr) routine->name.set(&names_[name].symbol);
}

void Dictionary::forget(NameId name) {
  Slot& slot = (*this)[name];
  if (breakAssumption(name, "was forgotten")) countUp(slot.timesForgotten);
  slot.meaning = {};
  slot.definedAt = 0;
  slot.isVariable = false;
  (*this)[ownNames_.back()].ownIndex = slot.ownIndex;
  ownNames_[slot.ownIndex] = ownNames_.back();
  ownNames_.pop_back();
  if (names_[name].isUsedByRoot) compareWithRoot();
}

void Dictionary::release(NameId name) {
  breakAssumption(name, "was freed");
  assumptions_.erase(name);
  (*this)[name] = {};
}

Definitions Dictionary::definitions() const {
  Definitions all;
  all.reserve(ownNames_.size());
  for (const NameId name : ownNames_) all.push_back({name, (*this)[name].meaning});
  std::ranges::sort(all, {}, [&](const Definition& each) { return (*this)[each.name].definedAt; });
  return all;
}

// What stays the same keeps its compiled code.
void Dictionary::restore(const Definitions& definitions) {
  std::unordered_set<NameId> kept;
  for (const Definition& definition : definitions) kept.insert(definition.name);
  for (std::size_t i = ownNames_.size(); i-- > 0;) {
    if (!kept.contains(ownNames_[i])) forget(ownNames_[i]);
  }
  for (const Definition& definition : definitions) define(definition.name, definition.value);
  compareWithRoot();
}

void Dictionary::adopt(std::shared_ptr<Unit> root) {
  forEachChangedName(root_.get(), root.get(), [&](NameId name) {
    if (isOwn(name)) return;
    breakAssumption(name, "was rebuilt");
    (*this)[name].meaning = {};
  });
  root_ = std::move(root);
  compareWithRoot();
}

runtime::Assumption& Dictionary::assume(NameId name) {
  (*this)[name].isAssumed = true;
  return assumptions_[name];
}

void Dictionary::makeVariable(NameId name) {
  breakAssumption(name, "became a variable");
  (*this)[name].isVariable = true;
}

// Returns whether there was one.
bool Dictionary::breakAssumption(NameId name, std::string_view event) {
  if (!std::exchange((*this)[name].isAssumed, false)) return false;
  jit_.invalidate(assumptions_[name], std::string(names_[name].text).append(" ").append(event));
  return true;
}

void Dictionary::compareWithRoot() {
  agreesWithRoot_ = std::ranges::none_of(
      ownNames_, [&](NameId name) { return names_[name].isUsedByRoot.load(); });
}

}  // namespace hotglass::omega
