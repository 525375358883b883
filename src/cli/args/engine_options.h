// The options that every subcommand which runs or compiles code shares.
#pragma once

#include "cli/args/command.h"
#include "runtime/options.h"
#include "support/streams.h"

namespace hotglass::cli {

// For a subcommand that only compiles: --cpu, and the optimizer's testing options.
OptionList compilerOptions();

// For one that runs code: those, and --jit, --stats and their like.
OptionList engineOptions();

// --dump-ir writes to `errors`, which must outlive the result. Throws UsageError.
runtime::Options readEngineOptions(const Arguments& arguments, Output& errors);

// In seconds. Throws UsageError.
std::optional<double> readTimeout(const Arguments& arguments);

// As readEngineOptions(), for code that will run elsewhere: on any processor of the family, unless
// --cpu says more.
runtime::Options readTargetOptions(const Arguments& arguments, Output& errors);

}  // namespace hotglass::cli
