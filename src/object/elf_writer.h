// Writes code and data, with their symbols, as an object file or an executable.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "codegen/codegen.h"

namespace hotglass::object {

enum class Section : std::uint8_t { Text, ReadOnly, Writable, Zeroed };

struct Symbol {
  enum class Kind : std::uint8_t { Function, Data, Undefined, Mark };

  std::string name;
  Kind kind;
  bool isGlobal;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::vector<codegen::UnwindDirective> unwindInfo;  // Of a function.
  Section section = Section::Text;
};

struct DataSection {
  std::vector<std::uint8_t> bytes;  // Empty for Section::Zeroed.
  std::size_t size = 0;
  std::size_t alignment = 1;
};

struct Image {
  std::string sourceName;
  std::vector<std::uint8_t> text;
  std::vector<Symbol> symbols;
  std::map<Section, DataSection> data;
  std::vector<codegen::Relocation> relocations;  // Of the text.
};

std::vector<std::uint8_t> writeObject(Image image);

// It starts at the first byte of the text, and has no data and no relocations.
std::vector<std::uint8_t> writeExecutable(Image image);

}  // namespace hotglass::object
