// Runs a function directly, slowly and on real memory: the oracle that the optimizer and the back
// ends are tested against.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "hotglass/engine/function.hpp"

namespace hotglass::ir {

// One FrameState, as a deoptimization found it.
struct EvaluatedFrame {
  std::int64_t resumePoint;
  std::vector<std::int64_t> values;

  bool operator==(const EvaluatedFrame&) const = default;
};

// Floats are given as their bits, and an Int32 is sign-extended.
struct Outcome {
  bool returned = false;
  std::vector<std::int64_t> results;
  std::vector<EvaluatedFrame> frames;  // After an exit; outermost first, waiting callers included.
  DeoptReason reason;

  bool operator==(const Outcome&) const = default;
};

struct Environment {
  const void* context = nullptr;
  std::function<const void*(std::string_view symbol)> findSymbol;
  std::uint64_t maxSteps = 100'000'000;
};

// A poll never exits. Throws std::runtime_error on an undefined operation, on running or recursing
// for too long, and on a call that needs a back end: of other compiled code, with vectors wider
// than 128 bits, or with more than 32 stack arguments.
Outcome evaluate(const Function& function, std::span<const std::int64_t> arguments,
                 const Environment& environment = {});

}  // namespace hotglass::ir
