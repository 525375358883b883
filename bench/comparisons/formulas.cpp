// Formulas beside their peers: a thousand compilations, a million calls, and a million rows in
// batches. So a millisecond in the tables is a microsecond or a nanosecond for each.
#include <chrono>
#include <numeric>

#include "bench/comparisons/comparisons.h"
#include "bench/comparisons/workloads.h"
#include "bench/harness/example_formulas.h"
#include "support/format.h"
#include "tests/support/process.h"

namespace hotglass::bench {
namespace {

constexpr int kRunCount = 15;
constexpr std::size_t kRows = 10'000;
constexpr double kReportedRows = 1e6;
constexpr std::size_t kCompilations = 1000;
constexpr double kTolerance = 1e-9;

Workload makeCompileWorkload(InputColumns& inputs, const char* text) {
  return [&inputs, text] {
    inputs.callForEachRow(
        [&] { return hg_formula_eval(compileExample(text).get(), inputs.row.data()); });
  };
}

Workload makeCallWorkload(InputColumns& inputs, const char* text) {
  return [&inputs, formula = compileExample(text)] {
    inputs.callForEachRow([&] { return hg_formula_eval(formula.get(), inputs.row.data()); });
  };
}

Workload makeBatchWorkload(InputColumns& inputs, const char* text) {
  return [&inputs, formula = compileExample(text)] {
    hg_formula_map(formula.get(), inputs.columnPointers.data(), inputs.results.size(),
                   inputs.results.data());
  };
}

double sumResults(const InputColumns& inputs) {
  return std::reduce(inputs.results.begin(), inputs.results.end());
}

double computeExpectedSum(const Example& example, std::size_t rowCount) {
  InputColumns inputs(rowCount);
  makeCallWorkload(inputs, example.text)();
  return sumResults(inputs);
}

using WorkloadFactory = Workload (*)(InputColumns&, const char*);

std::optional<double> measureBestSeconds(const Example& example, WorkloadFactory makeWorkload,
                                         std::size_t rowCount) {
  InputColumns inputs(rowCount);
  const Workload workload = makeWorkload(inputs, example.text);
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int run = 0; run < kRunCount; ++run) {
    const auto start = std::chrono::steady_clock::now();
    workload();
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  if (!(std::abs(sumResults(inputs) / computeExpectedSum(example, rowCount) - 1) < kTolerance))
    return std::nullopt;
  return best.count() * (rowCount == kRows ? kReportedRows / kRows : 1);
}

harness::ProcessResult timeInPython(const std::string& setup, const std::string& statement) {
  return harness::runProcess({"/usr/bin/python3", "-m", "timeit", "-u", "sec", "-n", "1", "-r",
                              std::to_string(kRunCount), "-s", setup, statement});
}

// On one thread, like Hotglass, and with the formula already compiled.
std::optional<double> measureNumexprSeconds(const Example& example) {
  const harness::ProcessResult outcome = timeInPython(
      formatted("import numexpr, numpy; numexpr.set_num_threads(1); f = numexpr.NumExpr('{}'); "
                "i = numpy.arange({}.0); out = i * 0; "
                "c = [0.1 + i * i * ('abxy'.index(n) + 5) ** 0.5 % 1.9 for n in f.input_names]; "
                "assert abs(f(*c, ex_uses_vml=False).sum() / {} - 1) < {}",
                example.numexprText, kRows, computeExpectedSum(example, kRows), kTolerance),
      "f(*c, out=out, ex_uses_vml=False)");
  if (outcome.status != 0) return std::nullopt;
  return std::stod(outcome.output.substr(outcome.output.find(':') + 1)) * kReportedRows / kRows;
}

struct Implementation {
  const char* group;
  std::string_view name;
  WorkloadFactory makeWorkload;
  std::size_t rowCount = kRows;
};

constexpr Implementation kImplementations[] = {
    {"formula-compiling", kHotglass, makeCompileWorkload, kCompilations},
    {"formula-compiling", "muparser", makeMuparserCompileWorkload, kCompilations},
    {"formula-calls", kHotglass, makeCallWorkload},
    {"formula-calls", "muparser", makeMuparserCallWorkload},
    {"formula-calls", "ExprTk", makeExprtkCallWorkload},
    {"formula-batches", kHotglass, makeBatchWorkload},
};

}  // namespace

void registerFormulaComparisons(Results& results) {
  const bool hasNumexpr = timeInPython("import numexpr", "pass").status == 0;
  InputColumns empty(0);
  for (const Example& example : kExamples) {
    for (const Implementation& implementation : kImplementations) {
      if (!implementation.makeWorkload(empty, example.text)) continue;
      registerComparison(results, implementation.group, example.name, implementation.name, [&] {
        return measureBestSeconds(example, implementation.makeWorkload, implementation.rowCount);
      });
    }
    if (!hasNumexpr) continue;
    registerComparison(results, "formula-batches", example.name, "numexpr",
                       [&] { return measureNumexprSeconds(example); });
  }
}

}  // namespace hotglass::bench
