// Formulas through muparser.
#include "bench/comparisons/workloads.h"

#ifdef HOTGLASS_WITH_MUPARSER
#include <muParser.h>

namespace hotglass::bench {
namespace {

std::shared_ptr<mu::Parser> makeParser(InputColumns& inputs) {
  auto parser = std::make_shared<mu::Parser>();
  for (std::size_t v = 0; v < inputs.row.size(); ++v)
    parser->DefineVar(kVariables[v], &inputs.row[v]);
  return parser;
}

}  // namespace

Workload makeMuparserCompileWorkload(InputColumns& inputs, const char* text) {
  return [&inputs, text, parser = makeParser(inputs)] {
    inputs.callForEachRow([&] {
      parser->SetExpr(text);
      return parser->Eval();
    });
  };
}

Workload makeMuparserCallWorkload(InputColumns& inputs, const char* text) {
  const std::shared_ptr<mu::Parser> parser = makeParser(inputs);
  parser->SetExpr(text);
  return [&inputs, parser] { inputs.callForEachRow([&] { return parser->Eval(); }); };
}

}  // namespace hotglass::bench
#else
hotglass::bench::Workload hotglass::bench::makeMuparserCompileWorkload(InputColumns&, const char*) {
  return {};
}
hotglass::bench::Workload hotglass::bench::makeMuparserCallWorkload(InputColumns&, const char*) {
  return {};
}
#endif
