// Random programs, in the naive interpreter against the real one, compiled code and executables.
#include <gtest/gtest.h>

#include "support/format.h"
#include "tests/support/brainfuck/comparison.h"
#include "tests/support/brainfuck/random_program.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::brainfuck {
namespace {

struct ProgramTestCase : harness::TestCase {
  explicit ProgramTestCase(harness::RandomSource& random)
      : tier(harness::generateTier(random)),
        dialect{.cellBits = random.chooseAmong({8, 8, 8, 16, 32}),
                .endOfInput = static_cast<EndOfInput>(random.drawBelow(3)),
                .cellsEachSide = random.chooseAmong<std::size_t>({1024, 1024, 1024, 160, 64, 24})},
        buildsExecutable(random.drawOneIn(32)) {
    random.generateRepeated(12, [&] {
      input += static_cast<char>(random.drawBelow(random.chooseAmong({11, 11, 256})));
    });
    text = generateProgram(random, dialect.cellsEachSide);
  }

  bool run() override { return compareTiers(text, dialect, input, {&tier, 1}, buildsExecutable); }

  std::string describe() const override {
    constexpr const char* kEofOptions[] = {"unchanged", "zero", "minus-one"};
    std::string bytes;
    for (const unsigned char byte : input) bytes += formatted("\\x{:02x}", byte);
    return formatted(
        "With {} cells on each side:\n"
        "printf '{}' | hotglass bf {} --cell-bits {} --eof {} --dump-tape -e '{}'\n",
        dialect.cellsEachSide, bytes, tier.name, dialect.cellBits,
        kEofOptions[static_cast<int>(dialect.endOfInput)], text);
  }

  harness::Tier tier;
  Dialect dialect;
  bool buildsExecutable;
  std::string input;
  std::string text;
};

TEST(RandomPrograms, AgreeInEveryTier) {
  EXPECT_NO_THROW(harness::checkProperty<ProgramTestCase>(6000));
}

}  // namespace
}  // namespace hotglass::brainfuck
