// A tab's stack of values.
#pragma once

#include <algorithm>
#include <span>

#include "lang/omega/heap/value.h"
#include "lang/omega/vm/failure.h"
#include "support/mapping.h"

namespace hotglass::omega {

class DataStack {
  Mapping memory_{(kCapacity + kMargin) * sizeof(Value)};

 public:
  static constexpr std::size_t kCapacity = 1 << 24;

  // Compiled code looks at the limit only now and then, and may get this far past it.
  static constexpr std::size_t kMargin = 1 << 17;

  std::span<Value> values() const { return {bottom, top}; }
  std::int64_t depth() const { return top - bottom; }

  void require(std::int64_t count, std::string_view word) const {
    if (depth() < count) failUnderflow(word);
  }
  void reserve(std::int64_t count) const {
    if (limit - top < count) fail("the stack is full");
  }

  void push(Value value) {
    reserve(1);
    top++->set(value);
  }
  Value pop(std::string_view word) {
    require(1, word);
    return *--top;
  }

  void assign(std::span<const Value> values) {
    top = std::copy(values.begin(), values.end(), bottom);
  }

  Value* const bottom = reinterpret_cast<Value*>(memory_.data());
  Value* const limit = bottom + kCapacity;
  Value* top = bottom;  // Past the top value.
};

}  // namespace hotglass::omega
