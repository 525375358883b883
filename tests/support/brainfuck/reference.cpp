#include "tests/support/brainfuck/reference.h"

#include <cstring>

namespace hotglass::brainfuck {
namespace {

std::vector<std::size_t> matchBrackets(std::string_view text) {
  std::vector<std::size_t> partners(text.size());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[') open.push_back(i);
    if (text[i] != ']') continue;
    partners[i] = open.back();
    partners[open.back()] = i;
    open.pop_back();
  }
  return partners;
}

std::uint32_t read(std::string_view& input, std::uint32_t cell, EndOfInput convention) {
  if (input.empty()) {
    return convention == EndOfInput::Unchanged ? cell : convention == EndOfInput::Zero ? 0 : -1;
  }
  const unsigned char byte = input.front();
  input.remove_prefix(1);
  return byte;
}

}  // namespace

Reference::Reference(const Program& program, std::string_view input, std::size_t maxSteps) {
  const std::string_view text = program.source()->text;
  const Dialect& dialect = program.dialect();
  const std::vector<std::size_t> partners = matchBrackets(text);
  const TapeLayout layout(program);
  const std::size_t bytes = dialect.cellBytes();
  std::vector<std::uint32_t> cells(layout.size / bytes);
  std::size_t at = layout.origin / bytes;

  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint32_t& cell = cells[at];
    switch (text[i]) {
      case '>': ++at; break;
      case '<': --at; break;
      case '+': ++cell; break;
      case '-': --cell; break;
      case '.': output += static_cast<char>(cell); break;
      case ',': cell = read(input, cell, dialect.endOfInput); break;
      case '[': i = cell == 0 ? partners[i] : i; break;
      case ']': i = cell != 0 ? partners[i] : i; break;
      default: break;
    }
    cell &= dialect.cellMask();
    stayedOnTape &= at * bytes >= layout.low && at * bytes <= layout.high;
    if (at >= cells.size() || maxSteps-- == 0) {
      exitStatus = at >= cells.size() ? ExitStatus::LeftTape : ExitStatus::StepLimitReached;
      return;
    }
  }

  std::vector<std::byte> memory(layout.size);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != 0) std::memcpy(&memory[i * bytes], &cells[i], bytes);
  }
  Output dump(stringSink(tape));
  dumpTape(memory.data(), layout, &memory[at * bytes], dialect, dump);
  dump.flush();
}

}  // namespace hotglass::brainfuck
