// Random formulas, in the interpreter against constant folding, compiled calls and batches, in
// the default floating-point environment and in others.
#include <gtest/gtest.h>

#include "tests/support/formula/random_formula.h"
#include "tests/support/formula/test_environments.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::formula {
namespace {

struct FormulaTestCase : harness::TestCase {
  explicit FormulaTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)),
        domain(random.drawOneIn(3) ? Domain::Integers : Domain::Doubles),
        rowCount(random.drawOneIn(3) ? kRowsForEveryLoop + random.drawBelow(64)
                                     : 1 + random.drawBelow(40)),
        rowSeed(random.drawBits()),
        hostEnvironment(random.chooseElement(getTestEnvironments())),
        text(generateFormula(random, domain)) {}

  bool run() override {
    tier.options.failGuardsEvery = 0;  // Formulas have none.
    const Span source = makeSpan(text);
    const Scope scope = makeTestScope(domain);
    const Rows rows = generateRows(rowSeed, domain, rowCount);
    const std::span tiers(&tier.options, 1);
    const Outcome first = compareTiers(source, scope, rows, tiers)[0];
    // A power of doubles rounds differently once it is known to be whole, and diff needs variables.
    if (domain == Domain::Integers ||
        !(text.contains('^') || text.contains("pow") || text.contains("diff"))) {
      harness::requireEqual("folding", formula::describe(domain, first),
                            formula::describe(domain, fold(source, scope, rows[0])));
    }
    if (hostEnvironment.environment != FloatEnvironment()) {
      compareTiers(source, scope, rows, tiers, hostEnvironment.environment);
    } else if (const Rows safeRows = selectRowsWithout(kCommonTraps, source, scope, rows);
               !safeRows.empty()) {
      compareTiers(source, scope, safeRows, tiers, makeTrappingEnvironment(kCommonTraps));
    }
    return true;
  }

  std::string describe() const override {
    return "hotglass formula " + tier.name + (domain == Domain::Integers ? " --int" : "") +
           " -- '" + text + "'  # environment: " + std::string(hostEnvironment.name) + "\n";
  }

  harness::Tier tier;
  Domain domain;
  std::size_t rowCount;
  std::uint64_t rowSeed;
  NamedEnvironment hostEnvironment;
  std::string text;
};

TEST(RandomPrograms, AgreeInEveryTier) {
  EXPECT_NO_THROW(harness::checkProperty<FormulaTestCase>(8000));
}

struct ResultListTestCase : harness::TestCase {
  explicit ResultListTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)),
        domain(random.drawOneIn(3) ? Domain::Integers : Domain::Doubles),
        rowCount(random.drawOneIn(3) ? kRowsForEveryLoop : 1 + random.drawBelow(40)),
        rowSeed(random.drawBits()),
        list(generateResultList(random, domain)) {}

  bool run() override {
    tier.options.failGuardsEvery = 0;
    compareResultList(list.definitions, list.results, makeTestScope(domain),
                      generateRows(rowSeed, domain, rowCount), {&tier.options, 1});
    return true;
  }

  std::string describe() const override {
    std::string text = list.definitions + "[";
    for (const std::string& result : list.results) text += result + ",";
    text.back() = ']';
    return "hotglass formula " + tier.name + (domain == Domain::Integers ? " --int" : "") +
           " -- '" + text + "'\n";
  }

  harness::Tier tier;
  Domain domain;
  std::size_t rowCount;
  std::uint64_t rowSeed;
  ResultList list;
};

TEST(RandomResultLists, EqualTheirSeparateResults) {
  EXPECT_NO_THROW(harness::checkProperty<ResultListTestCase>(1500));
}

}  // namespace
}  // namespace hotglass::formula
