// Each word set in each tier, the embedding interface, the command line, the prompt and the
// bootstrap.
#include "lang/forth/forth.h"

#include <gmock/gmock.h>

#include <thread>

#include "codegen/codegen.h"
#include "lang/forth/bootstrap/bootstrap.h"
#include "support/format.h"
#include "tests/support/process.h"
#include "tests/support/terminal.h"
#include "tests/support/tiers.h"

namespace hotglass::forth {
namespace {

using harness::runHotglass;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::Terminal;

const std::string kTests = HOTGLASS_SOURCE_DIR "/tests/lang/forth";
const std::string kSystem = HOTGLASS_SOURCE_DIR "/src/lang/forth/system";

std::vector<std::string> command(const harness::Tier& tier, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), tier.flags.begin(), tier.flags.end());
  arguments.insert(arguments.begin(), "forth");
  return arguments;
}

class EachTier : public ::testing::TestWithParam<harness::Tier> {};

TEST_P(EachTier, PassesTheChecksOfEachWordSet) {
  for (const std::string& path : harness::listFiles(kTests + "/words", ".fs")) {
    const harness::TemporaryDirectory directory;
    const auto run =
        runHotglass(command(GetParam(), {kTests + "/tester.fs", path, "-e", "#checks @ 5 > ."}),
                    {.input = "a\x1b[A\x1b[3;5~", .directory = directory.path()});
    EXPECT_EQ(run.errors, "") << path;
    EXPECT_THAT(run.output, EndsWith("-1 ")) << path;
  }
}

TEST_P(EachTier, RunsTheExamples) {
  for (const std::string& path : harness::listFiles(HOTGLASS_SOURCE_DIR "/examples/forth", ".fs")) {
    const std::string name = path.substr(path.rfind('/'), path.rfind('.') - path.rfind('/'));
    const auto run = runHotglass(command(GetParam(), {path}));
    EXPECT_EQ(run.output + run.errors, readFile(formatted("{}/examples{}.txt", kTests, name)));
  }
}

TEST_P(EachTier, SpeaksTheMinimalDialect) {
  const std::pair<std::string, std::string> kCases[] = {
      {"-7 2 / . 3 3 = 2 1 <", "-3 \nstack: 1 0\nwords: 0\n"},
      {": a 1 ; : a a a + ;\n:\nb begin a until ; a see b see =",
       "b: [0] call a [1] ?branch 0 [2] exit\n=: primitive\nstack: 2\nwords: 3\n"},
      {": f dup if 1 - recurse else . then ; see f",
       "f: [0] dup [1] ?branch 6 [2] lit 1 [3] - [4] call f [5] branch 7 [6] . [7] exit\n"
       "stack: empty\nwords: 1\n"},
      {"1 rot 2", "error: unknown word rot\nstack: 1\nwords: 0\n"},
      {"1 $10", "error: unknown word $10\nstack: 1\nwords: 0\n"},
      {"9223372036854775808", "error: unknown word 9223372036854775808\nstack: empty\nwords: 0\n"},
      {": f 1 + = ; 7 f", "error: stack underflow\nstack: 8\nwords: 1\n"},
      {": f begin 1 - 9 over / drop 0 until ; 5 5000 f",
       "error: division by zero\nstack: 5 0 9 0\nwords: 1\n"},
      {"3 : f if ;", "error: unbalanced control flow\nstack: 3\nwords: 0\n"},
      {"3 : f begin then ;", "error: unbalanced control flow\nstack: 3\nwords: 0\n"},
      {"3 if", "error: unbalanced control flow\nstack: 3\nwords: 0\n"},
      {"3 : f if 1", "error: unfinished definition\nstack: 3\nwords: 0\n"},
  };
  for (const auto& [input, output] : kCases) {
    const auto run = runHotglass(command(GetParam(), {"--minimal"}), {.input = input});
    EXPECT_EQ(run.output, output) << input;
    EXPECT_EQ(run.status, output.starts_with("error") ? 1 : 0) << input;
  }
}

TEST_P(EachTier, ReportsTheUsersWordsAndFiles) {
  const harness::TemporaryDirectory directory;
  directory.write("main.fs", "1 .\ninclude part.fs\n2 .\n");
  directory.write("part.fs", ": inner 0 / 1+ ;\n: outer s\" inner\" evaluate ;\n  5 outer\n");
  const auto run = runHotglass(command(GetParam(), {"main.fs"}), {.directory = directory.path()});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.output, "1 ");
  EXPECT_EQ(run.errors,
            "part.fs:1:11: error: division by zero\n"
            ": inner 0 / 1+ ;\n"
            "          ^\n"
            "  in inner at part.fs:1:11\n"
            "  in outer at part.fs:2:19\n"
            "  from part.fs:3:5\n"
            "  from main.fs:2:9\n");
}

INSTANTIATE_TEST_SUITE_P(Forth, EachTier, ::testing::ValuesIn(harness::getTiers()),
                         [](const auto& tier) { return tier.param.name; });

TEST(ForthCommand, GivesOutputErrorsAndStatus) {
  struct Case {
    std::string line;
    std::string output;
    std::string errors;
    int status;
  };
  const Case kCases[] = {
      {"$hotglass forth -e '1 .' -e '2 . bye' -e '3 .'", "1 2 ", "", 0},
      {"$hotglass forth -e 'next-arg type' word -e 'argc ? 3 (bye)'", "word1 ", "", 3},
      {"printf '#!/bin/x\\n1 arg type' > s; $hotglass run --lang forth s -e", "-e", "", 0},
      {"printf '\\xef\\xbb\\xbf: a\\t1 . ;\\r\\na' > a.fs; $hotglass a.fs", "1 ", "", 0},
      {R"(printf '\\ old Mac\r2 .\r' > a.fs; $hotglass a.fs)", "2 ", "", 0},
      {"printf 'pad 9 accept .\\nabc\\n2 .' | $hotglass forth", "3 2 ", "", 0},
      {R"(printf '\xef\xbb\xbf#!/bin/x -\n1 .' > a.fs; $hotglass forth a.fs -e 'include a.fs')",
       "1 1 ", "", 0},
      {R"(printf '\xef\xbb\xbf#!/bin/x -\n1 .' | $hotglass forth)", "1 ", "", 0},
      {R"(printf ': skip begin refill 0= until ; 1 . skip\n2 .' | $hotglass forth)", "1 ", "", 0},
      {R"(printf 'abcd\ref\r\ng' | $hotglass forth -e 'pad 2 accept . pad 9 accept . key emit')",
       "2 2 g", "", 0},
      {"echo '5 .' > a.fs; HOME=$PWD $hotglass forth -e 'include ~/a.fs'", "5 ", "", 0},
      {"$hotglass forth -e '1 . sh echo a'", "1 \na\n", "", 0},
      {"$hotglass forth -e '7 ~~'", "", "-e:1: <1> 7", 0},
      {R"(printf '1 .\n "a\nb' > a.fs; $hotglass a.fs)", "1 ",
       "a.fs:2:2: error: string has no closing quote", 1},
      {R"($hotglass forth -e '"a\0b" included')", "", "cannot contain a NUL byte", 1},
      {"echo '2 . .' | $hotglass forth -e '1 quit 3 .'", "2 1 ", "", 0},
      {"printf '1 .\\n swpa 2 .' | $hotglass forth", "1 ",
       "<stdin>:2:2: error: unknown word swpa; did you mean swap?", 1},
      {"$hotglass forth -e ': a 1 abort\" too big\" ; a'", "", "-e:1:7: error: too big", 1},
      {"$hotglass forth -e ': a 1 : b 2 ;'", "", "the definition at 1:3 has no ;", 1},
      {"$hotglass forth -e ': fact 1- fact ;'", "", "a word calls itself with recurse", 1},
      {"$hotglass forth -e ': a 1 2+; '", "", "is a space missing before ;?", 1},
      {"$hotglass forth -e '.\"hello\"'", "", "is a space missing after .\"?", 1},
      {"$hotglass forth -e ': a if 1 if then ;'", "", "what starts at 1:5 is still open", 1},
      {"$hotglass forth -e 'variable v 1 to v'", "", "it is not a value", 1},
      {"$hotglass forth -e '1.5 f.'", "", "a float needs an e", 1},
      {"printf '1 .\\n ( a\\n2 .' > a.fs; $hotglass a.fs", "1 ",
       "a.fs:2:2: warning: this is never closed", 0},
      {"printf '1 . 0 [if]\\n2 .' > a.fs; $hotglass a.fs", "1 ",
       "a.fs:1:7: warning: this is never closed", 0},
      {"$hotglass forth -e '42 throw'", "", "uncaught exception 42", 1},
      {"$hotglass forth -e ': a recurse ; a'", "", "times)", 1},
      {"$hotglass forth -e ': open 1'", "", "-e:1:3: error: unfinished definition", 1},
      {"$hotglass forth -e '65 0 block c! update'; head -c 2 blocks.fb", "A ", "", 0},
      {"echo 'marker m : a 0 @ ;' > a.fs; echo 'm marker m : a 0 @ ;' > b.fs; "
       "$hotglass forth a.fs b.fs -e a",
       "", "b.fs:1:18: error: invalid memory address", 1},
      {"$hotglass forth absent.fs", "", "absent.fs: No such file or directory", 1},
      {"echo 'include a.fs' > a.fs; $hotglass a.fs", "", "input nested too deeply", 1},
      {"$hotglass forth -e ': a begin 1 . again ; a' | head -c 4", "1 1 ", "", 0},
      {"$hotglass forth -e '1 .' > /dev/full", "", "No space left", 1},
      {"$hotglass forth -e 's\" /dev/full\" w/o open-file throw 1 swap emit-file'", "",
       "No space left", 1},
      {"$hotglass forth -e '1 . : a 2 0 ?do 1e dup loop ; see a see + see bl'",
       "1 \na: [0] lit 2 [1] lit 0 [2] ?do 6 [3] flit 1 [4] dup [5] loop 3 [6] exit\n"
       "+: primitive\nbl: constant 32\n",
       "", 0},
      {"printf '\\n: a\\n  1 ;\\nlocate a' > a.fs; $hotglass a.fs", "a.fs:2:3\n: a\n  1 ;\n", "",
       0},
  };
  for (const Case& each : kCases) {
    const harness::TemporaryDirectory directory;
    const auto run = harness::runShell(each.line, {.directory = directory.path()});
    EXPECT_EQ(run.output, each.output) << each.line;
    EXPECT_EQ(run.status, each.status) << each.line;
    EXPECT_EQ(run.errors.empty(), each.errors.empty()) << each.line << run.errors;
    EXPECT_THAT(run.errors, HasSubstr(each.errors)) << each.line;
  }
}

TEST(ForthCommand, ShowsMachineCode) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const auto run =
      runHotglass({"forth", "-e", ": a 12345 xor ; dis a xray a xray parse-name .jit"});
  EXPECT_EQ(run.errors, "");
  EXPECT_THAT(run.output, HasSubstr("12345 xor"));
  EXPECT_THAT(run.output, HasSubstr("system/parsing.fs"));
  EXPECT_THAT(run.output, HasSubstr("The JIT is on."));
}

// Types the keys at the next prompt.
bool answers(Terminal& terminal, std::string_view keys, std::string_view reply) {
  return terminal.answerPrompt("\n> ", keys, reply);
}

TEST(ForthPrompt, ShowsTheStackAndSurvivesErrors) {
  Terminal terminal({harness::getHotglassPath(), "forth"});
  ASSERT_TRUE(answers(terminal, ": square\n", "\n| "));
  terminal.typeKeys("dup * ;\n");
  ASSERT_TRUE(answers(terminal, "3 square 2e\n", "ok <1> 9 F:<1> 2."));
  ASSERT_TRUE(answers(terminal, ": broken sqaure ;\n", "did you mean square?"));
  ASSERT_TRUE(answers(terminal, "0 @\n", "invalid memory address"));
  ASSERT_TRUE(answers(terminal, "4 squ\t .\n", "16 ok"));
  ASSERT_TRUE(answers(terminal, std::string(Terminal::kUp) + " 7\n", "16 ok <1> 7"));
  ASSERT_TRUE(answers(terminal, Terminal::kCtrlD, ""));
  EXPECT_EQ(terminal.waitForExit(), 0) << terminal.getScreen();
}

TEST(ForthPrompt, StopsALoopAndReadsSingleKeys) {
  Terminal terminal({harness::getHotglassPath(), "forth", "--jit=eager", "-i", "-e",
                     ": spin 6 7 * . cr begin again ;"});
  ASSERT_TRUE(answers(terminal, "spin\n", "42"));
  terminal.typeKeys(Terminal::kCtrlC);
  ASSERT_TRUE(terminal.waitForText("interrupted"));
  ASSERT_TRUE(answers(terminal, "key? . cr key .\n", "0 \n"));
  terminal.typeKeys("A");
  ASSERT_TRUE(terminal.waitForText("65 ok"));
  ASSERT_TRUE(answers(terminal, "see spin bye\n", "spin: [0] lit 6"));
  EXPECT_EQ(terminal.waitForExit(), 0) << terminal.getScreen();
}

class Embedded : public ::testing::Test {
 protected:
  Ending evaluate(std::string text) { return forth_.evaluate(makeSource("host", std::move(text))); }

  Cell codeThrownBy(std::string text) {
    try {
      evaluate(std::move(text));
      return 0;
    } catch (const Error& error) {
      return error.code();
    }
  }

  std::string printed_;
  Input input_{stringFeed({})};
  Output output_{stringSink(printed_)};
  Streams streams_{input_, output_, output_};
  Forth forth_{{}, streams_};
};

TEST_F(Embedded, ExchangesValuesAndSharesNothing) {
  forth_.push(6);
  forth_.pushFloat(1.5);
  evaluate(": answer 7 * ; answer fdup f+");
  EXPECT_EQ(forth_.pop(), 42);
  EXPECT_EQ(forth_.popFloat(), 3);
  EXPECT_EQ(forth_.pop(), std::nullopt);
  EXPECT_FALSE(Forth({}, streams_).find("answer"));
}

TEST_F(Embedded, OutlivesErrorsAndBye) {
  EXPECT_EQ(codeThrownBy(": kept 1 ; 5 : lost nosuch ;"), kUndefinedWord);
  EXPECT_EQ(forth_.depth(), 0U);
  EXPECT_FALSE(forth_.find("lost"));
  EXPECT_EQ(evaluate("kept (bye) 2"), Ending::Bye);
  EXPECT_EQ(forth_.exitStatus(), 1);
  EXPECT_EQ(evaluate("kept"), Ending::Finished);
}

TEST_F(Embedded, CallsTheHostWhichCallsBack) {
  forth_.define("twice", [&] { return codeThrownBy("dup 0= 77 and throw 2*"); });
  evaluate(": sum 0 5000 1 do i twice + loop ; sum 0 ' twice catch");
  EXPECT_EQ(forth_.pop(), 77);
  EXPECT_EQ(forth_.pop(), 0);
  EXPECT_EQ(forth_.pop(), 5000 * 4999);
}

TEST_F(Embedded, IsInterruptedFromAnotherThread) {
  std::thread other;
  forth_.define("started", [&] {
    other = std::thread([&] { forth_.interrupt(); });
    return 0;
  });
  EXPECT_EQ(codeThrownBy(": spin started begin again ; spin"), kUserInterrupt);
  other.join();
}

TEST_F(Embedded, CompilesAChangedCompiler) {
  SourceList sources = readSystemSources(kSystem);
  for (auto& source : sources) {
    Source changed = *source;
    const std::string_view prefix = "'&' take if 10";
    const std::size_t at = changed.text.find(prefix);
    if (at != std::string::npos) changed.text.replace(at, prefix.size(), "'&' take if 8");
    source = std::make_shared<Source>(changed);
  }
  const Stage second = buildStage(builtInImage(), sources, {}, streams_);
  EXPECT_NE(second.image, builtInImage());
  EXPECT_TRUE(buildStage(second.image, sources, {}, streams_).image == second.image);

  Forth changed({}, streams_, second.image);
  changed.evaluate(makeSource("host", ": octal &17 ; octal"));
  EXPECT_EQ(changed.pop(), 15);
}

TEST_F(Embedded, RefusesASystemThatLeansOnItsBuilder) {
  EXPECT_THROW(buildStage(builtInImage(), {makeSource("a.fs", ": a 1 . ;")}, {}, streams_),
               std::runtime_error);
}

TEST(ForthBootstrap, ReachesAFixedPointNatively) {
  const auto run = runHotglass({"bootstrap"});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.output, EndsWith("stages 2 and 3 are identical\n"));
  if (codegen::hasBackend()) {
    EXPECT_THAT(run.output, Not(HasSubstr("ms  0\n")));
  }
}

}  // namespace
}  // namespace hotglass::forth
