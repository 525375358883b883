#include "inspect/reports/columns.h"

#include <algorithm>

#include "inspect/text.h"
#include "support/format.h"

namespace hotglass::inspect {
namespace {

// Longer text pushes the rest of its own row along.
constexpr std::size_t kMaxColumnWidth = 50;

// The terminal's codes, in the order of Style.
constexpr std::string_view kRenditions[] = {"", "1", "2", "1;31", "32", "33", "34", "35", "36"};

}  // namespace

std::string painted(const std::string& text, Style style, bool colour) {
  if (!colour || style == Style::Plain || text.empty()) return text;
  return formatted("\x1b[{}m{}\x1b[0m", kRenditions[static_cast<int>(style)], text);
}

void Columns::add(std::vector<Cell> row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) {
    widths_[i] = std::max(widths_[i], std::min(widthOf(row[i].text), kMaxColumnWidth));
  }
  while (!row.empty() && row.back().text.empty()) row.pop_back();
  rows_.push_back(std::move(row));
}

std::string Columns::text(bool colour) const {
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    std::size_t owed = 0;  // Blanks, which are written only if text follows.
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths_[i] == 0) continue;
      const Cell& cell = row[i];
      const std::size_t room = widths_[i] - std::min(widths_[i], widthOf(cell.text));
      const std::size_t before = cell.align == Align::Right ? room : 0;
      text.append(owed + gap_ + before, ' ');
      text += painted(cell.text, cell.style, colour);
      owed = room - before;
    }
    text += '\n';
  }
  return text;
}

}  // namespace hotglass::inspect
