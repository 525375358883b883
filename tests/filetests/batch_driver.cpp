// Runs a formula on columns, which the command cannot do, and returns the IR of its batch loop.
#include <stdexcept>
#include <vector>

#include "ir/text/text.h"
#include "tests/filetests/drivers.h"
#include "tests/support/formula/random_formula.h"

namespace hotglass::filetests {

std::string runBatchCase(const Case& testCase) {
  constexpr std::string_view kRowsOption = "--rows=";
  if (testCase.arguments.size() != 1 || !testCase.arguments[0].starts_with(kRowsOption)) {
    throw std::invalid_argument("a batch case takes one argument, --rows=COUNT");
  }
  const std::size_t rowCount = std::stoul(testCase.arguments[0].substr(kRowsOption.size()));

  std::string lastIr;
  runtime::Options options{.codegen = {.cpu = codegen::Cpu::Baseline}};
  options.optimizer.afterPass = [&](std::string_view /*pass*/, const ir::Function& function) {
    lastIr = ir::toText(function);
  };
  const formula::Formula compiled(formula::makeSpan(testCase.input),
                                  formula::makeTestScope(formula::Domain::Doubles), options);
  const std::vector<formula::Word> zeros(rowCount);
  std::vector<formula::Word> results(rowCount);
  const void* const columns[] = {zeros.data(), zeros.data(), zeros.data()};
  if (compiled.map(columns, rowCount, results.data())) {
    throw std::runtime_error("the formula fails for a row of zeros");
  }
  return lastIr;
}

}  // namespace hotglass::filetests
