// One unit of root, as it was built. It never changes, so tabs share it without locks. A unit holds
// those before it, and so the last one stands for a whole root.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "lang/omega/heap/heap.h"
#include "lang/omega/syntax/parser.h"

namespace hotglass::omega {

struct Definition {
  NameId name;
  Value value;

  bool operator==(const Definition&) const = default;
};

using Definitions = std::vector<Definition>;  // Oldest first.

struct UnitText {
  std::string name;
  std::shared_ptr<const Source> source;
  Provenance provenance;
  std::string path;  // If it has a file.
};

struct Unit {
  Unit(UnitText text, std::shared_ptr<Unit> previous, Owner owner)
      : text(std::move(text)), previous(std::move(previous)), heap(owner) {}

  // Unbound if neither this unit nor an earlier one defines the name.
  Value find(NameId name) const {
    const auto found = meanings.find(name);
    return found == meanings.end() ? Value{} : found->second;
  }

  const UnitText text;
  const std::shared_ptr<Unit> previous;
  Heap heap;  // Its objects refer to no others but those of earlier units.
  Definitions definitions;
  std::unordered_map<NameId, Value> meanings;  // The same.
  runtime::Assumption isNotReplaced;
};

// Visits each name whose meaning differs between two roots. Either may be null.
template <class Visit>
void forEachChangedName(const Unit* before, const Unit* after, Visit visit) {
  for (const Unit* root : {before, after}) {
    if (root == nullptr) continue;
    const Unit* other = root == before ? after : before;
    for (const Definition& definition : root->definitions) {
      if (other == nullptr || other->find(definition.name) != definition.value) {
        visit(definition.name);
      }
    }
  }
}

}  // namespace hotglass::omega
