// Many short lists in one array, for tables that are built once and then only read.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hotglass/engine/index.hpp"

namespace hotglass {

template <class Id, class T>
class Groups {
 public:
  using Entries = std::vector<std::pair<Id, T>>;

  Groups() = default;

  // Sorts the entries into `count` groups by counting, which keeps their order within a group.
  Groups(std::size_t count, const Entries& entries)
      : starts_(count + 2), elements_(entries.size()) {
    for (const auto& entry : entries) ++starts_[indexOf(entry.first) + 2];
    for (std::size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    for (const auto& [id, element] : entries) elements_[starts_[indexOf(id) + 1]++] = element;
  }

  std::span<const T> operator[](Id id) const {
    return {elements_.data() + starts_[indexOf(id)], elements_.data() + starts_[indexOf(id) + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> elements_;
};

}  // namespace hotglass
