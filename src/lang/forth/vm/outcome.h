// Why the interpreter stopped.
#pragma once

#include <cstdint>

namespace hotglass::forth {

enum class Outcome : std::uint8_t {
  Returned,
  Threw,  // With the Vm's `thrown` and `position` set, and the stacks as they were.
  Bye,    // With its `exitStatus` set.
  Quit,
  Suspended,  // Its `suspendedAt` needs return-stack items that native frames are holding.
};

}  // namespace hotglass::forth
