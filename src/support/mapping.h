// Address space that costs memory only where it is touched.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace hotglass {

std::size_t pageSize();

constexpr std::size_t roundUp(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

// Memory that a program asked for is not to be had. Unlike any other std::bad_alloc, this leaves
// nothing half done, so the instance may carry on.
struct MemoryRefused : std::bad_alloc {};

class Mapping {
 public:
  Mapping() = default;

  // Reserves zeroed, writable pages. Throws MemoryRefused.
  explicit Mapping(std::size_t size);

  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  // Makes any access to these whole pages fault.
  void forbid(std::size_t offset, std::size_t size);

  // Makes a write to these whole pages fault.
  void makeReadOnly(std::size_t offset, std::size_t size);

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace hotglass
