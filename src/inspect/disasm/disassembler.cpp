#include "inspect/disasm/disassembler.h"

#include "support/format.h"

namespace hotglass::inspect {

std::string hexOf(std::uint64_t number) { return formatted("{:#x}", number); }

std::string hexOf(std::span<const std::uint8_t> bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes)
    text += formatted("{}{:02x}", text.empty() ? "" : " ", byte);
  return text;
}

std::string disassemble(std::span<const std::uint8_t> bytes, std::uint64_t address,
                        std::size_t maxInstructions) {
  std::string text;
  for (const Instruction& each : decode(bytes, address, maxInstructions)) {
    text += formatted("{:#06x}  {:29}  {}{}{}\n", address + each.offset,
                      hexOf(bytes.subspan(each.offset, each.size)), each.mnemonic,
                      each.operands.empty() ? "" : " ", each.operands);
  }
  return text;
}

std::vector<Instruction> decodeEach(std::span<const std::uint8_t> bytes,
                                    std::size_t maxInstructions,
                                    FunctionRef<Instruction(std::uint32_t offset)> decodeAt) {
  std::vector<Instruction> instructions;
  for (std::uint32_t offset = 0; offset < bytes.size() && instructions.size() < maxInstructions;
       offset += instructions.back().size) {
    instructions.push_back(decodeAt(offset));
    instructions.back().offset = offset;
  }
  return instructions;
}

}  // namespace hotglass::inspect
