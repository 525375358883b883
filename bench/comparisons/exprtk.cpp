// Formulas through ExprTk, which takes minutes to compile and so has a file to itself.
#include "bench/comparisons/workloads.h"

#if __has_include(<exprtk.hpp>)
#include <exprtk.hpp>

namespace hotglass::bench {

Workload makeExprtkCallWorkload(InputColumns& inputs, const char* text) {
  exprtk::symbol_table<double> symbols;
  for (std::size_t v = 0; v < inputs.row.size(); ++v)
    symbols.add_variable(kVariables[v], inputs.row[v]);
  exprtk::expression<double> expression;
  expression.register_symbol_table(symbols);
  exprtk::parser<double>().compile(text, expression);
  return [&inputs, expression] { inputs.callForEachRow([&] { return expression.value(); }); };
}

}  // namespace hotglass::bench
#else
hotglass::bench::Workload hotglass::bench::makeExprtkCallWorkload(InputColumns&, const char*) {
  return {};
}
#endif
