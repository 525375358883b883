// Where accesses go, and whether two may meet.
#pragma once

#include "ir/arithmetic.h"
#include "opt/editor.h"

namespace hotglass::opt {

// Some bytes of memory. Without a base, the offset is their address.
struct Place {
  Value base = kInvalid<Value>;
  std::int32_t size = 0;
  Alias alias{};
  std::int64_t offset = 0;

  bool operator==(const Place&) const = default;
  bool covers(const Place& other) const {
    const std::int64_t distance = wrappingSub(other.offset, offset);
    return base == other.base && alias == other.alias && distance >= 0 &&
           distance <= size - other.size;
  }

  // For places that have the same base.
  bool isApartFrom(const Place& other) const {
    const std::int64_t distance = wrappingSub(other.offset, offset);
    return distance >= size || distance <= -other.size;
  }
};

Place placeOf(Editor& editor, Value access);

// The same place, with the constants that its base adds moved to the offset.
Place normalized(Editor& editor, Place place);

// Bases are compared as values, so both must be from the same round of any loop that defines them.
bool mayOverlap(const Editor& editor, const Place& a, const Place& b);

// Builds an access of the place that is otherwise like `model`. `stored` is kInvalid for a load.
Value buildAccess(Builder& builder, Inst model, const Place& place, Value stored = kInvalid<Value>);

// Whether something outside the function may see all of memory at this instruction.
bool observesAllMemory(const Function& function, Value value);

}  // namespace hotglass::opt
