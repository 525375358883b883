// The two ways to interrupt a running program.
#pragma once

#include <cstdint>

namespace hotglass::runtime {

enum class Interrupt : std::uint8_t {
  None,
  Catchable,  // As by Ctrl-C: the program sees an error, and may handle it.
  Final,      // The run ends, whatever the program does.
};

}  // namespace hotglass::runtime
