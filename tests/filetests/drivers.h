// Each driver computes the actual output of a case, for one kind of file test.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/filetests/case_file.h"

namespace hotglass::filetests {

// IR to IR. The arguments are passes. Also evaluates each `call` line of the expectation.
std::string runPassCase(const Case& testCase);

// IR to assembly for the build's target. The arguments are --cpu=LEVEL and --few-registers.
std::string runCodegenCase(const Case& testCase);

// Source to optimized IR. The arguments are options of `hotglass SUBCOMMAND`, NAME=VALUE for a
// formula's variables, and --function=REGEX, which selects the last compiled function whose name
// matches. Throws std::runtime_error if the command fails or compiles no such function.
std::string runLanguageCase(const Case& testCase, std::string_view subcommand);

// A formula of x, y and z to the optimized IR of its last compiled batch loop. The argument is
// --rows=COUNT.
std::string runBatchCase(const Case& testCase);

}  // namespace hotglass::filetests
