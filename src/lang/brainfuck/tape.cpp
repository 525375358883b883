#include "lang/brainfuck/tape.h"

#include <array>
#include <cstring>

#include "support/format.h"

namespace hotglass::brainfuck {
namespace {

constexpr std::ptrdiff_t kCellsPerRow = 16;

// Loop summaries and vector loads read this far past the cells that the source accesses.
constexpr std::size_t kLookAheadCells = 2 * Polynomial::kMaxOffset;

std::string formatRow(const std::byte* origin, std::ptrdiff_t first, std::ptrdiff_t pointer,
                      const Dialect& dialect) {
  const std::size_t width = std::to_string(dialect.cellMask()).size() + 1;
  std::string text = formatted("{:9}:", first);
  for (std::ptrdiff_t index = first; index < first + kCellsPerRow; ++index) {
    std::uint32_t value = 0;
    std::memcpy(&value, origin + index * dialect.cellBytes(), dialect.cellBytes());
    const std::string number = (index == pointer ? "[" : "") + std::to_string(value);
    text += formatted("{:>{}}{}", number, width, index == pointer ? ']' : ' ');
  }
  if (text.ends_with(' ')) text.pop_back();
  return text + '\n';
}

}  // namespace

// Straight-line code can write one source length past a bound, and a self-limiting loop that
// follows those cells can write as far again before it is checked.
TapeLayout::TapeLayout(const Program& program) {
  const Dialect& dialect = program.dialect();
  const std::size_t margin = 2 * program.source()->text.size() + kLookAheadCells;
  const std::size_t half = dialect.cellsEachSide * dialect.cellBytes();
  // Most programs stay near the origin, and so touch only one page.
  constexpr std::size_t kPageBytes = 4096;
  origin = roundUp(margin * dialect.cellBytes() + half, kPageBytes) + kPageBytes / 16;
  low = origin - half;
  high = origin + half;
  size = 2 * origin;
}

void dumpTape(const std::byte* memory, const TapeLayout& layout, const void* pointer,
              const Dialect& dialect, Output& output) {
  const std::byte* origin = memory + layout.origin;
  const std::ptrdiff_t index =
      (static_cast<const std::byte*>(pointer) - origin) / dialect.cellBytes();
  output.write(formatted("pointer at cell {}\n", index));

  const std::size_t rowBytes = kCellsPerRow * dialect.cellBytes();
  const std::array<std::byte, kCellsPerRow * sizeof(std::uint32_t)> zeros{};
  const std::byte* previousRow = nullptr;  // The previous row, if it was printed or is a repeat.
  bool isRepeating = false;
  for (const std::byte* row = memory; row < memory + layout.size; row += rowBytes) {
    const bool hasPointer = pointer >= row && pointer < row + rowBytes;
    if (!hasPointer && std::memcmp(row, zeros.data(), rowBytes) == 0) {
      previousRow = nullptr;
    } else if (!hasPointer && previousRow != nullptr &&
               std::memcmp(row, previousRow, rowBytes) == 0) {
      if (!std::exchange(isRepeating, true)) output.write("        *\n");
    } else {
      output.write(formatRow(origin, (row - origin) / dialect.cellBytes(), index, dialect));
      previousRow = row;
      isRepeating = false;
    }
  }
}

}  // namespace hotglass::brainfuck
