// Every tier against the naive interpreter, and against what the language promises.
#include "lang/brainfuck/machine.h"

#include <gmock/gmock.h>

#include <thread>

#include "tests/support/brainfuck/comparison.h"
#include "tests/support/brainfuck/random_program.h"

namespace hotglass::brainfuck {
namespace {

using harness::getTiers;
using harness::Tier;
using ::testing::HasSubstr;

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

Dialect makeShortTapeDialect(int cellBits) { return {.cellBits = cellBits, .cellsEachSide = 1024}; }

TEST(Brainfuck, ReportsOutOfBoundsPointerInEveryTier) {
  for (std::string text :
       {std::string("+[>+.]"), std::string("+[[>]+.[<]>]"), std::string("+[>[>]+]"),
        std::string("+[->+]"), std::string("+[>>+>>-.]"), std::string("-[[->+<]>.]"),
        "+[." + repeated(">", 20000) + "+]", std::string(">-[[>]+[<]>-]"),
        std::string("+[.+++++++++>+++<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>[-]>[-]>]")}) {
    for (int side = 0; side < 2; ++side) {
      for (const int bits : {8, 32}) {
        const Dialect dialect{.cellBits = bits, .cellsEachSide = 100};
        const Result expected = run(text, dialect, getTiers().front().options);
        ASSERT_THAT(expected.error, HasSubstr("tape")) << text;
        for (const Tier& tier : getTiers()) {
          const Result result = run(text, dialect, tier.options);
          EXPECT_EQ(result.output + result.error, expected.output + expected.error) << tier.name;
        }
        if (!codegen::hasBackend()) continue;
        const harness::ProcessResult built = buildAndRun(text, dialect);
        EXPECT_EQ(built.output, expected.output) << text;
        EXPECT_THAT(built.errors, HasSubstr("tape"));
      }
      text = mirrorProgram(text);
    }
  }
}

TEST(Brainfuck, LoopSummariesKeepBoundsChecks) {
  constexpr int kCells = 40;
  // The last loop moves the pointer farther in later iterations than in the first.
  for (const char* loop :
       {"[->-[>+>>]>[+[-<+>]>+>>]<<<<<]", "[->>+<[->-]>[->+>]<<<]", "[->>[>>+[->]<<<[-]]+<<]"}) {
    for (int start = kCells - 9; start <= kCells; ++start) {
      const std::string text = repeated(">", start) + ",>,<" + loop;
      for (const std::string& each : {text, mirrorProgram(text)}) {
        EXPECT_TRUE(compareTiers(each, {.cellsEachSide = kCells}, "\xC8\x1E", getTiers(), false));
      }
    }
  }
}

// Each loop has billions of iterations and runs 8 times, so the test ends only if it is solved.
TEST(Brainfuck, SolvesLoopsInClosedForm) {
  const std::pair<std::string, std::uint32_t> cases[] = {
      {"-[--->++<]>", 0xAAAAAAAA},
      {"--[-->+<]>", 0x7FFFFFFF},
      {"-[->[-]+++>+<<]>>", 0xFFFFFFFF},
      {"->---<[->[->+>+<<]>>[-<<+>>]<<<]>>", 3},
      {"->-->---<<[->[->[->+>+<<]>>[-<<+>>]>+<<<<]>>>>[-<<<<+>>>>]<<<<<]>>>", 0xFFFFFFFA},
      {"->------<[->>+<[->-]>[->>+<]<<<]>>>>", 5},
      {"->++++++++++<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>>>", 429496729},
      {"->+++++++<[->>+<-[>>>]>[[<+>-]>+>>]<<<<<]>>", 3},
      {"->+++++++<[>>>>+<<[->+>[-]<<]>[-<+>]>[-<<<[->+>+<<]>>[-<<+>>]>>+<]<<-<<-]>>>>>", 613566757},
  };
  for (const auto& [loop, value] : cases) {
    // Prints 1 if the cell has that value, built from its bits in the cells to the right.
    std::string test = "," + loop;
    test += repeated(">", 8);
    for (int bit = 31; bit >= 0; --bit) test += "[->++<]>[-<+>]<" + repeated("+", value >> bit & 1);
    test += "[-<<<<<<<<->>>>>>>>]+<<<<<<<<[[-]>>>>>>>>-<<<<<<<<]>>>>>>>>.>>>>";
    const std::string text = repeated(test, 8);
    const std::string expected(8, '\1');
    for (const Tier& tier : getTiers()) {
      EXPECT_EQ(run(text, makeShortTapeDialect(32), tier.options).output, expected)
          << loop << tier.name;
    }
    if (codegen::hasBackend()) {
      EXPECT_EQ(buildAndRun(text, makeShortTapeDialect(32)).output, expected) << loop;
    }
  }
}

TEST(Brainfuck, ScanTransferIsMultiplication) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const std::string text = "->>" + repeated("+>", 500) + "<[<]<[->>[>]>+<<[<]<]>>[>]>+[[-]<+>]<.";
  EXPECT_EQ(run(text, makeShortTapeDialect(32), {}).output, std::string(1, '\0'));
}

TEST(Brainfuck, DeepAndLongProgramsRun) {
  const std::string deep = "+" + repeated("[>+", 3000) + "." + repeated("-<[-]]", 3000);
  const std::string wide = "+++[" + repeated(">+.>,[-<++>]<<", 400) + "-]" + repeated("+.>", 1500);
  for (const std::string& text : {deep, wide}) {
    EXPECT_TRUE(compareTiers(text, {.cellsEachSide = 4096}, "input", getTiers(), true));
  }
}

TEST(Brainfuck, OnlyHotLoopsAreCompiled) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  EXPECT_EQ(run(repeated("+++[>.<-]", 100), makeShortTapeDialect(8), {}).stats.compilations, 0);
  const Result hot = run("-[>.<-]", makeShortTapeDialect(16), {.threshold = 1000});
  EXPECT_EQ(hot.stats.compilations, 1);
  EXPECT_EQ(hot.output.size(), 65535);
}

TEST(Brainfuck, RecompilesWhenOmittedLoopRuns) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const std::string text = ",[-[[-]>" + repeated("+.", 10) + "<],]";
  const std::string input = std::string(50, '\1') + std::string(500, '\2');
  const Result result = run(text, makeShortTapeDialect(8), {.threshold = 10}, input + '\0');
  EXPECT_EQ(result.output.size(), 5000);
  EXPECT_EQ(result.stats.retirements, 1);
}

TEST(Brainfuck, AHostCanInterruptAnyLoop) {
  for (const char* text : {"+[]", "+[--]", "+[>+<]", "+[[>]<[<]>]", "+[,.+[-]+]"}) {
    for (const Tier& tier : getTiers()) {
      Output output([](std::string_view) { return 0; });
      Input input(stringFeed(""));
      Machine machine(makeSource("p.b", text), {}, {input, output, output}, tier.options);
      const std::jthread host([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        machine.interrupt();
      });
      EXPECT_EQ(machine.run(), Machine::Ending::Interrupted) << text << tier.name;
    }
  }
}

TEST(Brainfuck, ReadsPastEndOnlyIfInputIsResumable) {
  for (const Tier& tier : getTiers()) {
    for (const bool isResumable : {false, true}) {
      std::string printed;
      Output output(stringSink(printed));
      Input input([readCount = 0](std::span<char> buffer) mutable {
        buffer[0] = 'a';
        return ++readCount % 2;
      });
      Machine machine(makeSource("p.b", "-[>[-],.<-]"), {}, {input, output, output}, tier.options);
      machine.setInputResumable(isResumable);
      machine.run();
      EXPECT_EQ(std::ranges::count(printed, 'a'), isResumable ? 128 : 1) << tier.name;
    }
  }
}

TEST(Brainfuck, OutputIsFlushedBeforeEachRead) {
  for (const Tier& tier : getTiers()) {
    std::string events;
    Output output(stringSink(events));
    Input input([&](std::span<char> buffer) {
      events += '?';
      buffer[0] = 'a';
      return 1;
    });
    Machine(makeSource("p.b", "+++++[>,.<-]"), {}, {input, output, output}, tier.options).run();
    EXPECT_EQ(events, repeated("?a", 5)) << tier.name;
  }
}

}  // namespace
}  // namespace hotglass::brainfuck
