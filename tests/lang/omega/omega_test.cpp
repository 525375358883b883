// omega through its Instance: every tier must give what the interpreter gives.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "lang/omega/heap/heap.h"
#include "lang/omega/instance.h"
#include "runtime/observer.h"
#include "support/format.h"
#include "tests/support/process.h"
#include "tests/support/tiers.h"

namespace hotglass::omega {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using harness::kIsSanitized;

class Omega {
 public:
  explicit Omega(runtime::Options options = {}, std::string input = {})
      : input_(stringFeed(std::move(input))),
        instance(std::move(options), {input_, output_, output_}) {}

  // What it prints, and then any failure as "error: MESSAGE".
  std::string run(std::string code, bool withPlace = false) {
    try {
      instance.run(makeSource("test", std::move(code)));
    } catch (const ProgramError& error) {
      printed_ += withPlace ? error.report() : formatted("error: {}\n", error.what());
    }
    return std::exchange(printed_, {});
  }

  std::string type(std::string line) {
    instance.runLine(makeSource("prompt", std::move(line)));
    return std::exchange(printed_, {});
  }

 private:
  std::string printed_;
  Output output_{stringSink(printed_)};
  Input input_;

 public:
  Instance instance;
};

struct Events : runtime::Observer {
  void deoptimized(const runtime::Code&, const codegen::Safepoint&) override { ++exits; }
  void bailedOut(std::string_view, std::string_view reason) override { bailoutReason = reason; }

  std::atomic<int> exits = 0;
  std::string bailoutReason;
};

std::size_t residentBytes() {
  const std::string pages = readFile("/proc/self/statm");
  return std::stoul(pages.substr(pages.find(' '))) * sysconf(_SC_PAGESIZE);
}

// Sanitizers hold on to freed memory, and an emulator to its translations.
void expectFlatSince(std::size_t before) {
  if (kIsSanitized || harness::isEmulated()) return;
  EXPECT_LT(residentBytes(), before + (24 << 20));
}

struct Case {
  std::string code;
  std::string expected;
};

// A case is lines of code that start with "> ", and then what they print.
std::vector<Case> casesIn(const std::string& file) {
  Input lines(stringFeed(readFile(HOTGLASS_SOURCE_DIR "/tests/lang/omega/" + file)));
  std::vector<Case> cases;
  bool isInCode = false;
  for (std::string line; lines.readLine(line);) {
    const bool wasInCode = std::exchange(isInCode, line.starts_with("> "));
    if (isInCode && !wasInCode) cases.emplace_back();
    if (isInCode) {
      cases.back().code += line.substr(2) + "\n";
    } else if (!line.empty() && !line.starts_with("# ")) {
      cases.back().expected += line + "\n";
    }
  }
  return cases;
}

class EveryTier : public testing::TestWithParam<harness::Tier> {
 protected:
  static void expectCases(const std::string& file) {
    const std::vector<Case> cases = casesIn(file);
    ASSERT_GT(cases.size(), 30U);
    for (const Case& each : cases) {
      EXPECT_EQ(Omega(GetParam().options).run(each.code), each.expected) << each.code;
    }
  }
};

TEST_P(EveryTier, KnowsTheWords) { expectCases("words.txt"); }

TEST_P(EveryTier, SurvivesWrongGuesses) { expectCases("speculation.txt"); }

TEST_P(EveryTier, RejectsRangeOverMemoryLimit) {
  const std::size_t length = Heap::getMaxListLength() + 1;
  const std::string code =
      formatted("[ 0 swap range len ] :f 5000 [ 3 f drop ] times {} f .", length);
  EXPECT_THAT(Omega(GetParam().options).run(code), testing::StartsWith("error: "));
}

TEST_P(EveryTier, CanBeInterruptedInALoop) {
  for (const char* loop :
       {"[ 1 ] [ ] while", "[ [ 1 ] [ ] while ] do", "1000000 sleep",
        "[ [ 1 ] [ ] while ] tab-start tab-wait", R"("[ 1 ] [ ] while" "u" unit!)"}) {
    Omega omega(GetParam().options);
    std::thread interrupter([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      omega.instance.interrupt();
    });
    EXPECT_THAT(omega.run(loop), HasSubstr("interrupted"));
    interrupter.join();
    EXPECT_EQ(omega.run("1 2 + ."), "3\n");
  }
}

INSTANTIATE_TEST_SUITE_P(Omega, EveryTier, testing::ValuesIn(harness::getTiers()),
                         [](const auto& tier) { return tier.param.name; });

TEST(Omega, RunsTheExamples) {
  const auto paths = harness::listFiles(HOTGLASS_SOURCE_DIR "/examples/omega", ".om");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string printed = Omega({}, "one two\ntwo\n").run(readFile(path));
    EXPECT_THAT(printed, testing::Not(HasSubstr("error: "))) << path;
    EXPECT_FALSE(printed.empty()) << path;
  }
}

TEST(Omega, RefusesWhatIsPastItsLimits) {
  Omega omega;
  EXPECT_EQ(omega.run("[ [ 1 ] [ 1 ] while ] try drop empty"), "! the stack is full\n");
  EXPECT_EQ(omega.run("[ 1 2 3 4 5 { a b c d e } f ] :f f"), "error: too many local names\n");
  EXPECT_EQ(omega.run("[ 'g get timeit ] :g g"), "error: this nests too deep\n");
  EXPECT_EQ(omega.run(std::string(100'000, '[')), "error: the brackets are nested too deep\n");
  EXPECT_EQ(omega.run("empty [ { n } n [ n dec down n + ] [ 0 ] if ] :down 100000 down ."),
            "5000050000\n");
  EXPECT_EQ(omega.run("[ ] 300000 [ 1 list ] times dup str len . 1 list tab-start tab-wait len ."),
            "1200003\n1\n");
}

TEST(Omega, MakesGarbageInFlatMemory) {
  for (const auto mode : {runtime::JitMode::Off, runtime::JitMode::Auto}) {
    Omega omega({.mode = mode});
    const std::size_t before = residentBytes();
    EXPECT_EQ(omega.run(R"(0 100 range { queue }
        0 400000 [ { i } queue rest i str >sym i 2 70 ^ * 2 list append ->queue ] for
        0 0 40000 [ str " +" cat eval ] for .  queue last first .)"),
              "799980000\n'399999\n");
    expectFlatSince(before);
  }
}

TEST(Omega, RunsQueuesInBoundedMemory) {
  for (const auto mode : {runtime::JitMode::Off, runtime::JitMode::Auto}) {
    Omega omega({.mode = mode});
    const std::size_t before = residentBytes();
    EXPECT_EQ(omega.run(R"(0 5000 range 0 500000 [ str 100 pad append rest ] for first trim .
        "" 4000 pad 500000 [ "0123456789" swap cat 0 4000 slice ] times len .)"),
              "\"495000\"\n4000\n");
    expectFlatSince(before);
  }
}

TEST(Omega, ReportsWholeMessageWithNul) {
  EXPECT_EQ(Omega().run(R"("a" 0 chr cat "b" cat fail)"), "error: a\\0b\n");
  EXPECT_THAT(Omega().run(R"("1" 0 chr cat "2" cat >num)", true), HasSubstr("number: 1\\02\n"));
}

TEST(Omega, RejectsPathWithNul) {
  const harness::TemporaryDirectory directory;
  const std::string path = directory.write("file", "original");
  Omega omega;
  omega.instance.setArguments({path + '\0' + "suffix"});
  EXPECT_THAT(omega.run("args first read-file"), HasSubstr("NUL"));
  EXPECT_THAT(omega.run(R"("new" args first write-file)"), HasSubstr("NUL"));
  EXPECT_THROW(omega.instance.addRootFile(directory.write("unit", "") + '\0'), ProgramError);
  EXPECT_EQ(readFile(path), "original");
}

TEST(Omega, ReadsInputAndFiles) {
  const harness::TemporaryDirectory directory;
  Omega omega({}, "a\r\nb\nrest\nof it");
  omega.instance.setArguments({directory.path() + "/file", "x"});
  EXPECT_EQ(omega.run("read-line . . read-line . . read-all . read-line ."),
            "1\n\"a\"\n1\n\"b\"\n\"rest\\nof it\"\n0\n");
  EXPECT_EQ(omega.run(R"("a" 0 chr cat args first write-file args first read-file len .)"), "2\n");
  EXPECT_THAT(omega.run(R"("" args first "/x" cat write-file)"), HasSubstr("cannot write"));
  EXPECT_THAT(omega.run(R"(args first "x" cat read-file)"), HasSubstr("cannot read"));
}

TEST(Omega, RebuildsRootFromItsFiles) {
  const harness::TemporaryDirectory directory;
  Omega omega;
  omega.instance.addRootFile(directory.write("base.om", "2 :k \"base\" say"));
  omega.instance.addRootFile(directory.write("top.om", "k 10 * :m"));
  EXPECT_EQ(omega.run("m ."), "base\n20\n");
  directory.write("top.om", "k 11 * :m");
  EXPECT_EQ(omega.run("rebuild m ."), "22\n");
  directory.write("base.om", "3 :k\n  oops");
  EXPECT_THAT(omega.run("rebuild", true),
              HasSubstr("base.om:2:3: error: root unchanged, base: oops isn't defined"));
  EXPECT_EQ(omega.run("k . m ."), "2\n22\n");
}

TEST(Omega, UndoesLinesAtThePrompt) {
  Omega omega;
  EXPECT_EQ(omega.type("back"), "  there is nothing to go back to\n");
  omega.type("1 5 :x 9 { y }");
  omega.type("2 6 :x");
  EXPECT_EQ(omega.type("x . drop 7 :x y"), "6\n  ! y isn't defined\n");
  EXPECT_EQ(omega.type("x . depth ."), "6\n2\n");
  EXPECT_EQ(omega.type("8 back"), "  rewound 1\n");
  EXPECT_EQ(omega.type("x . depth ."), "5\n1\n");
  EXPECT_EQ(omega.type("back back"), "  rewound 1\n");
  EXPECT_EQ(omega.type("'x defined? ."), "0\n");
  EXPECT_EQ(omega.type("redo redo"), "  redone 2\n");
  omega.type("back");
  omega.type("3");
  EXPECT_EQ(omega.type("redo"), "  nothing to redo\n");
  for (int line = 0; line < 100; ++line) omega.type("0 9000 range");
  EXPECT_EQ(omega.type("100 [ back ] times"), "  rewound 64\n");
  EXPECT_EQ(omega.type("depth . dup last ."), "38\n8999\n");
}

TEST(Omega, ExchangesValuesWithItsHost) {
  Omega omega;
  omega.instance.push("ab");
  omega.instance.push(5);
  omega.run("pad dup len");
  EXPECT_EQ(omega.instance.popString(), std::nullopt);
  EXPECT_EQ(omega.instance.popInteger(), 5);
  EXPECT_EQ(omega.instance.popString(), "ab   ");
  EXPECT_EQ(omega.instance.depth(), 0U);
}

class Compiled : public testing::Test {
 protected:
  void SetUp() override {
    if (!codegen::hasBackend()) GTEST_SKIP();
  }
  runtime::Stats stats() const { return omega.instance.stats(); }

  Events events;
  Omega omega{{.observer = &events}};
};

TEST_F(Compiled, OnTheSecondRunAndAgainAfterBeingRetired) {
  EXPECT_EQ(omega.run("[ 1 2 + drop ] :f f 'f addr"), "error: f has no machine code\n");
  EXPECT_EQ(omega.run("f 'f addr drop"), "");
  const std::uint64_t version = stats().version;
  EXPECT_EQ(omega.run("[ * ] :+ f 'f addr"), "error: f has no machine code\n");
  EXPECT_GT(stats().version, version);
  EXPECT_EQ(omega.run("f 'f addr drop"), "");
  EXPECT_EQ(omega.run("2 inc inc 'inc addr rebuild 'inc addr"), "error: inc has no machine code\n");
}

TEST_F(Compiled, SettlesOnAGeneralPath) {
  EXPECT_EQ(omega.run(R"([ [ 1 "ab" 18446744073709551616 [ 1 ] ] ] :mixed 0 { n }
      0 100000 [ 4 mod mixed swap at { x }
        x type "number" = [ x x * 7 mod ] [ x len ] if x "ab" = + n + ->n ] for n .)"),
            "225000\n");
  EXPECT_LT(events.exits, 100);
}

TEST_F(Compiled, SparesShortLivedQuotes) {
  EXPECT_EQ(omega.run("0 0 30000 [ 1 list [ + ] cat { q } 5 q times ] for ."), "2249925000\n");
  EXPECT_LT(stats().compilations, 200U);
  EXPECT_LT(stats().liveFunctions, 20U);
}

TEST_F(Compiled, SkipsMostLevelsOfDeepLoopNest) {
  std::string nest = "1 +";
  for (int depth = 0; depth < 400; ++depth) nest = formatted("1 [ {} ] times", nest);
  EXPECT_EQ(omega.run(formatted("0 2000 [ {} ] times .", nest)), "2000\n");
  EXPECT_LT(stats().compilations, 100U);
}

TEST_F(Compiled, ShowsItsCode) {
  omega.run("[ 12345 + ] :f 5 :n");
  EXPECT_THAT(omega.run("'f jitdis"), HasSubstr("ret"));
  EXPECT_EQ(omega.run("'f compile disr"), omega.run("'f jitdis"));
  EXPECT_EQ(std::ranges::count(omega.run("'f addr 3 dis '+ addr 2 dis"), '\n'), 5);
  EXPECT_THAT(omega.run("'f xray"), ContainsRegex("^  f . 12345 . .\n  [0-9]+ bytes at 0x.*ret"));
  EXPECT_EQ(omega.run("8 1 dis"), "error: that address has no machine code\n");
  EXPECT_EQ(omega.run("'n compile"), "error: n isn't a quote\n");
  EXPECT_THAT(omega.run("jit"), ContainsRegex("^  The jit is on. 1 quotes are compiled, using"));
  EXPECT_EQ(omega.run("jit-off 'f compile"), "error: that can't be compiled\n");
  EXPECT_THAT(omega.run("7 [ 1 f ] bench depth . jit"),
              ContainsRegex("^  interp  took .* cycles\n  native  took .*\n1\n  The jit is on"));
}

TEST_F(Compiled, PutsOffALongQuoteUntilItIsHotOrAskedFor) {
  std::string sum;
  for (int i = 0; i < 300; ++i) sum += "1 + ";
  EXPECT_EQ(omega.run(formatted("[ {0} ] :f [ {0} ] :g 0 f f f g g g .", sum)), "1800\n");
  EXPECT_EQ(stats().compilations, 0U);
  EXPECT_EQ(omega.run("'f addr drop"), "");
  EXPECT_EQ(stats().compilations, 1U);
  EXPECT_EQ(omega.run("0 4000 'g get times ."), "1200000\n");
  EXPECT_GT(stats().compilations, 1U);
}

TEST_F(Compiled, ReportsValueAndLimitOfBailout) {
  EXPECT_EQ(omega.run("0 4001 range 1 list do :f 'f compile"), "error: that can't be compiled\n");
  EXPECT_EQ(events.bailoutReason, "quote has 4,001 items; the limit is 4,000");
  std::string bindings;
  for (int i = 0; i < 401; ++i) bindings += "1 { a } ";
  EXPECT_EQ(omega.run(formatted("[ {} ] :g 'g compile", bindings)),
            "error: that can't be compiled\n");
  EXPECT_EQ(events.bailoutReason, "function has 401 live locals; the limit is 400");
}

TEST_F(Compiled, IsFreedWhileAnotherTabSpins) {
  omega.run("[ [ 1 ] [ ] while ] tab-start drop");
  while (stats().contextsInNativeCode == 0 || stats().compilations < 3) std::this_thread::yield();
  omega.run(R"(0 200 [ str "[ " swap cat " + ] :f 0 f f f drop" cat "u" unit!
      0 f f f 'f addr drop drop ] for)");
  EXPECT_GE(stats().retirements, 199U);
  while (stats().deadFunctions > 1) omega.run("1 sleep");
}

// Every version of root gives `work` the same result by different means, so a tab that saw a mix of
// two, or freed code, would get another.
TEST(Omega, TabsRunRootThroughRebuildsAndShadowings) {
  Omega omega;
  omega.run(R"(
    [ { k stop }
      "[ K + K - 3 + ] :step [ 0 swap [ step ] times ] :work [ [ K 1 ] ] :pair S :stop"
      "K" k str replace "S" stop str replace "u" unit!
    ] :publish
    0 0 publish
    [ [ stop not ] [ 3000 work 9000 = pair len 2 = and [ "wrong" fail ] unless ] while "ok" ] { plain }
    [ [ stop not ] [
        [ 1 + ] :step 500 work 'step forget 500 work + 2000 = [ "wrong" fail ] unless
      ] while "ok" ] { shadowing }
    plain tab-start plain tab-start shadowing tab-start 3 list 1 list :workers
    [ [ 0 publish [ - ] :+ 10 inc inc '+ forget 40 work + 128 = [ "wrong" fail ] unless ] for ] :churn
  )");
  EXPECT_EQ(omega.run("0 1000 churn"), "");
  const std::size_t before = residentBytes();
  EXPECT_EQ(omega.run(harness::isEmulated() ? "1000 1200 churn" : "1000 10000 churn"), "");
  expectFlatSince(before);
  EXPECT_EQ(omega.run("0 1 publish workers [ tab-wait first ] map ."),
            "[ \"ok\" \"ok\" \"ok\" ]\n");
  EXPECT_LT(omega.instance.stats().deadFunctions, 20U);
  EXPECT_LT(omega.instance.stats().liveFunctions, 50U);
}

}  // namespace
}  // namespace hotglass::omega
