// Decides what follows a deoptimization, from its kind and how often it has happened. The language
// carries the action out, since only it knows how to compile without a speculation.
#pragma once

#include <cstdint>

#include "hotglass/engine/deopt.hpp"
#include "runtime/tiering/parameters.h"

namespace hotglass::runtime {

enum class DeoptAction : std::uint8_t {
  Ignore,           // Keep the code.
  Recompile,        // Retire the code. The interpreter has recorded what the next version needs.
  StopSpeculating,  // Retire the code, and compile the general case at this site from now on.
  CountCallee,      // Keep the code, and count the deoptimization's cost toward the callee.
};

struct DeoptEvent {
  ir::DeoptKind kind;
  std::uint64_t count;                 // At this site, this one included.
  std::uint32_t compilationCount = 0;  // Of the function.

  // Whether the site's profile has changed since the code was compiled.
  bool hasNewFeedback = false;
};

// `parameters` must outlive the policy.
class DeoptPolicy {
 public:
  explicit DeoptPolicy(const Parameters& parameters) : parameters_(parameters) {}

  DeoptAction selectAction(const DeoptEvent& event) const;

 private:
  bool hasReachedLimit(const DeoptEvent& event) const;

  const Parameters& parameters_;
};

}  // namespace hotglass::runtime
