// The format of file tests, which docs/testing.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotglass::filetests {

struct Case {
  std::string title;
  std::string input;
  std::vector<std::string> arguments;
  std::string expected;  // The whole output, or check directives. Has no trailing blank line.
};

// Throws std::invalid_argument if text precedes the first title, a title is repeated, or a case
// has no `---` line.
std::vector<Case> parseCases(std::string_view fileText);

// The inverse of parseCases().
std::string formatCases(const std::vector<Case>& cases);

// Returns the parts of `text` between occurrences of `separator`, without a final empty one.
std::vector<std::string> splitText(std::string_view text, char separator);

}  // namespace hotglass::filetests
