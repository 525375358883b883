// Machine code against the evaluator, on random functions.
#include <gtest/gtest.h>

#include "tests/support/engine.h"
#include "tests/support/ir/function_sample.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::runtime {
namespace {

ir::Outcome runNative(Engine& engine, const void* entry, ir::FunctionSample::Arguments arguments) {
  ir::Outcome outcome;
  engine.context.run([&] {
    engine.context.handleSafepoint();
    const auto [result, returned] = engine.context.enter(entry, arguments[0], arguments[1]);
    outcome.returned = returned;
    if (returned) return outcome.results.push_back(result);
    outcome.reason = engine.context.getLastDeopt().reason;
    for (const TranslatedFrame& frame : engine.context.getLastDeopt().frames) {
      outcome.frames.push_back(
          {frame.getResumePoint(), {frame.getValues().begin(), frame.getValues().end()}});
    }
  });
  return outcome;
}

struct MachineCodeTestCase : harness::TestCase {
  explicit MachineCodeTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)),
        capabilities(codegen::capabilitiesOf(tier.options.codegen.cpu)),
        hasOneContext(random.drawOneIn(3)),
        sample(random, capabilities.widestVector, capabilities.rounds) {}

  bool run() override {
    // There is no interpreter to take over from a guard that was made to fail.
    Engine engine({.optimizer = tier.options.optimizer, .codegen = tier.options.codegen});
    TieringState tieringState;
    ir::Function function = sample.getFunction();
    if (hasOneContext) function.onlyContext = &engine.context;
    CompilationJob job = engine.jit.begin();
    job.optLevel = sample.optLevel;
    const void* entry = engine.jit.install(tieringState, function, job);
    if (entry == nullptr) throw std::runtime_error("compilation of the function bailed out");
    try {
      return sample.compare("the machine code", [&](ir::FunctionSample::Arguments arguments) {
        return runNative(engine, entry, arguments);
      });
    } catch (const std::runtime_error&) {
      sample.checkEachPass(tier.options.optimizer);
      throw;
    }
  }

  std::string describe() const override { return tier.name + "\n" + sample.describe(); }

  harness::Tier tier;
  codegen::Capabilities capabilities;
  bool hasOneContext;
  ir::FunctionSample sample;
};

TEST(RandomFunctions, RunAsTheyAreEvaluated) {
  EXPECT_NO_THROW(harness::checkProperty<MachineCodeTestCase>(12000));
}

}  // namespace
}  // namespace hotglass::runtime
