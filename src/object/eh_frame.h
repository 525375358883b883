// The .eh_frame section, with which debuggers, profilers and C++ exceptions unwind a frame. The
// Linux Standard Base gives its layout, and DWARF 5, section 6.4, its instructions.
#pragma once

#include <span>

#include "codegen/unwind_info.h"
#include "object/byte_buffer.h"

namespace hotglass::object {

class EhFrameBuilder {
 public:
  // The values are DWARF's pointer encodings.
  enum class AddressEncoding : std::uint8_t {
    Absolute64 = 0x00,
    Relative32 = 0x1B,  // Needs a relocation.
  };

  static constexpr std::size_t kAlignment = 8;

  explicit EhFrameBuilder(AddressEncoding encoding);

  // Describes the `size` bytes of code at `address`. Returns the offset of the address field.
  std::size_t addFunction(std::uint64_t address, std::uint64_t size,
                          std::span<const codegen::UnwindDirective> directives);

  const ByteBuffer& getBytes() const { return bytes_; }

 private:
  void appendEntry(ByteBuffer entry);

  AddressEncoding encoding_;
  ByteBuffer bytes_;
};

}  // namespace hotglass::object
