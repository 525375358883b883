// Random formulas of x, y and z, and values for them.
#pragma once

#include <string>

#include "tests/support/formula/comparison.h"
#include "tests/support/random_source.h"

namespace hotglass::formula {

Scope makeTestScope(Domain domain);
std::string generateFormula(harness::RandomSource& random, Domain domain);

struct ResultList {
  std::string definitions;  // The named values.
  std::vector<std::string> results;
};
ResultList generateResultList(harness::RandomSource& random, Domain domain);

Rows generateRows(std::uint64_t seed, Domain domain, std::size_t count);

}  // namespace hotglass::formula
