// The stages from IR to installed code. It is apart from compile.h, which must remain C++20.
#pragma once

#include <expected>

#include "runtime/compile.h"
#include "support/bailout.h"

namespace hotglass::runtime {

// `started` is when translation to IR began. Tells options.observer of success, but not of failure.
std::expected<CompiledCode, BailoutReason> runPipeline(
    ir::Function& function, opt::OptLevel optLevel, const Options& options,
    const SourceMap& sourceMap, Clock::time_point started, std::size_t maxFrameBytes);

}  // namespace hotglass::runtime
