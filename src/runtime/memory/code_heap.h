// Executable memory. No page is ever both writable and executable, and code has no writable alias.
//
// Like malloc's, the heap belongs to the process. It may be used from any thread, and on both sides
// of a fork.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace hotglass::runtime {

enum class Packing : bool {
  Dense,
  OwnPages,  // Private and anonymous, as perf and gdb need them.
};

// Owns a piece of installed code.
class CodeBlock {
 public:
  CodeBlock() = default;

  // Copies the code to executable memory. The block is empty if the system refuses that.
  explicit CodeBlock(std::span<const std::uint8_t> code, Packing packing = Packing::Dense);

  CodeBlock(CodeBlock&& other) noexcept { *this = std::move(other); }
  CodeBlock& operator=(CodeBlock&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  // No thread may be running the code.
  ~CodeBlock();

  explicit operator bool() const { return !bytes_.empty(); }
  std::span<const std::uint8_t> bytes() const { return bytes_; }

  template <class Signature>
  Signature* as() const {
    return reinterpret_cast<Signature*>(const_cast<std::uint8_t*>(bytes_.data()));
  }

 private:
  std::span<const std::uint8_t> bytes_;
};

}  // namespace hotglass::runtime
