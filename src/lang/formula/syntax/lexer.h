// Splits a formula into numbers, names and symbols, and skips its comments.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lang/formula/syntax/scope.h"

namespace hotglass::formula {

struct Token {
  enum class Kind : std::uint8_t { End, Number, Name, Symbol };

  Kind kind;
  std::uint32_t offset;
  std::string_view text;
};

// The first token at or after `offset`. Whatever is not a number or a name is a symbol, and a
// number takes all the letters and digits that follow it, so it may be malformed.
Token tokenAt(std::string_view text, std::size_t offset);

bool isName(std::string_view text);

// Reads the whole text as one number with an optional sign, whatever the locale.
std::optional<Word> parseNumber(Domain domain, std::string_view text);

}  // namespace hotglass::formula
