// Typed indices. An `enum class Id : std::uint32_t {}` names an element of a IndexVector<Id, T>, so
// one kind of index cannot be used for another.
#pragma once

#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

namespace hotglass {

template <class Id>
constexpr std::uint32_t indexOf(Id id) {
  return static_cast<std::uint32_t>(id);
}

// The index of no element.
template <class Id>
inline constexpr Id kInvalid = static_cast<Id>(UINT32_MAX);

template <class Id, class T>
class IndexVector {
 public:
  IndexVector() = default;
  explicit IndexVector(std::size_t size, const T& initial = T()) : elements_(size, initial) {}

  decltype(auto) operator[](Id id) {
    assert(indexOf(id) < size());
    return elements_[indexOf(id)];
  }
  decltype(auto) operator[](Id id) const {
    assert(indexOf(id) < size());
    return elements_[indexOf(id)];
  }

  Id add(T element) {
    elements_.push_back(std::move(element));
    return static_cast<Id>(elements_.size() - 1);
  }
  void resize(std::size_t size, const T& initial = T()) { elements_.resize(size, initial); }
  void reserve(std::size_t size) { elements_.reserve(size); }

  std::uint32_t size() const { return elements_.size(); }
  auto begin() { return elements_.begin(); }
  auto end() { return elements_.end(); }
  auto begin() const { return elements_.begin(); }
  auto end() const { return elements_.end(); }

 private:
  std::vector<T> elements_;
};

}  // namespace hotglass
