// Random programs, in the interpreter against compiled code and against Gforth.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "lang/forth/forth.h"
#include "lang/forth/vm/vm.h"
#include "tests/support/forth/random_forth.h"
#include "tests/support/process.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::forth {
namespace {

using runtime::JitMode;
using Stages = std::vector<std::string>;

// Compiling the text interpreter and the printing of numbers would take most of the time, so that
// happens only if `compilesSystem`.
std::string runStages(const Stages& stages, const runtime::Options& options, bool compilesSystem) {
  runtime::installFaultHandler();
  std::string text;
  Input input(stringFeed(""));
  Output output(stringSink(text));
  Forth forth(options, {input, output, output});
  if (!compilesSystem) {
    forth.define(".", [&] {
      output.write(std::to_string(forth.pop().value_or(0)) + ' ');
      return 0;
    });
  }
  const auto interpret = [&](std::string source) {
    if (!compilesSystem) forth.vm().jit().setMode(JitMode::Off);
    forth.evaluate(makeSource("random.fs", std::move(source)));
    forth.vm().jit().setMode(options.mode);
  };
  try {
    interpret(std::string(kRandomPrelude));
    for (const std::string& stage : stages) {
      interpret(stage);
      forth.execute(forth.find("drive").value());
    }
  } catch (const Error& error) {
    throw std::runtime_error("an exception is not caught\n" + error.report());
  }
  output.flush();
  return text;
}

std::string formatStages(const Stages& stages) {
  std::string text(kRandomPrelude);
  for (const std::string& stage : stages) text += stage + "drive\n";
  return text;
}

struct TierTestCase : harness::TestCase {
  explicit TierTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)),
        compilesSystem(random.drawOneIn(50)),
        stages(generateStages(random, {.interprets = compilesSystem})) {}

  bool run() override {
    harness::requireEqual("the output", runStages(stages, {.mode = JitMode::Off}, compilesSystem),
                          runStages(stages, tier.options, compilesSystem));
    return true;
  }

  std::string describe() const override { return "\\ " + tier.name + formatStages(stages); }

  harness::Tier tier;
  bool compilesSystem;
  Stages stages;
};

// The words that Gforth 0.7 lacks, and the result of F>S that the standard leaves open.
constexpr std::string_view kGforthPrelude = R"(warnings off
: arshift  0 ?do 2/ loop ;
: rol  2dup lshift -rot negate 63 and rshift or ;
: ror  negate 63 and rol ;
: u/mod  0 swap um/mod ;
: /s  >r s>d r> sm/rem nip ;
: mods  >r s>d r> sm/rem drop ;
: f>s  fdup fabs 9223372036854775808e f< if f>d drop else fdrop 1 63 lshift then ;
)";

// Gforth cannot always tell a quotient that is too large from a division by zero.
std::string normalizeDivisionErrors(std::string output) {
  for (std::size_t at = 0; (at = output.find("!-11 ", at)) != output.npos;) output[at + 3] = '0';
  return output;
}

// Gforth notices an underflow late or never, and returns to whatever is on the return stack.
bool isUndefinedInGforth(const std::string& output) {
  return std::ranges::any_of(std::array{"!-4 ", "!-45 ", "!-25 "}, [&](const char* thrown) {
    return output.find(thrown) != output.npos;
  });
}

// Many programs share one process.
struct GforthTestCase : harness::TestCase {
  static constexpr int kPrograms = 50;

  explicit GforthTestCase(harness::RandomSource& random) {
    random.generateRepeated(kPrograms, [&] {
      programs.push_back(
          generateStages(random, {.isPortable = true, .interprets = random.drawOneIn(4)}));
    });
  }

  bool run() override {
    std::string script(kGforthPrelude);
    std::string hotglassOutput;
    int compared = 0;
    for (const Stages& program : programs) {
      const std::string output = runStages(program, {.mode = JitMode::Off}, true);
      if (isUndefinedInGforth(output)) continue;
      script += "marker start" + formatStages(program) + "start\n";
      hotglassOutput += output;
      ++compared;
    }
    const harness::TemporaryDirectory directory;
    const harness::ProcessResult gforthResult =
        harness::runProcess({"gforth", "--data-stack-size=8M", "--fp-stack-size=8M",
                             directory.write("random.fs", script), "-e", "bye"},
                            {.timeoutSeconds = 600});
    harness::requireEqual("Gforth's output", normalizeDivisionErrors(hotglassOutput),
                          normalizeDivisionErrors(gforthResult.output + gforthResult.errors));
    return compared > kPrograms / 2;
  }

  std::string describe() const override {
    std::string text;
    for (const Stages& program : programs) text += formatStages(program);
    return text;
  }

  std::vector<Stages> programs;
};

TEST(RandomPrograms, AgreeInEveryTier) {
  EXPECT_NO_THROW(harness::checkProperty<TierTestCase>(1200));
}

TEST(RandomBatches, AgreeWithGforth) {
  if (harness::isEmulated()) GTEST_SKIP() << "the interpreter is the same on every processor";
  if (harness::runProcess({"gforth", "--version"}).status != 0) GTEST_SKIP() << "needs gforth";
  EXPECT_NO_THROW(harness::checkProperty<GforthTestCase>(8));
}

}  // namespace
}  // namespace hotglass::forth
