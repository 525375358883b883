// An array that never moves, and costs memory only as it fills.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>

#include "support/mapping.h"

namespace hotglass::forth {

template <class T>
class Arena {
 public:
  explicit Arena(std::size_t capacity) : memory_(capacity * sizeof(T)) {}

  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::uint32_t size() const { return size_; }
  bool hasRoomFor(std::size_t count) const { return count <= memory_.size() / sizeof(T) - size_; }

  T& add(const T& element) {
    assert(hasRoomFor(1));
    return data()[size_++] = element;
  }
  void append(std::span<const T> elements) {
    assert(hasRoomFor(elements.size()));
    std::copy(elements.begin(), elements.end(), data() + size_);
    size_ += elements.size();
  }

  // What lies beyond stays as it is until it is overwritten.
  void truncate(std::uint32_t size) { size_ = size; }

 private:
  Mapping memory_;
  std::uint32_t size_ = 0;
};

}  // namespace hotglass::forth
