// Decodes the host's machine code. Each back end has a folder here that does so for its processor.
//
// The decoder is loaded on first use. These throw std::runtime_error if it is not installed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/location.h"
#include "support/function_ref.h"

namespace hotglass::inspect {

struct Instruction {
  enum class Flow : std::uint8_t { Next, Jump, Call, Return, Padding };

  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  Flow flow = Flow::Next;
  std::string mnemonic;
  std::string operands;

  // An address given relative to the instruction. `operands` spells it as hexOf() does.
  std::optional<std::uint64_t> target;

  // The displacement of a memory operand that is based on the context's register.
  std::optional<std::int64_t> contextOffset;

  // An immediate operand, or else any other memory operand's displacement.
  std::optional<std::int64_t> constant;
};

// Decodes as though the bytes were at `address`. What starts no instruction is given as one of its
// own, with a directive such as ".byte" for a mnemonic.
std::vector<Instruction> decode(std::span<const std::uint8_t> bytes, std::uint64_t address,
                                std::size_t maxInstructions = SIZE_MAX);

// One line for each instruction: its address, its bytes and its text.
std::string disassemble(std::span<const std::uint8_t> bytes, std::uint64_t address,
                        std::size_t maxInstructions = SIZE_MAX);

// The same, at the address where the bytes are.
inline std::string disassemble(std::span<const std::uint8_t> bytes) {
  return disassemble(bytes, reinterpret_cast<std::uintptr_t>(bytes.data()));
}

std::string hexOf(std::uint64_t number);
std::string hexOf(std::span<const std::uint8_t> bytes);  // With spaces between them.

// A register or a slot of the frame, as instructions spell it, for a value of this many bytes.
std::string nameOf(codegen::Location location, int valueBytes);

// The rest is for the decoders.

// Larger numbers are mostly addresses and masks, which read better in hexadecimal.
constexpr bool isBestInDecimal(std::int64_t number) {
  constexpr std::int64_t kLargest = 99'999'999;
  return number >= -kLargest && number <= kLargest;
}

std::vector<Instruction> decodeEach(std::span<const std::uint8_t> bytes,
                                    std::size_t maxInstructions,
                                    FunctionRef<Instruction(std::uint32_t offset)> decodeAt);

}  // namespace hotglass::inspect
