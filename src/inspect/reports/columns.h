// Text for a terminal or a pipe: colours, and columns that are as wide as what they hold.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hotglass::inspect {

enum class Style : std::uint8_t {
  Plain,
  Strong,
  Faint,
  Hot,
  Source,
  Guard,
  Flow,
  Inlined,
  Comment
};
enum class Align : bool { Left, Right };

std::string painted(const std::string& text, Style style, bool colour);

struct Cell {
  std::string text;  // Printable.
  Style style = Style::Plain;
  Align align = Align::Left;
};

// A column that holds no text takes no room.
class Columns {
 public:
  explicit Columns(std::size_t gap = 1) : gap_(gap) {}

  void add(std::vector<Cell> row);
  std::string text(bool colour) const;

 private:
  std::size_t gap_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace hotglass::inspect
