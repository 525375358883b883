// Every step of the tutorial must run Mini programs alike.
#include <gmock/gmock.h>

#include "support/source.h"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using testing::HasSubstr;

constexpr const char* kExamples = HOTGLASS_SOURCE_DIR "/examples/engine/";

class Tutorial : public testing::TestWithParam<std::string> {
 protected:
  harness::ProcessResult run(std::string_view text) const {
    return harness::runTargetProgram(
        {HOTGLASS_TUTORIAL_DIR "/mini_" + GetParam(), directory_.write("a.mini", text)});
  }

 private:
  harness::TemporaryDirectory directory_;
};

TEST_P(Tutorial, RunsExample) {
  const harness::ProcessResult result = run(readFile(std::string(kExamples) + "primes.mini"));
  EXPECT_THAT(result.output, testing::EndsWith("\n1224\n2.705272179\n")) << result.errors;
}

TEST_P(Tutorial, ResumesInsideNestedCalls) {
  const harness::ProcessResult result = run(R"(
    (fn down float (n int rare int)
      (if (= n 0) (if rare (return 0.5)) (return 0.0))
      (return (+ (float n) (down (- n 1) rare))))
    (fn main int () (print (down 5000 0)) (print (down 5000 1)) (return 7)))");
  EXPECT_EQ(result.output, "12502500.000000000\n12502500.500000000\n") << result.errors;
  EXPECT_EQ(result.status, 7);
}

TEST_P(Tutorial, ReportsErrorInHotLoop) {
  const harness::ProcessResult result = run(R"(
    (fn main int ()
      (let items (ints 5000)) (let i 0)
      (while 1 (put items i i) (if (< 4998 i) (print i)) (set i (+ i 1)))
      (return 0)))");
  EXPECT_EQ(result.output, "4999\n");
  EXPECT_EQ(result.errors, "error: expected index < length\n");
}

TEST_P(Tutorial, ReportsTypeError) {
  EXPECT_THAT(run("(fn main int ()\n  (return (+ 1 2.0)))").errors,
              HasSubstr("a.mini:2:12: error: expected a function that takes these arguments"));
}

INSTANTIATE_TEST_SUITE_P(EachStep, Tutorial,
                         testing::Values("step1_interpreter", "step2_compiler", "step3_jit"),
                         [](const auto& step) { return step.param; });

TEST(TutorialText, QuotesTheExampleFiles) {
  std::string sources;
  for (const std::string& path : harness::listFiles(kExamples, ".hpp")) sources += readFile(path);
  for (const std::string& path : harness::listFiles(kExamples, ".cpp")) sources += readFile(path);

  // The page's complete programs are marked cpp, and its excerpts c++.
  const std::string page = readFile(HOTGLASS_SOURCE_DIR "/docs/engine.md");
  bool isExcerpt = false;
  int lineCount = 0;
  for (const auto part : std::views::split(page, '\n')) {
    const std::string line(std::from_range, part);
    if (line.starts_with("```")) {
      isExcerpt = line == "```c++";
    } else if (isExcerpt) {
      EXPECT_TRUE(sources.contains(line)) << line;
      ++lineCount;
    }
  }
  EXPECT_GT(lineCount, 20);
}

}  // namespace
}  // namespace hotglass
