// Programs that are large or deep in one way. Each gives its answer, or meets its limit with a
// clear error, and the JIT's work is counted where it could grow faster than the program.
#include <gmock/gmock.h>

#include "codegen/codegen.h"
#include "support/format.h"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using testing::HasSubstr;

// In `pattern`, {0} counts from 1 and {1} from 0.
std::string repeated(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    const int next = i + 1;
    text += formatErased(pattern, std::make_format_args(next, i));
  }
  return text;
}

harness::ProcessResult run(const std::string& language, const std::string& text,
                           const std::string& mode = "auto") {
  const harness::TemporaryDirectory directory;
  return harness::runHotglass(
      {"run", "--stats", "--jit=" + mode, "--lang", language, directory.write("program", text)});
}

struct Program {
  std::string language;
  std::string text;
  std::string expected;
};

void expectOutputs(std::initializer_list<Program> programs) {
  for (const Program& program : programs) {
    for (const char* mode : {"auto", "eager"}) {
      const harness::ProcessResult outcome = run(program.language, program.text, mode);
      EXPECT_EQ(outcome.status, 0) << mode << " " << program.text.substr(0, 80) << outcome.errors;
      EXPECT_EQ(outcome.output, program.expected) << mode << " " << program.text.substr(0, 80);
    }
  }
}

std::string forthTree(int depth) {
  return ": w0 1+ ; " + repeated(depth, ": w{0} dup 0< if w{1} w{1} then w{1} ; ") +
         formatted(": go 0 4000 0 do w{} loop . ; go", depth);
}

std::string omegaTree(int depth) {
  return "[1 +] :w0 " + repeated(depth, "[dup 1 & [w{1}] [w{1}] if] :w{0} ") +
         formatted("0 4000 [w{}] times .", depth);
}

// Its rounds are counted at the bottom.
std::string brainfuckNest(int depth, int rounds) {
  return std::string(rounds, '+') + "[>+" + repeated(depth, "[>+") + repeated(depth, ",<-]") +
         "<-]" + std::string(depth + 1, '>') + ".";
}

TEST(LargePrograms, GiveTheirAnswers) {
  expectOutputs({
      {"forth", ": f " + repeated(20'000, "dup if 1+ then ") + "; 1 f .", "20001 "},
      {"forth", ": w0 1 ; " + repeated(2000, ": w{0} w{1} 1+ ; ") + "w2000 .", "2001 "},
      {"forth", forthTree(100), "4000 "},
      {"omega", "[" + repeated(20'000, "1 + ") + "] :f 0 f f f .", "60000\n"},
      {"omega", "[1] :w0 " + repeated(2000, "[w{1} 1 +] :w{0} ") + "w2000 w2000 + .", "4002\n"},
      {"formula", repeated(20'000, "sqrt({0} * {0}) + ") + "0", "200010000\n"},
  });
}

TEST(LargePrograms, NeverOverflowTheCompilersStack) {
  EXPECT_EQ(run("bf", brainfuckNest(harness::isEmulated() ? 10'000 : 100'000, 'A')).output, "A");
}

// The number after the words, in what --stats prints.
long statistic(const harness::ProcessResult& outcome, const std::string& words) {
  return std::stol(outcome.errors.substr(outcome.errors.find(words) + words.size()));
}

TEST(LargePrograms, AreNotCompiledOverAndOver) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const harness::ProcessResult tree = run("omega", omegaTree(100), "eager");
  EXPECT_EQ(tree.output, "4000\n");
  EXPECT_EQ(statistic(tree, "declined"), 0);

  const harness::ProcessResult nest = run("bf", brainfuckNest(600, 'A'), "eager");
  EXPECT_EQ(nest.output, "A");
  EXPECT_LT(statistic(nest, "retired"), 30);
}

// Each round makes a name. What is still referred to, in whatever way, must outlast the sweeps.
TEST(OmegaNames, AreFreedOnceNothingMentionsThem) {
  const std::string before = R"(
    "[ 7 ] :defined  [ [ word :target ->local { bound } ] ] :items  [ taken ] first" eval
    "[ 'rooted [ inner ] ] :in-root" "unit" unit!
    "[ 1 + ] :labelled 'labelled get 'labelled forget" eval
    [ { i } "[ 2 ] :n" i str cat padding cat " 'n" cat i str cat padding cat " forget" cat eval ] :churn )";
  const std::string after = R"( [ churn ] for
    1 swap do . . "defined . items . in-root . ." eval)";
  const std::string pad = "\"" + std::string(4000, 'x') + "\" :padding ";
  const std::string program = pad + before + "0 5000" + after;
  for (const char* mode : {"off", "eager"}) {
    const harness::ProcessResult outcome = run("omega", program, mode);
    EXPECT_EQ(outcome.output,
              "2\n'taken\n7\n[ word :target ->local { bound } ]\n[ inner "
              "]\n'rooted\n")
        << outcome.errors;
  }
  if (harness::isEmulated() || harness::kIsSanitized) return;
  // These names would take 1.2 GB.
  const harness::ProcessResult many =
      harness::runShell(R"(ulimit -v 1200000; $hotglass omega -e '"x" 18 [ dup cat ] times :long )"
                        R"(0 4500 [ str "[ " long cat swap cat " ] drop" cat eval ] for 1 .')");
  EXPECT_EQ(many.output, "1\n") << many.errors;
}

TEST(Limits, AreClearErrors) {
  const Program programs[] = {
      {"forth", ": f begin 1 again ; f", "stack overflow"},
      {"forth", ": f begin 1e again ; f", "floating-point stack overflow"},
      {"forth", ": f recurse 1 ; f", "return stack overflow"},
      {"forth", ": f {: a b :} a b recurse 1 ; 1 2 f", "return stack overflow"},
      {"forth", "1 31 lshift allot", "dictionary overflow"},
      {"forth", ": f s\" f\" evaluate ; f", "nested too deeply"},
      {"forth", "include program", "nested too deeply"},
      {"forth", ": " + std::string(65'536, 'n') + " ;", "name too long"},
      {"forth", ": f {: " + repeated(257, "a{0} ") + ":} ;", "locals"},
      {"forth", ": f 33 0 do also loop ; f", "search order overflow"},
      {"forth", ": f <# 1025 0 do '0' hold loop ; f", "pictured numeric output overflow"},
      {"omega", "2 65536 ^", "that number is too big"},
      {"omega", "[ f 1 ] :f f", "this nests too deep"},
      {"omega", "[ \"f\" eval 1 ] :f f", "this nests too deep"},
      {"omega", "[ [ f ] timeit ] :f f", "this nests too deep"},
      {"omega", std::string(10'001, '['), "nested too deep"},
      {"omega", "0 100000001 range", "that range is too big"},
      {"bf", std::string(1'000'001, '['), "nested more than"},
      {"formula", std::string(10'002, '(') + "1", "deeper than the limit"},
  };
  for (const Program& program : programs) {
    const harness::ProcessResult outcome = run(program.language, program.text);
    EXPECT_EQ(outcome.status, 1) << program.text.substr(0, 80);
    EXPECT_THAT(outcome.errors, HasSubstr(program.expected));
    EXPECT_THAT(outcome.errors, HasSubstr("program:1:"));
    EXPECT_LT(outcome.errors.size(), 4000U);
  }
}

}  // namespace
}  // namespace hotglass
