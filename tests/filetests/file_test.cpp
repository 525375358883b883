// Registers each case of each case file as a test. With HOTGLASS_UPDATE_CASES=1, a test replaces
// its whole-output expectation by the actual output.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "support/source.h"
#include "tests/filetests/drivers.h"
#include "tests/support/filetests/checks.h"

namespace hotglass::filetests {
namespace {

using Path = std::filesystem::path;

constexpr const char* kRootDirectory = HOTGLASS_SOURCE_DIR "/tests/filetests";

// In this file, each `path` is relative to kRootDirectory.
std::vector<Case> readCases(const Path& path) {
  return parseCases(readFile(kRootDirectory / path));
}

std::string runCase(const Path& path, const Case& testCase) {
  const Path kind = *path.begin();
  if (kind == "passes") return runPassCase(testCase);
  if (kind == "codegen") return runCodegenCase(testCase);
  if (path == "lang/formula/batches.txt") return runBatchCase(testCase);
  const std::string language = path.parent_path().filename();
  return runLanguageCase(testCase, language == "brainfuck" ? "bf" : language);
}

void expectDirectivesHold(const Path& path, const Case& testCase) {
  const std::string output = runCase(path, testCase);
  EXPECT_EQ(findViolations(testCase.expected, output), "") << output;
  for (const std::string& option : getDisablingOptions(testCase.expected)) {
    Case disabled = testCase;
    disabled.arguments.push_back(option);
    EXPECT_NE(findViolations(testCase.expected, runCase(path, disabled)), "")
        << "the checks also hold with " << option;
  }
}

class FileTest : public testing::Test {
 public:
  FileTest(Path path, std::size_t caseIndex) : path_(std::move(path)), caseIndex_(caseIndex) {}

  void TestBody() override {
    SCOPED_TRACE(path_.string());
    std::vector<Case> cases = readCases(path_);
    Case& testCase = cases.at(caseIndex_);
    if (hasDirectives(testCase.expected)) {
      expectDirectivesHold(path_, testCase);
    } else if (std::getenv("HOTGLASS_UPDATE_CASES") != nullptr) {
      testCase.expected = runCase(path_, testCase);
      std::ofstream(kRootDirectory / path_) << formatCases(cases);
    } else {
      EXPECT_EQ(testCase.expected, runCase(path_, testCase));
    }
  }

 private:
  Path path_;
  std::size_t caseIndex_;
};

// Turns "lang/forth/calls.txt" into "lang_forth_calls".
std::string makeSuiteName(Path path) {
  std::string name = path.replace_extension();
  std::ranges::replace(name, '/', '_');
  return name;
}

// Turns "Constants fold" into "ConstantsFold".
std::string makeTestName(const std::string& title) {
  std::string name;
  bool startsWord = true;
  for (const unsigned char character : title) {
    const bool isAlphanumeric = std::isalnum(character) != 0;
    if (isAlphanumeric) name += static_cast<char>(startsWord ? std::toupper(character) : character);
    startsWord = !isAlphanumeric && character != '\'';
  }
  return name;
}

void registerTest(const Path& path, const std::string& name, std::size_t caseIndex) {
  testing::RegisterTest(makeSuiteName(path).c_str(), name.c_str(), nullptr, nullptr, __FILE__,
                        __LINE__,
                        [path = path, caseIndex] { return new FileTest(path, caseIndex); });
}

void registerCases(const Path& path) {
  try {
    const std::vector<Case> cases = readCases(path);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      registerTest(path, makeTestName(cases[index].title), index);
    }
  } catch (const std::exception&) {
    registerTest(path, "IsWellFormed", 0);  // Parses the file again, and fails with the error.
  }
}

}  // namespace
}  // namespace hotglass::filetests

int main(int argc, char** argv) try {
  using namespace hotglass::filetests;
  testing::InitGoogleTest(&argc, argv);
  for (const std::string& path : splitText(HOTGLASS_CASE_FILES, ',')) registerCases(path);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << "file_tests: " << error.what() << '\n';
  return 1;
}
