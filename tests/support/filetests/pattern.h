// POSIX extended regular expressions, which behave identically with every C++ standard library.
#pragma once

#include <regex.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace hotglass::filetests {

class Pattern {
 public:
  // `^` and `$` match at each line. Throws std::invalid_argument if `expression` is malformed.
  explicit Pattern(const std::string& expression) {
    if (regcomp(&regex_, expression.c_str(), REG_EXTENDED | REG_NEWLINE) != 0) {
      throw std::invalid_argument("invalid regular expression: " + expression);
    }
  }
  Pattern(const Pattern&) = delete;
  ~Pattern() { regfree(&regex_); }

  bool matches(const std::string& text) const {
    return regexec(&regex_, text.c_str(), 0, nullptr, 0) == 0;
  }

  // The pattern must not match an empty string.
  std::string replaceAll(const std::string& text, std::string_view replacement) const {
    std::string result;
    const char* rest = text.c_str();
    for (regmatch_t match{}; regexec(&regex_, rest, 1, &match, 0) == 0; rest += match.rm_eo) {
      result.append(rest, match.rm_so).append(replacement);
    }
    return result + rest;
  }

 private:
  regex_t regex_{};
};

}  // namespace hotglass::filetests
