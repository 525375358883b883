#include "support/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hotglass {
namespace {

int lowerCase(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

// Insertions, deletions, replacements and exchanges of neighbours each cost one.
std::size_t editDistance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return lowerCase(a[i]) == lowerCase(b[j]);
  };
  std::vector<std::size_t> older(b.size() + 1), previous(older), row(older);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, previous[j + 1] + 1, previous[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongestGuessed = 64;
  if (name.size() > kLongestGuessed) return {};
  std::size_t limit = std::min<std::size_t>(name.size() / 3, 2);
  std::string_view nearest;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > name.size() + limit || name.size() > candidate.size() + limit) continue;
    const std::size_t distance = editDistance(name, candidate);
    if (distance > limit) continue;
    limit = distance;
    nearest = candidate;
  }
  return nearest;
}

std::string didYouMean(std::string_view name) {
  return name.empty() ? "" : "; did you mean " + std::string(name) + "?";
}

}  // namespace hotglass
