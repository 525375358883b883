// The results of the comparisons, as each peer's time over Hotglass's.
#pragma once

#include <string>

#include "bench/harness/comparison.h"

namespace hotglass::bench {

// In Markdown, one for each group.
std::string renderTables(const Results& results);

// In SVG, on a logarithmic scale.
std::string renderChart(const Results& results);

}  // namespace hotglass::bench
