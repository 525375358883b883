// Builds the little-endian tables of ELF and DWARF.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "support/mapping.h"

namespace hotglass::object {

struct ByteBuffer : std::vector<std::uint8_t> {
  template <class T>
  ByteBuffer& appendValue(const T& value) {
    resize(size() + sizeof value);
    std::memcpy(data() + size() - sizeof value, &value, sizeof value);
    return *this;
  }
  ByteBuffer& appendBytes(std::initializer_list<std::uint8_t> bytes) {
    return appendBytes(std::span(bytes));
  }
  ByteBuffer& appendBytes(std::span<const std::uint8_t> bytes) {
    const std::size_t offset = size();
    resize(offset + bytes.size());
    std::copy(bytes.begin(), bytes.end(), begin() + static_cast<std::ptrdiff_t>(offset));
    return *this;
  }

  // Appends `text` and a NUL.
  ByteBuffer& appendString(std::string_view text) {
    insert(end(), text.begin(), text.end());
    push_back(0);
    return *this;
  }

  // Signed LEB128. A non-negative `value` is also valid unsigned LEB128.
  ByteBuffer& appendLeb128(std::int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) push_back((value & 0x7F) | 0x80);
    push_back(value & 0x7F);
    return *this;
  }

  // Appends the 32-bit size of `record`, and then `record`.
  ByteBuffer& appendRecord(const ByteBuffer& record) {
    return appendValue<std::uint32_t>(record.size()).appendBytes(record);
  }

  // Pads with zeros.
  ByteBuffer& alignTo(std::size_t alignment) {
    resize(roundUp(size(), alignment));
    return *this;
  }
};

}  // namespace hotglass::object
