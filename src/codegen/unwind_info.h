// How a function's frame changes in its prologue and epilogues, as an assembler's .cfi directives
// would say it. The canonical frame address (CFA) is the caller's stack pointer before the call.
#pragma once

#include <cstdint>

namespace hotglass::codegen {

struct UnwindDirective {
  enum class Kind : std::uint8_t {
    DefineCfa,        // The CFA is the register's value plus `distance`.
    SaveRegister,     // The caller's value of the register is `distance` bytes below the CFA.
    RestoreRegister,  // The register holds the caller's value again.
    RememberState,    // Precedes an epilogue.
    RestoreState,     // Follows it, for the code that is laid out next.
  };

  std::uint32_t offset;  // Of the first instruction that the directive applies to.
  Kind kind;
  std::uint8_t dwarfRegister = 0;
  std::uint32_t distance = 0;
};

}  // namespace hotglass::codegen
