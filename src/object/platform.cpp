#include "object/platform.h"

#include <sys/syscall.h>

#include <algorithm>

namespace hotglass::object {
namespace {

struct SystemCallInfo {
  std::string_view name;  // No C function can have it.
  int number;
};

constexpr SystemCallInfo kSystemCalls[] = {
    {"linux.read", SYS_read}, {"linux.write", SYS_write},   {"linux.ioctl", SYS_ioctl},
    {"linux.mmap", SYS_mmap}, {"linux.munmap", SYS_munmap}, {"linux.ppoll", SYS_ppoll}};

}  // namespace

ir::Callee calleeOf(SystemCall call) {
  return {.name = std::string(kSystemCalls[static_cast<int>(call)].name),
          .results = {ir::Type::Int},
          .target = ir::Callee::Target::Symbol};
}

std::optional<codegen::MachineCode> systemCallStub(std::string_view name) {
  const auto* call = std::ranges::find(kSystemCalls, name, &SystemCallInfo::name);
  if (call == std::end(kSystemCalls)) return std::nullopt;
  return stubOfSystemCall(call->number);
}

codegen::MachineCode codeOf(std::vector<std::uint8_t> bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return {.bytes = std::move(bytes), .instructionBytes = size};
}

}  // namespace hotglass::object
