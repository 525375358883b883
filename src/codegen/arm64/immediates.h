// Which constants fit in an instruction, and as what bits.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

namespace hotglass::codegen::arm64 {

inline constexpr int kImmediateBits = 12;
inline constexpr std::int64_t kImmediateLimit = 1 << kImmediateBits;

// For an addition or a subtraction: twelve bits, which may be shifted left by twelve.
constexpr bool isArithmeticImmediate(std::int64_t value) {
  const std::uint64_t size = value < 0 ? -static_cast<std::uint64_t>(value) : value;
  return (size % kImmediateLimit == 0 ? size / kImmediateLimit : size) < kImmediateLimit;
}

// For a load or a store: nine signed bits, or twelve that count whole items.
constexpr bool isUnscaledOffset(std::int64_t offset) { return offset >= -256 && offset < 256; }

constexpr bool isScaledOffset(std::int64_t offset, int bytes) {
  return offset >= 0 && offset % bytes == 0 && offset / bytes < kImmediateLimit;
}

constexpr bool isOffset(std::int64_t offset, int bytes) {
  return isScaledOffset(offset, bytes) || isUnscaledOffset(offset);
}

// For a bitwise operation: a run of ones, rotated within an element that repeats. The result is the
// fields N, immr and imms together.
constexpr std::optional<std::uint32_t> logicalImmediate(std::uint64_t bits) {
  if (bits == 0 || bits == UINT64_MAX) return std::nullopt;
  // Turn it until a run starts at bit 0. The top element then ends in a whole run of zeros.
  const int rotation = std::countr_zero(bits & (bits + 1));
  const std::uint64_t turned = std::rotr(bits, rotation);
  const int ones = std::countr_one(turned);
  const int period = ones + std::countl_zero(turned);
  if (std::rotr(bits, period) != bits) return std::nullopt;
  return (period / 64) << 12 | (-rotation & (period - 1)) << 6 | ((-2 * period | (ones - 1)) & 63);
}

// A double with a sign, three bits of exponent and four of fraction.
constexpr std::optional<std::uint8_t> floatImmediate(std::uint64_t bits) {
  const std::uint64_t highExponent = bits >> 54 & 0x1FF;
  if (bits << 16 != 0 || (highExponent != 0x100 && highExponent != 0xFF)) return std::nullopt;
  return (bits >> 56 & 0x80) | (bits >> 48 & 0x7F);
}

// Bytes that are each all ones or all zeros, as a bit for each.
constexpr std::optional<std::uint8_t> byteMaskImmediate(std::uint64_t bits) {
  std::uint8_t mask = 0;
  for (int i = 0; i < 8; ++i) {
    const std::uint8_t byte = bits >> 8 * i;
    if (byte != 0 && byte != UINT8_MAX) return std::nullopt;
    mask |= byte & 1 << i;
  }
  return mask;
}

}  // namespace hotglass::codegen::arm64
