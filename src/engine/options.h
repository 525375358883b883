// Turns the public options into the runtime's.
#pragma once

#include <memory>

#include "hotglass/engine/inspector.hpp"
#include "hotglass/engine/options.hpp"
#include "runtime/options.h"

namespace hotglass::engine {

struct ResolvedOptions {
  runtime::Options runtime;
  std::shared_ptr<Inspector::State> inspector;  // Keeps `runtime.observer` alive.
};

// For code that runs in this process. Throws std::invalid_argument for an unknown parameter.
ResolvedOptions resolveOptions(const Options& options);

// Throws ir::InvalidIrError if the back end cannot compile one of the instructions for `cpu`.
void verifySupport(const ir::Function& function, Cpu cpu);

}  // namespace hotglass::engine
