// What selection tells the encoder about the tile that it chose.
#pragma once

#include <cstdint>

namespace hotglass::codegen::x64 {

enum Form : std::uint8_t {
  kPlain,
  kAddress,          // The result is the memory operand's address.
  kReadModifyWrite,  // The memory operand is the first input and the result.
  kComparing,        // A blend whose first two inputs are those of the comparison behind its mask.
};

constexpr bool fitsImmediate(std::int64_t value) {
  return value == static_cast<std::int32_t>(value);
}

}  // namespace hotglass::codegen::x64
