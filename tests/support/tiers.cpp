#include "tests/support/tiers.h"

#include "tests/support/process.h"

namespace hotglass::harness {
namespace {

using runtime::JitMode;

Tier makeVerifiedTier(std::string name, JitMode mode, const std::string& modeName) {
  Tier tier{std::move(name), {.mode = mode}, {"--jit=" + modeName, "--verify"}};
  tier.options.optimizer.verifyEachPass = !isEmulated();
  tier.options.codegen.checkAllocation = true;
  return tier;
}

// A threshold at which small tests are compiled, but with a profile.
Tier addLowThreshold(Tier tier) {
  tier.options.threshold = 3;
  tier.flags.emplace_back("--jit-threshold=3");
  return tier;
}

// The default policy, scaled down so that small tests go through it.
Tier addScaledPolicy(Tier tier) {
  tier.options.parameters = {{runtime::Parameter::Scale, 200}};
  tier.flags.emplace_back("--jit-param=scale=200");
  return tier;
}

Tier addFailingGuards(Tier tier) {
  tier.options.failGuardsEvery = 3;
  tier.flags.emplace_back("--fail-guards=3");
  return tier;
}

Tier addFewRegisters(Tier tier) {
  tier.options.codegen.fewRegisters = true;
  tier.options.codegen.cpu = codegen::Cpu::Baseline;
  tier.flags.insert(tier.flags.end(), {"--few-registers", "--cpu=baseline"});
  return tier;
}

}  // namespace

std::vector<Tier> getTiers() {
  // Emulation is slow, and only the back end differs there.
  if (isEmulated()) {
    return {makeVerifiedTier("Off", JitMode::Off, "off"),
            addLowThreshold(makeVerifiedTier("Auto", JitMode::Auto, "auto")),
            addFewRegisters(addFailingGuards(makeVerifiedTier("Eager", JitMode::Eager, "eager")))};
  }
  return {makeVerifiedTier("Off", JitMode::Off, "off"),
          addLowThreshold(makeVerifiedTier("Auto", JitMode::Auto, "auto")),
          addScaledPolicy(makeVerifiedTier("Scaled", JitMode::Auto, "auto")),
          makeVerifiedTier("Eager", JitMode::Eager, "eager"),
          makeVerifiedTier("Loops", JitMode::Loops, "loops"),
          addFailingGuards(makeVerifiedTier("FailingGuards", JitMode::Eager, "eager")),
          addFewRegisters(makeVerifiedTier("FewRegisters", JitMode::Eager, "eager"))};
}

}  // namespace hotglass::harness
