// For a processor that has no back end, and so no code of ours to look at.
#include <stdexcept>

#include "inspect/disasm/disassembler.h"

namespace hotglass::inspect {

std::vector<Instruction> decode(std::span<const std::uint8_t> /*bytes*/, std::uint64_t /*address*/,
                                std::size_t /*maxInstructions*/) {
  throw std::runtime_error("there is no disassembler for this processor");
}

std::string nameOf(codegen::Location /*location*/, int /*valueBytes*/) { return {}; }

}  // namespace hotglass::inspect
