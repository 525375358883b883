// AArch64 Linux, whose kernel takes its arguments where C has put them.
#include "object/platform.h"

#include <elf.h>
#include <sys/syscall.h>

#include <cstring>

#include "codegen/arm64/assembler.h"

namespace hotglass::object {
namespace {

using namespace codegen::arm64;

constexpr std::size_t kStubInstructions = 3;

void callKernel(Assembler& a, std::uint16_t number) {
  a.loadConstant(x(8), number);
  a.op(Mnemonic::Svc);
}

}  // namespace

codegen::MachineCode stubOfSystemCall(std::uint16_t number) {
  Assembler a(kStubInstructions);
  callKernel(a, number);
  a.op(Mnemonic::Ret);
  return codeOf(a.finish());
}

codegen::MachineCode startStub(std::string_view entry) {
  Assembler a(kStubInstructions);
  a.op(Mnemonic::Bl);
  callKernel(a, SYS_exit_group);
  codegen::MachineCode code = codeOf(a.finish());
  code.relocations.push_back({0, std::string(entry)});
  return code;
}

Platform platform() {
  return {.machine = EM_AARCH64,
          .filler = kUndefinedByte,
          .marksCodeAndData = true,
          .relative32Relocation = R_AARCH64_PREL32,
          .dwarfStackPointer = getDwarfNumber(kStackPointer),
          .dwarfReturnAddress = getDwarfNumber(kLink),
          .bytesPushedByCall = 0,
          .controlFlowProperty = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
          .controlFlowFeatures = GNU_PROPERTY_AARCH64_FEATURE_1_BTI};
}

std::vector<RelocationField> getRelocationFields(codegen::Relocation::Kind kind) {
  if (kind == codegen::Relocation::Kind::Call) return {{0, R_AARCH64_CALL26, 0}};
  return {{0, R_AARCH64_ADR_GOT_PAGE, 0}, {4, R_AARCH64_LD64_GOT_LO12_NC, 0}};
}

void resolveCall(std::span<std::uint8_t> text, std::size_t offset, std::size_t target) {
  const std::uint32_t call = callOver(static_cast<std::int64_t>(target - offset));
  std::memcpy(&text[offset], &call, sizeof call);
}

}  // namespace hotglass::object
