// Splits the text form into words, quoted strings, punctuation and newlines. Members throw
// ProgramError.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ir/text/spelling.h"
#include "support/source.h"

namespace hotglass::ir {

template <class Enum>
bool lookUp(Spellings names, std::string_view word, Enum& result) {
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) result = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

std::optional<std::int64_t> parseInteger(std::string_view word);
std::optional<double> parseFloat(std::string_view word);

// A token is a view of the source's text. It is empty at the end.
class Scanner {
 public:
  explicit Scanner(std::shared_ptr<const Source> source);

  std::string_view peek() const { return token_; }
  bool isAtEndOfLine() const { return token_.empty() || token_ == "\n"; }

  // Returns whether the token after peek() is `token`.
  bool isFollowedBy(std::string_view token) const { return findTokenAfter(token_) == token; }

  std::string_view take();
  bool accept(std::string_view token) { return token_ == token && !take().empty(); }
  void expect(std::string_view token);
  void expectEndOfLine() const;

  std::int64_t takeInteger(std::int64_t min = INT64_MIN, std::int64_t max = INT64_MAX);
  std::string takeString();
  Type takeType();

  // Returns the SourceRange, as a position, from `first` to the end of the latest token taken.
  std::uint64_t getPositionFrom(std::string_view first) const;

  [[noreturn]] void fail(std::string_view token, const std::string& message) const;

 private:
  std::uint32_t getOffset(std::string_view token) const { return token.data() - text_.data(); }
  std::string_view findTokenAfter(std::string_view token) const;

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::string_view previous_;
  std::string_view token_;
};

}  // namespace hotglass::ir
