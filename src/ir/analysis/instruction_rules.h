// The rules for one instruction that do not depend on its position in the graph.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "hotglass/engine/function.hpp"

namespace hotglass::ir {

// Returns the first rule that `inst` breaks, if any. It need not be part of `function` yet.
std::optional<std::string> findBrokenRule(const Function& function, const Inst& inst,
                                          std::span<const Value> inputs);

// Returns why a function cannot have these parameters and results, if it cannot.
std::optional<std::string> findConventionViolation(const Function& function, Convention convention,
                                                   std::span<const Value> parameters,
                                                   std::span<const Type> results);

// Returns why `values`, each of which is called a `noun`, do not have the `expected` types.
std::optional<std::string> findTypeMismatch(const Function& function, std::string_view noun,
                                            std::span<const Value> values,
                                            std::span<const Type> expected);

std::vector<Type> getTypes(const Function& function, std::span<const Value> values);

}  // namespace hotglass::ir
