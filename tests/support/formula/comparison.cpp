#include "tests/support/formula/comparison.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "lang/formula/syntax/parser.h"
#include "support/format.h"
#include "tests/support/formula/test_environments.h"

namespace hotglass::formula {
namespace {

// A fault whose offset is not compared.
constexpr Fault kAnyFault = faultAt(0);

bool isSame(Domain domain, Outcome a, Outcome b) {
  if (a.fault != kNoFault || b.fault != kNoFault) return a.fault == b.fault;
  const auto isNan = [](Outcome outcome) {
    return std::isnan(std::bit_cast<double>(outcome.value));
  };
  return a.value == b.value || (domain == Domain::Doubles && isNan(a) && isNan(b));
}

std::string formatRow(Domain domain, const std::vector<Word>& row) {
  std::string text;
  for (const Word value : row) text += " " + formatNumber(domain, value);
  return text;
}

void requireEqual(const char* what, Domain domain, const std::vector<Word>& row, Outcome expected,
                  Outcome actual) {
  if (isSame(domain, expected, actual)) return;
  throw std::runtime_error(formatted("{} differs\nfor the row{}\nexpected: {}\n  actual: {}", what,
                                     formatRow(domain, row), describe(domain, expected),
                                     describe(domain, actual)));
}

// Returns the exception flags that `body` raises in `environment`.
template <class Body>
int runInEnvironment(FloatEnvironment environment, Body body) {
  const ScopedFloatEnvironment scope({}, environment);
  const int exceptions = collectExceptions(body);
  if (FloatEnvironment::getCurrent() != environment) {
    throw std::runtime_error("the floating-point environment changed");
  }
  return exceptions;
}

void compareBatch(const Formula& formula, const Rows& rows, const std::vector<Outcome>& expected,
                  FloatEnvironment environment) {
  std::vector<std::vector<Word>> columns(rows[0].size());
  std::vector<const void*> starts;
  for (std::size_t v = 0; v < columns.size(); ++v) {
    for (const auto& row : rows) columns[v].push_back(row[v]);
    starts.push_back(columns[v].data());
  }
  std::vector<Word> batch(rows.size());
  std::optional<Failure> failure;
  runInEnvironment(environment,
                   [&] { failure = formula.map(starts.data(), batch.size(), batch.data()); });
  for (std::size_t row = 0; row < (failure ? failure->row + 1 : rows.size()); ++row) {
    const bool fails = failure && row == failure->row;
    requireEqual("a batch", formula.program().domain, rows[row], expected[row],
                 fails ? Outcome{0, failure->fault} : Outcome{batch[row]});
  }
}

// Returns the results of each row. If one of a row's results has a fault, all have kAnyFault.
std::vector<std::vector<Outcome>> interpretSeparately(const std::string& definitions,
                                                      std::span<const std::string> results,
                                                      const Scope& scope, const Rows& rows) {
  std::vector<std::vector<Outcome>> expected(rows.size());
  for (const std::string& result : results) {
    const auto column = compareTiers(makeSpan(definitions + result), scope, rows, {});
    for (std::size_t row = 0; row < rows.size(); ++row) expected[row].push_back(column[row]);
  }
  for (std::vector<Outcome>& outcomes : expected) {
    if (std::ranges::any_of(outcomes, [](Outcome each) { return each.fault != kNoFault; })) {
      std::ranges::fill(outcomes, Outcome{0, kAnyFault});
    }
  }
  return expected;
}

}  // namespace

void compareResultList(const std::string& definitions, std::span<const std::string> results,
                       Scope scope, const Rows& rows, std::span<const runtime::Options> tiers) {
  const auto expected = interpretSeparately(definitions, results, scope, rows);
  std::string text = definitions + "[";
  for (const std::string& result : results) text += result + ",";
  text.back() = ']';
  scope.allowsResultList = true;

  for (const runtime::Options& options : tiers) {
    const Formula formula(makeSpan(text), scope, options);
    const std::size_t variableCount = rows[0].size();
    std::vector columns(std::max(variableCount, results.size()), std::vector<Word>(rows.size()));
    std::vector<void*> starts;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      for (std::size_t row = 0; index < variableCount && row < rows.size(); ++row) {
        columns[index][row] = rows[row][index];
      }
      starts.push_back(columns[index].data());
    }
    const std::optional<Failure> failure =
        formula.mapAll({starts.data(), nullptr}, rows.size(), {starts.data(), nullptr});

    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::vector<Word> actual(results.size());
      const bool callFails = formula.evaluateAll(rows[row].data(), actual.data()) != kNoFault;
      for (std::size_t index = 0; index < results.size(); ++index) {
        requireEqual("a call of a list", scope.domain, rows[row], expected[row][index],
                     {actual[index], callFails ? kAnyFault : kNoFault});
        if (failure && row > failure->row) continue;
        requireEqual("a batch of a list", scope.domain, rows[row], expected[row][index],
                     {columns[index][row], failure && row == failure->row ? kAnyFault : kNoFault});
      }
    }
  }
}

Span makeSpan(std::string text) { return wholeOf(makeSource("test", std::move(text))); }

std::string describe(Domain domain, Outcome outcome) {
  return outcome.fault == kNoFault
             ? formatNumber(domain, outcome.value)
             : formatted("{}: {}", offsetOf(outcome.fault) + 1, kFaultMessage);
}

Outcome fold(const Span& text, Scope scope, const std::vector<Word>& row) {
  std::vector<Binding<Word>> constants;
  constants.reserve(row.size());
  for (std::size_t v = 0; v < row.size(); ++v) constants.push_back({scope.variables[v], row[v]});
  scope.variables = {};
  scope.constants = constants;
  const runtime::Options off{runtime::JitMode::Off};
  return Formula(text, scope, off).evaluate(nullptr);
}

std::vector<Outcome> compareTiers(const Span& text, const Scope& scope, const Rows& rows,
                                  std::span<const runtime::Options> tiers,
                                  FloatEnvironment environment) {
  const runtime::Options off{runtime::JitMode::Off};
  const Formula interpreted(text, scope, off);
  std::vector<Outcome> expected(rows.size());
  std::vector<int> allowedExceptions(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    allowedExceptions[row] = runInEnvironment(
        environment, [&] { expected[row] = interpreted.evaluate(rows[row].data()); });
  }

  for (const runtime::Options& options : tiers) {
    const Formula formula(text, scope, options);
    if (bool(formula.rowCode()) != (options.mode != off.mode && codegen::hasBackend())) {
      throw std::runtime_error("it is in the wrong tier");
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Outcome actual;
      const int exceptions =
          runInEnvironment(environment, [&] { actual = formula.evaluate(rows[row].data()); });
      requireEqual("a call", scope.domain, rows[row], expected[row], actual);
      if (const int spurious = exceptions & ~allowedExceptions[row]) {
        throw std::runtime_error(
            formatted("a call raises the spurious exceptions {:#x}\nfor the row{}", spurious,
                      formatRow(scope.domain, rows[row])));
      }
    }
    compareBatch(formula, rows, expected, environment);
  }
  return expected;
}

Rows selectRowsWithout(int exceptions, const Span& text, const Scope& scope, Rows rows) {
  const runtime::Options off{runtime::JitMode::Off};
  const Formula interpreted(text, scope, off);
  std::erase_if(rows, [&](const std::vector<Word>& row) {
    return (collectExceptions([&] { interpreted.evaluate(row.data()); }) & exceptions) != 0;
  });
  return rows;
}

}  // namespace hotglass::formula
