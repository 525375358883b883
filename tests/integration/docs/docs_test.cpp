// Holds the manual to the product: its commands run, its sessions are true, and its links lead
// somewhere. tests/integration/package compiles its C and C++.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "support/format.h"
#include "support/source.h"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using Lines = std::vector<std::string>;
using testing::ContainsRegex;
using testing::HasSubstr;

Lines linesOf(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return lines;
}

struct Example {
  std::string command;
  std::optional<Lines> shown;  // Only a console block shows what is printed.
};

// Of an sh block, only the lines that run the command. The others build or install it.
std::vector<Example> examplesIn(const std::string& page) {
  std::vector<Example> examples;
  std::string block;
  for (const std::string& line : linesOf(readFile(page))) {
    if (line.starts_with("```")) {
      block = line.substr(3);
    } else if (block == "console" && line.starts_with("$ ")) {
      examples.push_back({line.substr(2), Lines{}});
    } else if (block == "console") {
      examples.back().shown->push_back(line);
    } else if (block == "sh" &&
               testing::Value(line, ContainsRegex("^(echo .* )?(build/)?hotglass "))) {
      examples.push_back({line});
    }
  }
  return examples;
}

// Whether it has a time, an address, machine code or a gap.
bool variesFromRunToRun(const Lines& shown) {
  return testing::Value(shown,
                        testing::Contains(ContainsRegex("[0-9] (ms|µs)|7f[0-9a-f]{10}|│|…")));
}

// Without blanks, numbers and units of time.
std::string gistOf(const std::string& text) {
  std::string gist;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::string bare = word.substr(0, word.find_first_of(",]"));
    const bool varies = bare == "µs" || bare == "ms" || bare == "s" || bare == "[" ||
                        word.find_first_of("0123456789") != word.npos;
    if (!varies) gist += word + ' ';
  }
  return gist;
}

// Machine code changes with the processor and the optimizer, so of a listing only guards count.
void expectGistOf(const Lines& shown, const std::string& output) {
  for (std::string line : shown) {
    if (line.find("…") != line.npos) continue;
    if (line.find("│") != line.npos) line.erase(0, line.find("; guard"));
    const bool isResult = line.find_first_not_of("0123456789 ") == line.npos;
    EXPECT_THAT(isResult ? output : gistOf(output), HasSubstr(isResult ? line : gistOf(line)));
  }
}

Lines pages() {
  Lines all = harness::listFiles(HOTGLASS_SOURCE_DIR "/docs", ".md");
  for (const std::string& page : harness::listFiles(HOTGLASS_SOURCE_DIR, ".md"))
    all.push_back(page);
  return all;
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ShowsWhatItsCommandsDo) {
  const harness::TemporaryDirectory directory;
  const auto shell = [&](const std::string& line) {
    return harness::runShell("exec 2>&1; set -o pipefail; PATH=$PWD/build:$PATH; " + line,
                             {.directory = directory.path()});
  };
  shell(formatted("cp -r '{}/examples' . && mkdir build && ln -s \"$hotglass\" build",
                  HOTGLASS_SOURCE_DIR));

  for (const auto& [command, shown] : examplesIn(GetParam())) {
    SCOPED_TRACE(command);
    const harness::ProcessResult outcome = shell(command);
    const bool showsError = shown && testing::Value(*shown, testing::Contains(HasSubstr("error")));
    EXPECT_TRUE(outcome.status == 0 || showsError) << outcome.output;
    if (shown && variesFromRunToRun(*shown)) {
      expectGistOf(*shown, outcome.output);
    } else if (shown) {
      EXPECT_EQ(linesOf(outcome.output), *shown);
    }
  }
}

TEST_P(Page, LinksToFilesThatExist) {
  const std::string text = readFile(GetParam());
  const std::filesystem::path directory = std::filesystem::path(GetParam()).parent_path();
  for (std::size_t at = text.find("]("); at != text.npos; at = text.find("](", at)) {
    at += 2;
    if (text[at - 3] == '[' || text[at - 3] == '&') continue;  // A lambda.
    const std::string target = text.substr(at, text.find_first_of(")#", at) - at);
    EXPECT_TRUE(target.starts_with("http") || exists(directory / target)) << target;
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages()), [](const auto& page) {
  return std::filesystem::path(page.param).stem().string();
});

TEST(Manual, HasItsExamplesFound) {
  EXPECT_GE(examplesIn(HOTGLASS_SOURCE_DIR "/docs/tour.md").size(), 9U);
  EXPECT_GE(examplesIn(HOTGLASS_SOURCE_DIR "/README.md").size(), 3U);
}

}  // namespace
}  // namespace hotglass
