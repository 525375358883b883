// Suggests a function for an unknown name.
#pragma once

#include <string_view>

#include "lang/formula/syntax/scope.h"

namespace hotglass::formula {

// Returns a function of the host or a built-in one that differs from `name` only in case, or also
// by two adjacent letters that are transposed. Returns an empty name if there is none. Any other
// edit may name a different function: `sqr` is not `sqrt`, and `erfi` is not `erfc`.
std::string_view suggestFunction(std::string_view name, const Scope& scope);

}  // namespace hotglass::formula
