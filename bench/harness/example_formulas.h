// The formulas that the benchmarks evaluate.
#pragma once

#include <hotglass/hotglass.h>

#include <iterator>
#include <memory>

#include "bench/harness/input_columns.h"

namespace hotglass::bench {

struct Example {
  const char* name;
  const char* text;
  const char* numexprText;
};

inline constexpr Example kExamples[] = {
    {"invoice", "a * b * (1 - x/10) * (1 + y/10)", "a * b * (1 - x/10) * (1 + y/10)"},
    {"tax", "x < 0.5 ? 0 : (x < 1.2 ? 0.2*(x - 0.5) : 0.14 + 0.4*(x - 1.2))",
     "where(x < 0.5, 0, where(x < 1.2, 0.2*(x - 0.5), 0.14 + 0.4*(x - 1.2)))"},
    {"wave", "a * exp(-b*x) * cos(6.28*x + y)", "a * exp(-b*x) * cos(6.28*x + y)"},
    {"loan", "100000*a * (b/240) / (1 - (1 + b/240)^(-180*x))",
     "100000*a * (b/240) / (1 - (1 + b/240)**(-180*x))"},
    {"bearing", "atan2(sin(y - b) * cos(x), cos(a)*sin(x) - sin(a)*cos(x))",
     "arctan2(sin(y - b) * cos(x), cos(a)*sin(x) - sin(a)*cos(x))"},
};

inline std::shared_ptr<hg_formula> compileExample(const char* text) {
  return {hg_formula_compile(text, kVariables, std::size(kVariables), nullptr), hg_formula_free};
}

}  // namespace hotglass::bench
