// Copies values into another heap. That is how they pass between tabs, and into root.
#pragma once

#include <unordered_map>
#include <vector>

#include "lang/omega/heap/heap.h"

namespace hotglass::omega {

class Copier {
 public:
  // Objects of the `kept` owners outlive the target, and so are not copied.
  explicit Copier(Heap& target, std::vector<Owner> kept = {})
      : target_(target), kept_(std::move(kept)) {}

  // What was one object stays one, across all calls.
  Value copy(Value value);

 private:
  Value copyShallow(Value value);
  Object* clone(Value value);

  Heap& target_;
  std::vector<Owner> kept_;
  std::unordered_map<const Object*, Object*> copies_;
  std::vector<Quote*> unfinished_;  // Their items are still the originals.
};

}  // namespace hotglass::omega
