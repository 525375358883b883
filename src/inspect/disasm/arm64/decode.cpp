// Decodes AArch64 with Capstone.
#include <capstone/capstone.h>

#include <cstring>
#include <stdexcept>

#include "inspect/disasm/disassembler.h"
#include "support/format.h"
#include "support/scope_exit.h"
#include "support/shared_library.h"

namespace hotglass::inspect {
namespace {

constexpr std::uint32_t kInstructionBytes = 4;

struct Library {
  static const Library& instance() {
    static const Library library;
    return library;
  }

  // The structures must be those of the version whose headers these are.
  SharedLibrary file{formatted("libcapstone.so.{}", CS_API_MAJOR).c_str()};

#define HOTGLASS_CAPSTONE(name) \
  decltype(&cs_##name) name = reinterpret_cast<decltype(&cs_##name)>(file.symbol("cs_" #name))
  HOTGLASS_CAPSTONE(open);
  HOTGLASS_CAPSTONE(option);
  HOTGLASS_CAPSTONE(disasm);
  HOTGLASS_CAPSTONE(free);
  HOTGLASS_CAPSTONE(close);
#undef HOTGLASS_CAPSTONE
};

Instruction::Flow flowOf(const cs_insn& decoded) {
  using enum Instruction::Flow;
  switch (decoded.id) {
    case ARM64_INS_NOP: return Padding;
    case ARM64_INS_B:
    case ARM64_INS_BR:
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ: return Jump;
    case ARM64_INS_BL:
    case ARM64_INS_BLR: return Call;
    case ARM64_INS_RET: return Return;
    default: return Next;
  }
}

// Whether its last operand, if that is an immediate, is an address.
bool isRelative(const cs_insn& decoded) {
  return flowOf(decoded) != Instruction::Flow::Next || decoded.id == ARM64_INS_ADR ||
         (decoded.id == ARM64_INS_LDR && !decoded.detail->arm64.writeback);
}

void noteOperands(const cs_insn& decoded, Instruction& instruction) {
  const cs_arm64& detail = decoded.detail->arm64;
  for (const cs_arm64_op& operand : std::span(detail.operands, detail.op_count)) {
    if (operand.type == ARM64_OP_MEM && operand.mem.index == ARM64_REG_INVALID) {
      const bool isField = operand.mem.base == ARM64_REG_X28;
      (isField ? instruction.contextOffset : instruction.constant) = operand.mem.disp;
    } else if (operand.type == ARM64_OP_IMM && isRelative(decoded)) {
      instruction.target = operand.imm;
    } else if (operand.type == ARM64_OP_IMM) {
      instruction.constant = operand.imm << operand.shift.value;
    }
  }
}

std::string spell(std::int64_t number) {
  return isBestInDecimal(number) ? formatted("{}", number) : hexOf(number);
}

// Capstone writes every number above 9 in hexadecimal.
std::string respelled(std::string text) {
  for (std::size_t at = text.find("0x"); at != text.npos; at = text.find("0x", at + 1)) {
    std::size_t length = 0;
    const std::uint64_t number = std::stoull(text.substr(at), &length, 16);
    text.replace(at, length, spell(static_cast<std::int64_t>(number)));
  }
  return text;
}

// Arm's manual prefers "mov" for all three ways of making a constant in one instruction.
std::optional<std::int64_t> constantMovedBy(const cs_insn& decoded,
                                            const Instruction& instruction) {
  const bool isOrWithZero =
      decoded.id == ARM64_INS_ORR && decoded.detail->arm64.operands[1].reg == ARM64_REG_XZR;
  if (!instruction.constant || !instruction.operands.starts_with('x')) return std::nullopt;
  if (instruction.mnemonic == "movn") return ~*instruction.constant;
  return instruction.mnemonic == "movz" || isOrWithZero ? instruction.constant : std::nullopt;
}

Instruction instructionOf(const cs_insn& decoded) {
  Instruction instruction{.size = kInstructionBytes,
                          .flow = flowOf(decoded),
                          .mnemonic = decoded.mnemonic,
                          .operands = respelled(decoded.op_str)};
  noteOperands(decoded, instruction);
  std::string& operands = instruction.operands;
  if (instruction.target) {
    operands = operands.substr(0, operands.rfind('#')) + hexOf(*instruction.target);
  } else if (const std::optional<std::int64_t> constant = constantMovedBy(decoded, instruction)) {
    instruction.mnemonic = "mov";
    instruction.constant = constant;
    operands = formatted("{}, #{}", operands.substr(0, operands.find(',')), spell(*constant));
  }
  return instruction;
}

Instruction decodeFirst(csh handle, std::span<const std::uint8_t> bytes, std::uint64_t address) {
  if (bytes.size() < kInstructionBytes) {
    return {.size = 1, .mnemonic = ".byte", .operands = hexOf(bytes[0])};
  }
  const Library& capstone = Library::instance();
  cs_insn* decoded = nullptr;
  if (capstone.disasm(handle, bytes.data(), kInstructionBytes, address, 1, &decoded) == 0) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    return {.size = kInstructionBytes, .mnemonic = ".inst", .operands = hexOf(word)};
  }
  const ScopeExit release([&] { capstone.free(decoded, 1); });
  return instructionOf(*decoded);
}

}  // namespace

std::vector<Instruction> decode(std::span<const std::uint8_t> bytes, std::uint64_t address,
                                std::size_t maxInstructions) {
  const Library& capstone = Library::instance();
  csh handle = 0;
  if (capstone.open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK) {
    throw std::runtime_error("Capstone was built without AArch64");
  }
  const ScopeExit close([&] { capstone.close(&handle); });
  capstone.option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  return decodeEach(bytes, maxInstructions, [&](std::uint32_t offset) {
    return decodeFirst(handle, bytes.subspan(offset), address + offset);
  });
}

std::string nameOf(codegen::Location location, int valueBytes) {
  const std::uint32_t index = location.index;
  if (location.isSlot()) return index == 0 ? "[sp]" : formatted("[sp, #{}]", index);
  if (index < codegen::kFirstFloatRegister) return formatted("x{}", index);
  return formatted("{}{}", valueBytes <= 8 ? 'd' : 'v', index - codegen::kFirstFloatRegister);
}

}  // namespace hotglass::inspect
