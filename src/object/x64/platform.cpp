// x86-64 Linux.
#include "object/platform.h"

#include <elf.h>
#include <sys/syscall.h>

#include <cstring>

#include "codegen/x64/registers.h"

namespace hotglass::object {
namespace {

// A call's operand counts from its own end.
constexpr std::int64_t kOperandBytes = 4;

}  // namespace

codegen::MachineCode stubOfSystemCall(std::uint16_t number) {
  const auto low = static_cast<std::uint8_t>(number);
  const auto high = static_cast<std::uint8_t>(number >> 8);
  // clang-format off
  return codeOf({
      0xB8, low, high, 0, 0,  // mov eax, number
      0x49, 0x89, 0xCA,       // mov r10, rcx
      0x0F, 0x05,             // syscall
      0xC3,                   // ret
  });
  // clang-format on
}

codegen::MachineCode startStub(std::string_view entry) {
  // clang-format off
  codegen::MachineCode code = codeOf({
      0xE8, 0, 0, 0, 0,               // call entry
      0x89, 0xC7,                     // mov edi, eax
      0xB8, SYS_exit_group, 0, 0, 0,  // mov eax, number
      0x0F, 0x05,                     // syscall
  });
  // clang-format on
  code.relocations.push_back({1, std::string(entry)});
  return code;
}

Platform platform() {
  constexpr std::uint8_t kBreakpoint = 0xCC;
  return {.machine = EM_X86_64,
          .filler = kBreakpoint,
          .relative32Relocation = R_X86_64_PC32,
          .dwarfStackPointer = codegen::x64::getDwarfNumber(codegen::x64::kRsp),
          .dwarfReturnAddress = codegen::x64::kDwarfReturnAddress,
          .bytesPushedByCall = sizeof(void*),
          .controlFlowProperty = GNU_PROPERTY_X86_FEATURE_1_AND,
          .controlFlowFeatures = GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK};
}

std::vector<RelocationField> getRelocationFields(codegen::Relocation::Kind kind) {
  const bool isCall = kind == codegen::Relocation::Kind::Call;
  const std::uint32_t type = isCall ? R_X86_64_PLT32 : R_X86_64_REX_GOTPCRELX;
  return {{0, type, -kOperandBytes}};
}

void resolveCall(std::span<std::uint8_t> text, std::size_t offset, std::size_t target) {
  const auto distance = static_cast<std::int32_t>(target - offset - kOperandBytes);
  std::memcpy(&text[offset], &distance, sizeof distance);
}

}  // namespace hotglass::object
