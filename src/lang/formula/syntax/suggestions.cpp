#include "lang/formula/syntax/suggestions.h"

#include <algorithm>
#include <string>

#include "lang/formula/syntax/builtins.h"

namespace hotglass::formula {
namespace {

std::string toLowerCase(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lowered;
}

bool isTypoOf(std::string_view name, std::string_view candidate) {
  if (name.size() != candidate.size()) return false;
  std::string actual = toLowerCase(name);
  const std::string expected = toLowerCase(candidate);
  const auto first = std::ranges::mismatch(actual, expected).in1;
  const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
  if (actual.end() - first >= 2 && isLetter(first[0]) && isLetter(first[1])) {
    std::swap(first[0], first[1]);
  }
  return actual == expected;
}

}  // namespace

std::string_view suggestFunction(std::string_view name, const Scope& scope) {
  std::string_view suggestion;
  const auto searchTable = [&](const auto& table) {
    for (const auto& entry : table) {
      if (suggestion.empty() && isTypoOf(name, entry.name)) suggestion = entry.name;
    }
  };
  searchTable(scope.functions);
  searchTable(kInstructionFunctions);
  searchTable(kMathFunctions);
  searchTable(kFunctionAliases);
  searchTable(kDefinitions);
  return suggestion;
}

}  // namespace hotglass::formula
