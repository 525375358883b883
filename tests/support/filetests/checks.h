// Check directives, after LLVM's FileCheck. Unlike FileCheck's, they match in any order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotglass::filetests {

// Returns whether `expected` holds directives instead of the whole output.
bool hasDirectives(std::string_view expected);

// Returns a line for each of `directives` that `output` violates. Throws std::invalid_argument if
// a directive is malformed.
std::string findViolations(std::string_view directives, std::string_view output);

// Returns the option of each `fails-with:` directive.
std::vector<std::string> getDisablingOptions(std::string_view directives);

}  // namespace hotglass::filetests
