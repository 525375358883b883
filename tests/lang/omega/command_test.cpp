// hotglass omega, as people run it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/process.h"
#include "tests/support/terminal.h"

namespace hotglass::harness {
namespace {

using ::testing::HasSubstr;
using testing::Terminal;

TEST(OmegaCommand, RunsFilesAndCodeInOrder) {
  const TemporaryDirectory directory;
  const std::string unit = directory.write("tools.om", "[ 2 * ] :double");
  const std::string file =
      directory.write("p.om", "\xEF\xBB\xBF# é\r\ndouble\t. \"a\r\nb\" . args .");
  const ProcessResult outcome =
      runHotglass({"omega", "--root", unit, "--arg", "x", "-e", "4", file, "-e", "'double see 9"});
  EXPECT_EQ(outcome.output, "8\n\"a\\nb\"\n[ \"x\" ]\n  double (root) [ 2 * ]\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(runHotglass({directory.write("a.om", "args ."), "-e", "y"}).output,
            "[ \"-e\" \"y\" ]\n");
  EXPECT_EQ(runHotglass({"omega"}, {.input = "1 2\n+ . back"}).output, "3\n");
}

TEST(OmegaCommand, PointsAtTheWordThatFailed) {
  const ProcessResult outcome = runHotglass({"omega"}, {.input = "1 .\n[ \"x\" inc ] :f\nf 2 ."});
  EXPECT_EQ(outcome.output, "1\n");
  EXPECT_THAT(outcome.errors, HasSubstr("<stdin>:2:7: error: + needs numbers"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(runHotglass({"omega", "-e", "1 . [ 2"}).errors,
              HasSubstr("1:5: error: a [ is never"));
}

TEST(OmegaCommand, EndsWithItsFirstTabOrItsOutput) {
  EXPECT_EQ(
      runHotglass({"omega", "-e", "[ [ 1 ] [ [ 99 sleep ] try drop ] while ] tab-start"}).status,
      0);
  const std::string forever = "$hotglass omega -e '[ 1 ] [ [ 1 . ] try drop ] while'";
  const ProcessResult piped = runShell("trap '' PIPE; " + forever + " | head -1");
  EXPECT_EQ(piped.output + piped.errors, "1\n");
  const ProcessResult full = runShell(forever + " >/dev/full");
  EXPECT_THAT(full.errors, HasSubstr("cannot write the output"));
  EXPECT_EQ(full.status, 1);
}

TEST(OmegaCommand, ReadsTerminalAgainAfterEndOfFile) {
  Terminal terminal(
      {getHotglassPath(), "omega", "-e", "read-line read-all read-line read-all 5 list ."});
  const std::string ctrlD(Terminal::kCtrlD);
  terminal.typeKeys(ctrlD + "a\n" + ctrlD + "b\nc\n" + ctrlD);
  EXPECT_TRUE(terminal.waitForText(R"([ 0 "a\n" "b" 1 "c\n" ])")) << terminal.getScreen();
  EXPECT_EQ(terminal.waitForExit(), 0);
}

TEST(OmegaCommand, HasAPromptThatEditsAndSurvives) {
  Terminal terminal({getHotglassPath(), "omega"});
  const auto answers = [&](const std::string& keys, std::string_view answer) {
    return terminal.answerPrompt("> ", keys, answer);
  };
  const std::string ctrlC(Terminal::kCtrlC);
  ASSERT_TRUE(answers("[ dup dup\n", "..."));
  ASSERT_TRUE(answers("* * ] :cubed\n", "omega"));
  ASSERT_TRUE(answers("5 cub\t.\n", "125\n"));
  ASSERT_TRUE(answers(std::string(Terminal::kUp) + " 6 cubed .\n", "125\n216\n"));
  ASSERT_TRUE(answers("nonsense" + ctrlC, "^C\n"));
  ASSERT_TRUE(answers("77 0 :cubed 7 cubed 111 sq . [ 1 ] [ ] while\n", "12321\n"));
  terminal.typeKeys(ctrlC);
  ASSERT_TRUE(terminal.waitForText("  ! interrupted\n"));
  ASSERT_TRUE(answers("depth 7 + cubed .\n", "343\n"));
  ASSERT_TRUE(answers(std::string(Terminal::kCtrlD), ""));
  EXPECT_EQ(terminal.waitForExit(), 0) << terminal.getScreen();
}

}  // namespace
}  // namespace hotglass::harness
