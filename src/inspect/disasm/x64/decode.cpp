// Decodes x86-64 with Zydis, into Intel's syntax.
#include <Zydis/Zydis.h>

#include <algorithm>
#include <cstdlib>

#include "inspect/disasm/disassembler.h"
#include "support/format.h"
#include "support/shared_library.h"

namespace hotglass::inspect {
namespace {

// Zydis says "not less" where compilers and other tools say "greater or equal".
std::string withUsualCondition(std::string_view mnemonic) {
  constexpr std::pair<std::string_view, std::string_view> kUsual[] = {
      {"z", "e"}, {"nz", "ne"}, {"nl", "ge"}, {"nle", "g"}, {"nb", "ae"}, {"nbe", "a"}};
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!mnemonic.starts_with(stem)) continue;
    for (const auto& [condition, usual] : kUsual) {
      if (mnemonic.substr(stem.size()) == condition) return formatted("{}{}", stem, usual);
    }
  }
  return std::string(mnemonic);
}

Instruction::Flow flowOf(const ZydisDecodedInstruction& decoded) {
  using enum Instruction::Flow;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP) return Padding;
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR: return Jump;
    case ZYDIS_CATEGORY_CALL: return Call;
    case ZYDIS_CATEGORY_RET: return Return;
    default: return Next;
  }
}

void noteOperand(const ZydisDecodedOperand& operand, std::uint64_t end, Instruction& instruction) {
  if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    if (operand.imm.is_relative != 0) {
      instruction.target = end + operand.imm.value.u;
    } else {
      instruction.constant = operand.imm.value.s;
    }
  } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    const std::int64_t displacement = operand.mem.disp.value;
    switch (operand.mem.base) {
      case ZYDIS_REGISTER_RIP: instruction.target = end + displacement; break;
      case ZYDIS_REGISTER_R15: instruction.contextOffset = displacement; break;
      default: instruction.constant = displacement;
    }
  }
}

class Zydis {
 public:
  static const Zydis& instance() {
    static const Zydis zydis;
    return zydis;
  }

  Instruction decodeFirst(std::span<const std::uint8_t> bytes, std::uint64_t address) const {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(decode_(&decoder_, bytes.data(), bytes.size(), &decoded, operands))) {
      return {.size = 1, .mnemonic = ".byte", .operands = hexOf(bytes[0])};
    }
    Instruction instruction{.size = decoded.length, .flow = flowOf(decoded)};
    // Zydis lists a register that a long nop's encoding does not really have.
    const int count = instruction.flow == Instruction::Flow::Padding
                          ? std::min<int>(decoded.operand_count_visible, 1)
                          : decoded.operand_count_visible;
    for (const ZydisDecodedOperand& operand : std::span(operands, count)) {
      noteOperand(operand, address + decoded.length, instruction);
    }

    const bool isDecimal = isBestInDecimal(instruction.constant.value_or(0)) &&
                           isBestInDecimal(instruction.contextOffset.value_or(0));
    char buffer[256] = "";
    format_(isDecimal ? &decimal_ : &hexadecimal_, &decoded, operands,
            decoded.operand_count_visible, buffer, sizeof buffer, address, nullptr);
    std::string_view text = buffer;
    if (instruction.flow == Instruction::Flow::Padding) text = text.substr(0, text.find(','));
    const std::size_t space = text.find(' ');
    instruction.mnemonic = withUsualCondition(text.substr(0, space));
    if (space != text.npos) instruction.operands = text.substr(space + 1);
    return instruction;
  }

 private:
#define HOTGLASS_ZYDIS(function) reinterpret_cast<decltype(&function)>(library_.symbol(#function))

  Zydis() {
    HOTGLASS_ZYDIS(ZydisDecoderInit)(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    configure(decimal_, ZYDIS_NUMERIC_BASE_DEC, ZYDIS_SIGNEDNESS_SIGNED);
    configure(hexadecimal_, ZYDIS_NUMERIC_BASE_HEX, ZYDIS_SIGNEDNESS_UNSIGNED);
  }

  void configure(ZydisFormatter& formatter, ZydisNumericBase base, ZydisSignedness signedness) {
    HOTGLASS_ZYDIS(ZydisFormatterInit)(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    const auto set = HOTGLASS_ZYDIS(ZydisFormatterSetProperty);
    set(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    set(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    set(&formatter, ZYDIS_FORMATTER_PROP_DISP_BASE, base);
    set(&formatter, ZYDIS_FORMATTER_PROP_IMM_BASE, base);
    set(&formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, signedness);
    for (const ZydisFormatterProperty padding :
         {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
          ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
      set(&formatter, padding, ZYDIS_PADDING_DISABLED);
    }
  }

  // The structures above must be those of the version whose headers these are.
  SharedLibrary library_{formatted("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
                                   ZYDIS_VERSION_MINOR(ZYDIS_VERSION))
                             .c_str()};
  decltype(&ZydisDecoderDecodeFull) decode_ = HOTGLASS_ZYDIS(ZydisDecoderDecodeFull);
  decltype(&ZydisFormatterFormatInstruction) format_ =
      HOTGLASS_ZYDIS(ZydisFormatterFormatInstruction);
  ZydisDecoder decoder_{};
  ZydisFormatter decimal_{};
  ZydisFormatter hexadecimal_{};

#undef HOTGLASS_ZYDIS
};

}  // namespace

std::vector<Instruction> decode(std::span<const std::uint8_t> bytes, std::uint64_t address,
                                std::size_t maxInstructions) {
  const Zydis& zydis = Zydis::instance();
  return decodeEach(bytes, maxInstructions, [&](std::uint32_t offset) {
    return zydis.decodeFirst(bytes.subspan(offset), address + offset);
  });
}

std::string nameOf(codegen::Location location, int valueBytes) {
  constexpr std::string_view kNamed[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
  const std::uint32_t index = location.index;
  if (location.isSlot()) return index == 0 ? "[rsp]" : formatted("[rsp+{}]", index);
  if (index < std::size(kNamed)) return std::string(kNamed[index]);
  if (index < codegen::kFirstFloatRegister) return formatted("r{}", index);
  const char width = valueBytes <= 16 ? 'x' : valueBytes == 32 ? 'y' : 'z';
  return formatted("{}mm{}", width, index - codegen::kFirstFloatRegister);
}

}  // namespace hotglass::inspect
