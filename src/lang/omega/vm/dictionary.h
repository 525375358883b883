// What each name means in one tab: its locals, its definitions, and root underneath.
//
// Every name has a slot that holds its newest local and its meaning, so a lookup is two loads.
// Binding a local saves the one that it hides (shallow binding).
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "lang/omega/syntax/names.h"
#include "lang/omega/tabs/unit.h"
#include "lang/omega/vm/failure.h"

namespace hotglass::omega {

struct Slot {
  Value local;
  Value meaning;                // Root's and the built-in are filled in on first use.
  std::uint64_t definedAt;      // Zero unless this tab has defined the name.
  std::uint8_t timesRedefined;  // These count only what has retired code.
  std::uint8_t timesForgotten;
  bool isAssumed;

  // A definition that keeps changing is a global variable. Compiled code loads and stores it, and
  // assumes only that it is not forgotten.
  bool isVariable;

  std::uint32_t ownIndex;  // Among the tab's own names.
};

class Dictionary {
 public:
  static constexpr std::uint32_t kMaxLocals = 1 << 21;

  Dictionary(Names& names, runtime::Jit& jit) : names_(names), jit_(jit) {}

  Slot& operator[](NameId name) const { return slots[indexOf(name)]; }

  std::uint32_t localCount() const { return localCount_; }
  void bind(NameId name, Value value) {
    if (localCount_ == kMaxLocals) fail("too many local names");
    Definition& hidden = hidden_[localCount_++];
    hidden.name = name;
    hidden.value.set((*this)[name].local);
    (*this)[name].local.set(value);
  }
  void unbindTo(std::uint32_t count) {
    while (localCount_ > count) {
      const Definition& hidden = hidden_[--localCount_];
      (*this)[hidden.name].local.set(hidden.value);
    }
  }

  // Ignores locals. Unbound if the name is not defined.
  Value meaningOf(NameId name) const;
  bool isOwn(NameId name) const { return (*this)[name].definedAt != 0; }

  void define(NameId name, Value value);
  void forget(NameId name);
  Definitions definitions() const;
  void restore(const Definitions& definitions);

  const std::shared_ptr<Unit>& root() const { return root_; }
  void adopt(std::shared_ptr<Unit> root);

  // Whether every name that root's quotes use means here what it means in root.
  bool agreesWithRoot() const { return agreesWithRoot_; }

  // For this tab's own code: that the name keeps its meaning, or stays a variable.
  runtime::Assumption& assume(NameId name);
  void makeVariable(NameId name);

  // Makes the slot as new, for a name that nothing refers to any more.
  void release(NameId name);

  template <class Visit>
  void visitNames(Visit visit) const {
    for (const NameId name : ownNames_) visit(name);
    for (const Definition& hidden : std::span(hidden_, localCount_)) visit(hidden.name);
  }

  // Visits every value that a name has, or will have again.
  template <class Visit>
  void visitValues(Visit visit) const {
    for (const NameId name : ownNames_) visit((*this)[name].meaning);
    for (const Definition& hidden : std::span(hidden_, localCount_)) {
      visit(hidden.value);
      visit((*this)[hidden.name].local);
    }
  }

 private:
  bool breakAssumption(NameId name, std::string_view event);
  void compareWithRoot();

  Names& names_;
  runtime::Jit& jit_;
  Mapping slotMemory_{Names::kCapacity * sizeof(Slot)};
  Mapping hiddenMemory_{kMaxLocals * sizeof(Definition)};
  Definition* const hidden_ = reinterpret_cast<Definition*>(hiddenMemory_.data());
  std::uint32_t localCount_ = 0;
  bool agreesWithRoot_ = true;
  std::vector<NameId> ownNames_;
  std::shared_ptr<Unit> root_;
  std::unordered_map<NameId, runtime::Assumption> assumptions_;

 public:
  // Compiled code uses these.
  Slot* const slots = reinterpret_cast<Slot*>(slotMemory_.data());
  std::uint64_t clock = 0;  // Counts definitions.
};

}  // namespace hotglass::omega
