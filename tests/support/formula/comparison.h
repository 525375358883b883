// Compares a formula's calls and batches with its interpreter.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lang/formula/formula.h"
#include "support/float_environment.h"

namespace hotglass::formula {

using Rows = std::vector<std::vector<Word>>;

// Enough for the wide loop, the vector loop and the scalar loop to have some each.
inline constexpr std::size_t kRowsForEveryLoop = 256 + 8 + 7;

Span makeSpan(std::string text);

// Formats `outcome` uniquely, except that all NaNs give the same text.
std::string describe(Domain domain, Outcome outcome);

// The result when the variables are constants.
Outcome fold(const Span& text, Scope scope, const std::vector<Word>& row);

// Returns the interpreter's results. Throws std::runtime_error if one of the tiers gives others in
// `environment`, changes that, or raises an exception in a call that the interpreter does not.
std::vector<Outcome> compareTiers(const Span& text, const Scope& scope, const Rows& rows,
                                  std::span<const runtime::Options> tiers,
                                  FloatEnvironment environment = {});

// Compiles `definitions` followed by the list of `results`. Throws std::runtime_error unless its
// calls and in-place batches give, in each of `tiers`, what the interpreter gives for each result
// alone.
void compareResultList(const std::string& definitions, std::span<const std::string> results,
                       Scope scope, const Rows& rows, std::span<const runtime::Options> tiers);

// Returns the `rows` for which the interpreter raises none of `exceptions`.
Rows selectRowsWithout(int exceptions, const Span& text, const Scope& scope, Rows rows);

}  // namespace hotglass::formula
