// For a processor that has no back end. No function can be added to a module, so none is written.
#include "object/platform.h"

#include <cstdlib>

namespace hotglass::object {

codegen::MachineCode stubOfSystemCall(std::uint16_t /*number*/) { std::abort(); }
codegen::MachineCode startStub(std::string_view /*entry*/) { std::abort(); }
Platform platform() { std::abort(); }
std::vector<RelocationField> getRelocationFields(codegen::Relocation::Kind /*kind*/) { return {}; }

void resolveCall(std::span<std::uint8_t> /*text*/, std::size_t /*offset*/, std::size_t /*target*/) {
  std::abort();
}

}  // namespace hotglass::object
