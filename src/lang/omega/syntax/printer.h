// Turns values into text.
#pragma once

#include <string>

#include "lang/omega/syntax/names.h"

namespace hotglass::omega {

// Appends the value as it would be written in a program. Stops once `text` has `limit` bytes.
void appendSource(std::string& text, const Names& names, Value value,
                  std::size_t limit = std::string::npos);

// Likewise, except that a string is its own bytes.
void appendPlain(std::string& text, const Names& names, Value value);

inline std::string sourceOf(const Names& names, Value value,
                            std::size_t limit = std::string::npos) {
  std::string text;
  appendSource(text, names, value, limit);
  return text;
}

}  // namespace hotglass::omega
