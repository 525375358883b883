// Compiles IR to code that never deoptimizes and whose owner frees it. Jit adds tiering,
// deoptimization and reclamation on top.
#pragma once

#include <chrono>

#include "runtime/memory/code_heap.h"
#include "runtime/observer.h"
#include "runtime/options.h"

namespace hotglass::runtime {

using Clock = std::chrono::steady_clock;

struct CompiledCode {
  CodeBlock block;  // Empty after a bailout, whose reason goes to Options::observer.
  codegen::MachineCode machineCode;
};

// `started` is when lowering began.
CompiledCode compile(ir::Function& function, opt::OptLevel optLevel, const Options& options,
                     const SourceMap& sourceMap, Clock::time_point started,
                     std::size_t maxFrameBytes = SIZE_MAX);

}  // namespace hotglass::runtime
