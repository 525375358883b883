// Random programs that stress the optimizer's abstract state: the nonzero ranges that scans
// produce, and the cell values after straight-line code.
#include <gtest/gtest.h>

#include "support/format.h"
#include "tests/support/brainfuck/comparison.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::brainfuck {
namespace {

using harness::RandomSource;

std::string move(int cells) { return std::string(std::abs(cells), cells > 0 ? '>' : '<'); }
std::string at(int offset, const std::string& text) { return move(offset) + text + move(-offset); }

// Returns a loop that scans in one direction and back, until it reads a zero.
std::string generateScanLoop(RandomSource& random, int stride) {
  const auto work = [&] {
    const std::string change = random.chooseAmong({"", "[-]", "+", "-", ","});
    return at(stride * (random.drawBelow(5) - 2), change) +
           move(random.chooseAmong({0, -stride, -stride}));
  };
  const int start = random.chooseAmong({0, stride, 1});
  std::string text =
      "[" + (random.drawOneIn(4) ? work() : "") + move(start) + "[" + move(stride) + "]";
  text += work();
  text += "[" + move(-stride) + "]" + (random.drawOneIn(3) ? work() : "");
  return text + move(stride - start) + ",]";
}

// Returns scans in alternating directions, with writes that add or remove zeros between them.
std::string generateScans(RandomSource& random, int stride, int depth) {
  std::string text;
  random.generateRepeated(2 + random.drawBelow(6), [&] {
    const int step = random.drawOneIn(8) ? random.chooseAmong({1, -1, 2, -2}) : stride;
    const std::string change = random.chooseAmong({"[-]", "+", "-", "[-]+", ","});
    const std::string work =
        at(random.chooseAmong({stride, stride, 1}) * (random.drawBelow(5) - 2), change);
    text += move(random.chooseAmong({0, 0, 0, stride, stride, stride, 2 * stride, 1, -stride}));
    text +=
        "[" + (random.drawOneIn(4) ? work : "") + move(step) + "]" + random.chooseAmong({"", "+"});
    if (random.drawOneIn(2))
      text += at(stride * (random.drawBelow(5) - 3) + (random.drawOneIn(6) ? 1 : 0), change);
    if (random.drawOneIn(8)) text += at(1, "[-" + work + "]");
    if (depth > 0 && random.drawOneIn(5))
      text += at(1, "[" + generateScans(random, -stride, depth - 1) + "[-]]");
    if (random.drawOneIn(6)) text += generateScanLoop(random, stride);
    if (!random.drawOneIn(3)) stride = -stride;
  });
  return text;
}

std::string generateScanProgram(RandomSource& random) {
  std::string text;
  for (int cell = 0; cell < 60; ++cell) text += ",>";
  return text + move(-30) + generateScans(random, random.chooseAmong({1, 2, 3, -2}), 2) + "+++";
}

std::string generateArithmetic(RandomSource& random, int depth) {
  std::string text;
  random.generateRepeated(1 + random.drawBelow(14), [&] {
    const int cell = random.drawBelow(5);
    const auto addTo = [&] {
      return at((cell + 1 + random.drawBelow(4)) % 5 - cell,
                random.chooseAmong({"+", "+", "-", "++"}));
    };
    const std::string multiplier = "[-" + addTo() + (random.drawOneIn(2) ? addTo() : "") + "]";
    if (depth > 0 && random.drawOneIn(6)) {
      text += at(cell, "[" + at(-cell, generateArithmetic(random, depth - 1)) + "[-]]");
    } else {
      text +=
          at(cell, random.drawOneIn(2) ? multiplier
                                       : random.chooseAmong({"[-]", "[-]", "+", "--", ".", ","}));
    }
  });
  return text;
}

std::string generateArithmeticLoop(RandomSource& random) {
  return std::string(24, '+') + "[-" + at(1, generateArithmetic(random, 2)) + "]";
}

template <std::string (*kGenerate)(RandomSource&)>
struct AbstractStateTestCase : harness::TestCase {
  explicit AbstractStateTestCase(RandomSource& random)
      : tier(harness::generateTier(random)),
        dialect{.cellBits = random.chooseAmong({8, 8, 16, 32}),
                .endOfInput = EndOfInput::Zero,
                .cellsEachSide = 1024},
        text(kGenerate(random)) {
    random.generateRepeated(100, [&] {
      input += static_cast<char>(random.drawOneIn(7) ? 0 : 1 + random.drawBelow(2));
    });
  }

  bool run() override { return compareTiers(text, dialect, input, {&tier, 1}, false); }

  std::string describe() const override {
    return formatted("{} with cells of {} bits and the input {}\n{}\n", tier.name, dialect.cellBits,
                     testing::PrintToString(input), text);
  }

  harness::Tier tier;
  Dialect dialect;
  std::string text;
  std::string input;
};

TEST(RandomPrograms, InvalidateNonzeroRanges) {
  EXPECT_NO_THROW(harness::checkProperty<AbstractStateTestCase<generateScanProgram>>(1000));
}

TEST(RandomPrograms, AgreeAfterBlockSimplification) {
  EXPECT_NO_THROW(harness::checkProperty<AbstractStateTestCase<generateArithmeticLoop>>(500));
}

}  // namespace
}  // namespace hotglass::brainfuck
