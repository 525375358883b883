// An ELF file that describes one installed function to a debugger. It holds no code: only a symbol,
// and DWARF tables of the source lines and the frame.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/observer.h"

namespace hotglass::inspect {

std::vector<std::uint8_t> symbolFileOf(const runtime::Compilation& compilation);

}  // namespace hotglass::inspect
