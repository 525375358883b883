// A large machine stack of the engine's own, so that how deep a program may recurse does not depend
// on the thread that runs it.
#pragma once

#include <cstdint>

#include "support/function_ref.h"
#include "support/mapping.h"

namespace hotglass::runtime {

class CallStack {
 public:
  // What is left below the limit: enough for the largest frame, the compiler and the C library.
  static constexpr std::size_t kReserveBytes = std::size_t{4} << 20;

  explicit CallStack(std::size_t bytes);

  // Runs `body` on this stack, and passes on what it throws.
  void run(FunctionRef<void()> body);

  std::uintptr_t limit() const {
    return reinterpret_cast<std::uintptr_t>(memory_.data()) + kReserveBytes;
  }

 private:
  Mapping memory_;
};

}  // namespace hotglass::runtime
