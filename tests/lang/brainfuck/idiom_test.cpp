// Each named optimization applies to a small program, and disabling it preserves results.
#include "lang/brainfuck/idiom.h"

#include <gtest/gtest.h>

#include "support/format.h"
#include "tests/support/brainfuck/comparison.h"
#include "tests/support/brainfuck/random_program.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::brainfuck {
namespace {

constexpr Dialect kDialect{.cellsEachSide = 1024};

// Programs read their operands, so that the compiler cannot fold them.
constexpr const char* kInput = "\xC8\x07\x05\x03";

// The switch has no default, so that each new idiom needs an example.
std::string getExampleProgram(Idiom idiom) {
  switch (idiom) {
    case Idiom::MultiplyLoop: return ",[--->++<]>.";
    case Idiom::RunOnceLoop: return ",[>+<[-]]>.";
    case Idiom::BlockSimplification: return ",[>[-]>[-]<<[->+>+<<]>>[-<<+>>]<.<-]";
    case Idiom::LoopSummary: return ",>,<[->[->+>+<<]>>[-<<+>>]<<<]>>.";
    case Idiom::PeriodicSummary: return ",>,<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>>.>.";
    case Idiom::JumpThreading: return ",>[-]+<[>-<.[-]]>[->+.<]";
    case Idiom::DecrementChain: return ",[->+<[->+<[->+<[->+<[.[-]]]]]]>.";
    case Idiom::ScanTransfer: return ",>>,>,>,[<]<[->>[>]>+<<[<]<]>>[>]>.";
    case Idiom::NonzeroRange: return ",>>,>>,<<<<[>>]+[<<]>>.";
    case Idiom::CarriedScanRange: return ">,>,>,<<[[>],.[<]>-]";
    case Idiom::VectorScan: return ",>,>,[<]>.";
    case Idiom::LoopUnrolling: return ",>>>>>>>>>>>>,[<<<<<<<<<<<<]+.";
    case Idiom::CarriedCells: return ",[-[->>+<<]>>]<<.";
  }
  return {};
}

IdiomSet makeIdiomSet(std::size_t index) { return IdiomSet().set(index); }

// Eager mode compiles a loop before it is warm, so only the interpreter simplifies blocks.
std::uint64_t countHits(std::size_t index, IdiomSet disabled) {
  const auto idiom = static_cast<Idiom>(index);
  const runtime::Options options{.mode = idiom == Idiom::BlockSimplification
                                             ? runtime::JitMode::Off
                                             : runtime::JitMode::Eager};
  return run(getExampleProgram(idiom), kDialect, options, kInput, disabled).idiomHitCounts[index];
}

TEST(Idioms, CountHitsUnlessDisabled) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  for (std::size_t index = 0; index < kIdiomNames.size(); ++index) {
    EXPECT_GT(countHits(index, {}), 0) << kIdiomNames[index];
    EXPECT_EQ(countHits(index, makeIdiomSet(index)), 0) << kIdiomNames[index];
  }
}

TEST(Idioms, PreserveResultsOfExamples) {
  for (std::size_t index = 0; index < kIdiomNames.size(); ++index) {
    SCOPED_TRACE(kIdiomNames[index]);
    const std::string text = getExampleProgram(static_cast<Idiom>(index));
    for (const IdiomSet disabled : {IdiomSet(), makeIdiomSet(index)}) {
      EXPECT_TRUE(compareTiers(text, kDialect, kInput, harness::getTiers(), true, disabled));
    }
  }
}

struct IdiomSubsetTestCase : harness::TestCase {
  explicit IdiomSubsetTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)), text(generateProgram(random, kDialect.cellsEachSide)) {
    for (std::size_t i = 0; i < disabled.size(); ++i) disabled[i] = random.drawOneIn(3);
  }

  bool run() override { return compareTiers(text, kDialect, kInput, {&tier, 1}, false, disabled); }

  std::string describe() const override {
    std::string options = tier.name;
    for (std::size_t i = 0; i < disabled.size(); ++i) {
      if (disabled[i]) options += formatted(" --disable-idiom {}", kIdiomNames[i]);
    }
    return formatted("{} with the input {}\n{}\n", options, testing::PrintToString(kInput), text);
  }

  harness::Tier tier;
  std::string text;
  IdiomSet disabled;
};

TEST(Idioms, PreserveResultsOfRandomPrograms) {
  EXPECT_NO_THROW(harness::checkProperty<IdiomSubsetTestCase>(1000));
}

}  // namespace
}  // namespace hotglass::brainfuck
