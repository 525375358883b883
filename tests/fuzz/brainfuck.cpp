// Any text is rejected, or runs as it does in the naive interpreter.
#include "tests/fuzz/target.h"
#include "tests/support/brainfuck/comparison.h"

namespace hotglass::fuzz {

void checkInput(std::string_view text) {
  const brainfuck::Dialect dialect{.cellBits = 8 << text.size() % 3, .cellsEachSide = 200};
  const harness::Tier tier{.options = {.threshold = 3}};
  brainfuck::compareTiers(std::string(text), dialect, "\7\3\xF0", {&tier, 1}, false);
}

}  // namespace hotglass::fuzz
