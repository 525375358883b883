// Looks inside programs through the command, as a user would, and with the tools that a user has.
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "inspect/text.h"
#include "support/format.h"
#include "tests/support/process.h"
#include "tests/support/terminal.h"

namespace hotglass::inspect {
namespace {

using harness::ProcessResult;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kNotInstalled = 127;
constexpr unsigned kTimeoutSeconds = 300;  // A browser starts slowly on a busy machine.

// A job that is stopped and continued must not end the test early.
const std::string kGdb = "gdb -q -nx -batch -ex 'handle SIGSTOP SIGCONT nostop noprint' ";

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Each test has a folder with the examples and the programs of this folder in it.
class Inspect : public ::testing::Test {
 protected:
  Inspect() {
    shell(formatted(
        "cp -r '{0}/examples' '{0}'/examples/tour/* '{0}'/tests/integration/inspect/programs/* .",
        HOTGLASS_SOURCE_DIR));
  }

  ProcessResult shell(const std::string& line) const {
    return harness::runShell("PATH=$(dirname \"$hotglass\"):$PATH; " + line,
                             {.directory = directory.path(), .timeoutSeconds = kTimeoutSeconds});
  }

  // The command must succeed.
  std::string outputOf(const std::string& line) const {
    const ProcessResult outcome = shell(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.errors;
    return outcome.output;
  }

  std::string screenOf(const std::string& line) const {
    testing::Terminal terminal(
        {"/bin/sh", "-c",
         formatted("cd '{}'; export TERM=xterm; unset NO_COLOR; hotglass='{}'; {}",
                   directory.path(), harness::getHotglassPath(), line)});
    EXPECT_EQ(terminal.waitForExit(), 0) << terminal.getScreen();
    return terminal.getScreen();
  }

  harness::TemporaryDirectory directory;
};

// cases.txt has commands after "$ ", each followed by what its output and errors must match (after
// "+ "), what they must not (after "- "), and its exit status (after "? ") unless that is 0.
TEST_F(Inspect, Cases) {
  ProcessResult outcome{};
  std::string command;
  for (const std::string& line :
       linesOf(readFile(HOTGLASS_SOURCE_DIR "/tests/integration/inspect/cases.txt") + "$ true\n")) {
    const std::string rest = line.substr(std::min<std::size_t>(line.size(), 2));
    SCOPED_TRACE(command);
    if (line.starts_with("$ ")) {
      EXPECT_EQ(outcome.status, 0) << outcome.output;
      command = rest;
      outcome = shell("exec 2>&1; " + command);
    } else if (line.starts_with("+ ")) {
      EXPECT_THAT(outcome.output, ContainsRegex(rest));
    } else if (line.starts_with("- ")) {
      EXPECT_THAT(outcome.output, Not(ContainsRegex(rest)));
    } else if (line.starts_with("? ")) {
      EXPECT_EQ(std::exchange(outcome.status, 0), std::stoi(rest)) << outcome.output;
    }
  }
}

TEST_F(Inspect, ColourIsForATerminalThatWantsIt) {
  EXPECT_THAT(screenOf("$hotglass xray fib.fs fib"), HasSubstr("\x1b[1mfib"));
  EXPECT_THAT(screenOf("NO_COLOR=1 $hotglass xray fib.fs fib --log --profile"),
              Not(HasSubstr("\x1b")));
  EXPECT_THAT(screenOf("$hotglass xray fib.fs fib | cat"),
              AllOf(HasSubstr("fib.fs:3:"), Not(HasSubstr("\x1b"))));
}

TEST_F(Inspect, BenchShowsProgressOnlyOnATerminal) {
  EXPECT_THAT(screenOf("$hotglass bench fib.fs"), ContainsRegex("JIT off: [0-9.]+ s"));
  EXPECT_EQ(shell("hotglass bench fib.fs").errors, "");
}

TEST_F(Inspect, GdbShowsCompiledWordsInABacktrace) {
  const ProcessResult outcome =
      shell(kGdb + "-ex run -ex backtrace --args hotglass run --gdb --jit=eager fault.fs");
  ASSERT_NE(outcome.status, kNotInstalled);
  if (outcome.errors.find("ptrace") != std::string::npos) GTEST_SKIP() << outcome.errors;
  EXPECT_THAT(outcome.output,
              ContainsRegex("#0 .*descend \\(\\) at fault.fs:3\n"
                            "#1 .*descend \\(\\) at fault.fs:[45]\n"
                            ".* start \\(\\) at fault.fs.*enterNativeCode.* main "));
}

TEST_F(Inspect, GdbNamesCompiledWordsInAStrippedCommand) {
  const ProcessResult outcome =
      shell("strip -o stripped \"$hotglass\" && " + kGdb +
            "-ex run -ex backtrace --args ./stripped run --gdb --jit=eager fault.fs");
  if (outcome.errors.find("ptrace") != std::string::npos) GTEST_SKIP() << outcome.errors;
  EXPECT_THAT(outcome.output, ContainsRegex("#0 .*descend \\(\\) at fault.fs:3\n.* start \\(\\)"));
}

// A formula saves registers and calls C, and gdb must find the caller at each of its instructions.
TEST_F(Inspect, GdbUnwindsFromEveryInstruction) {
  directory.write("steps",
                  "set breakpoint pending on\nbreak formula\nrun\n"
                  "while $_caller_is(\"formula\", 0)\nbacktrace\nnexti\nend\n");
  const ProcessResult outcome =
      shell(kGdb + "-x steps --args hotglass formula --gdb 'sin(x) * cos(x) + x' x=1");
  if (outcome.errors.find("ptrace") != std::string::npos) GTEST_SKIP() << outcome.errors;
  const std::vector<std::string> lines = linesOf(outcome.output);
  const auto count = [&](const std::string& pattern) {
    return std::ranges::count_if(lines, ::testing::Matches(ContainsRegex(pattern)));
  };
  EXPECT_GT(count("^#0 .*formula"), 5) << outcome.output << outcome.errors;
  EXPECT_EQ(count("^#0 .*formula"), count("^#.* main ")) << outcome.output;
}

TEST_F(Inspect, PerfNamesCompiledWords) {
  const std::string record = "perf record -q --no-buildid-cache -e cpu-clock:u -o data ";
  if (shell(record + "true").status != 0) GTEST_SKIP() << "perf cannot record here";
  EXPECT_THAT(
      outputOf(record + "sh -c 'echo $$ >pid; exec hotglass run --perf squares.fs' && "
                        "perf report -i data --stdio --sort symbol; rm /tmp/perf-$(cat pid).map"),
      HasSubstr("[.] checksum"));
}

TEST_F(Inspect, PageWorksInChromium) {
  std::string many;
  for (int i = 0; i < 1000; ++i)
    many += formatted(": w{0} dup {0} < if {0} xor then ; 1 w{0} drop\n", i);
  directory.write("many.fs", many);
  const std::string markup = "</script><img/src=x/onerror=injected=1><!--";
  directory.write("markup.fs", formatted(": {} 1+ ; \\ \"é&amp;\xFF\\\n", markup));

  const std::pair<std::string, std::string> kPages[] = {
      {"forth", "xray squares.fs"},
      {"brainfuck", "xray digits.b"},
      {"omega", "xray redefine.om"},
      {"formula", "formula 'x > 0 ? sqrt(x) : sin(x) * 2' x=4"},
      {"markup", formatted("xray markup.fs '{}'", markup)},
      {"many", "xray --jit=eager many.fs w1"}};
  std::string frames = "<script src=checks.js></script>";
  for (const auto& [name, command] : kPages) {
    outputOf(formatted("hotglass {} --html {}.html", command, name));
    frames += formatted("<iframe src={}.html width=1600 height=900></iframe>", name);
  }
  directory.write("frames.html", "<meta charset=utf-8>" + frames);
  directory.write("checks.js",
                  readFile(HOTGLASS_SOURCE_DIR "/tests/integration/inspect/page_checks.js"));

  // Chromium refuses to run as root with its sandbox on.
  const std::string results = outputOf(formatted(
      "chromium --headless {} --disable-gpu --disable-quic --no-first-run --disable-sync "
      "--disable-background-networking --disable-component-update --user-data-dir=profile "
      "--allow-file-access-from-files --dump-dom frames.html",
      geteuid() == 0 ? "--no-sandbox" : ""));
  EXPECT_THAT(results, Not(HasSubstr("FAILED")));
  for (const auto& [name, command] : kPages) {
    EXPECT_THAT(results, HasSubstr(formatted("passed {}.html stepsThroughThePasses", name)));
  }
}

TEST(Text, IsMadeSafeToShow) {
  EXPECT_EQ(printable("a\x1b[2J\t\xC2\x9B\xFF\xE2\x82 é"), "a?[2J ???? é");
  EXPECT_EQ(jsonString("</a>\"\\\n\xED\xA0\x80é"), R"("\u003c/a>\"\\\u000a???é")");
  EXPECT_EQ(clipped("ééééé", 3), "éé…");
  EXPECT_EQ(describeTime(Duration(1'234'000)), "1.23 ms");
}

}  // namespace
}  // namespace hotglass::inspect
