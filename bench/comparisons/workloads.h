// Formula workloads for the optional peer libraries.
#pragma once

#include <functional>

#include "bench/harness/input_columns.h"

namespace hotglass::bench {

// The timed code, which writes InputColumns::results. It is empty if its library is missing.
using Workload = std::function<void()>;

Workload makeMuparserCompileWorkload(InputColumns& inputs, const char* text);
Workload makeMuparserCallWorkload(InputColumns& inputs, const char* text);
Workload makeExprtkCallWorkload(InputColumns& inputs, const char* text);

}  // namespace hotglass::bench
