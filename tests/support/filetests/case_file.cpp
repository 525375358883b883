#include "tests/support/filetests/case_file.h"

#include <algorithm>
#include <stdexcept>

#include "support/format.h"

namespace hotglass::filetests {
namespace {

constexpr std::string_view kTitlePrefix = "=== ";
constexpr std::string_view kArgumentsPrefix = "--- ";
constexpr std::string_view kNoArguments = "---";

}  // namespace

std::vector<std::string> splitText(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<Case> parseCases(std::string_view fileText) {
  std::vector<Case> cases;
  bool isInInput = false;
  const auto finishCase = [&] {
    if (cases.empty()) return;
    Case& last = cases.back();
    if (isInInput) throw std::invalid_argument(formatted("case '{}' has no --- line", last.title));
    while (last.expected.ends_with("\n\n") || last.expected == "\n") last.expected.pop_back();
  };
  for (const std::string& line : splitText(fileText, '\n')) {
    if (line.starts_with(kTitlePrefix)) {
      finishCase();
      const std::string title = line.substr(kTitlePrefix.size());
      if (std::ranges::contains(cases, title, &Case::title)) {
        throw std::invalid_argument(formatted("two cases have the title '{}'", title));
      }
      cases.push_back({.title = title});
      isInInput = true;
    } else if (cases.empty()) {
      throw std::invalid_argument(formatted("'{}' precedes the first === line", line));
    } else if (isInInput && (line == kNoArguments || line.starts_with(kArgumentsPrefix))) {
      cases.back().arguments =
          splitText(line.substr(std::min(line.size(), kArgumentsPrefix.size())), ' ');
      isInInput = false;
    } else {
      (isInInput ? cases.back().input : cases.back().expected) += line + '\n';
    }
  }
  finishCase();
  return cases;
}

std::string formatCases(const std::vector<Case>& cases) {
  std::string text;
  for (const Case& testCase : cases) {
    if (!text.empty()) text += '\n';
    text += formatted("{}{}\n{}{}", kTitlePrefix, testCase.title, testCase.input, kNoArguments);
    for (const std::string& argument : testCase.arguments) text += ' ' + argument;
    text += '\n' + testCase.expected;
  }
  return text;
}

}  // namespace hotglass::filetests
