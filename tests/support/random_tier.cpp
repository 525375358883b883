#include "tests/support/random_tier.h"

#include "opt/pipeline.h"
#include "support/format.h"

namespace hotglass::harness {
namespace {

using runtime::JitMode;

void chooseMode(RandomSource& random, Tier& tier) {
  const JitMode mode = random.chooseAmong({JitMode::Eager, JitMode::Eager, JitMode::Loops,
                                           JitMode::Auto, JitMode::Auto, JitMode::Auto});
  tier.options.mode = mode;
  if (mode == JitMode::Auto && random.drawOneIn(2)) {
    // The default policy, scaled down to the length of a generated program.
    const std::uint32_t scale = random.chooseAmong({30, 100, 300, 1000});
    tier.options.parameters = {{runtime::Parameter::Scale, scale}};
    tier.flags = {"--jit=auto", formatted("--jit-param=scale={}", scale)};
  } else if (mode == JitMode::Auto) {
    tier.options.threshold = random.chooseAmong({2, 3, 7, 20});
    tier.flags = {"--jit=auto", formatted("--jit-threshold={}", *tier.options.threshold)};
  } else {
    tier.flags = {mode == JitMode::Eager ? "--jit=eager" : "--jit=loops"};
  }
}

void chooseCpu(RandomSource& random, Tier& tier) {
  constexpr const char* kLevels[] = {"baseline", "avx2", "avx512"};
  const int host = static_cast<int>(codegen::hostCpu());
  const int level = host - random.drawBelow(host + 1);
  tier.options.codegen.cpu = static_cast<codegen::Cpu>(level);
  if (level != host) tier.flags.push_back(formatted("--cpu={}", kLevels[level]));
  if (random.drawOneIn(3)) {
    tier.options.codegen.fewRegisters = true;
    tier.flags.emplace_back("--few-registers");
  }
}

void chooseStress(RandomSource& random, Tier& tier) {
  if (random.drawOneIn(4)) {
    tier.options.failGuardsEvery = 2 + random.drawBelow(random.chooseAmong({4, 40}));
    tier.flags.push_back(formatted("--fail-guards={}", tier.options.failGuardsEvery));
  }
  // Exposes the other passes to IR that the skipped pass would have simplified.
  if (random.drawOneIn(8)) {
    const std::string pass(random.chooseElement(opt::stageNames()));
    tier.options.optimizer.skippedPasses = {pass};
    tier.flags.push_back("--skip-pass=" + pass);
  }
  // Verification is slow, and applies each pass's pending replacements, which can hide a bug.
  if (random.drawOneIn(10)) {
    tier.options.optimizer.verifyEachPass = tier.options.codegen.checkAllocation = true;
    tier.flags.emplace_back("--verify");
  }
}

}  // namespace

Tier generateTier(RandomSource& random) {
  Tier tier;
  for (const auto choose : {chooseMode, chooseCpu, chooseStress}) {
    random.generateGroup([&] { choose(random, tier); });
  }
  for (const std::string& flag : tier.flags) tier.name += (tier.name.empty() ? "" : " ") + flag;
  return tier;
}

}  // namespace hotglass::harness
