// Registers a benchmark for each program or formula and each installed implementation.
#pragma once

#include "bench/harness/comparison.h"

namespace hotglass::bench {

void registerProgramComparisons(Results& results);
void registerFormulaComparisons(Results& results);

}  // namespace hotglass::bench
