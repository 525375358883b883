// Random programs, in the interpreter against compiled code.
#include <gtest/gtest.h>

#include "lang/omega/instance.h"
#include "tests/support/omega/random_omega.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::omega {
namespace {

struct ProgramTestCase : harness::TestCase {
  explicit ProgramTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)), steps(generateProgram(random)) {}

  std::string runSteps(const runtime::Options& options) const {
    std::string text;
    Input input(stringFeed(""));
    Output output(stringSink(text));
    Instance instance(options, {input, output, output});
    for (const RandomStep& step : steps) {
      try {
        instance.run(makeSource("random.om", step.code));
      } catch (const ProgramError& error) {
        text += error.report();
      }
      instance.compile(step.hotWord);
    }
    return text;
  }

  bool run() override {
    harness::requireEqual("the output", runSteps({.mode = runtime::JitMode::Off}),
                          runSteps(tier.options));
    return true;
  }

  std::string describe() const override {
    std::string text = "# " + tier.name + "\n";
    for (const RandomStep& step : steps) {
      text += step.code + "\n";
      if (!step.hotWord.empty()) text += "'" + step.hotWord + " compile drop drop\n";
    }
    return text;
  }

  harness::Tier tier;
  std::vector<RandomStep> steps;
};

TEST(RandomPrograms, AgreeInEveryTier) {
  EXPECT_NO_THROW(harness::checkProperty<ProgramTestCase>(2000));
}

}  // namespace
}  // namespace hotglass::omega
