// The container format of object files, executables and a debugger's symbol files: 64-bit
// little-endian ELF for the target processor.
#pragma once

#include <elf.h>

#include <span>
#include <string_view>
#include <vector>

#include "object/byte_buffer.h"

namespace hotglass::object {

class ElfFile {
 public:
  // The index of the string table, which has the names of both sections and symbols.
  static constexpr Elf64_Half kStringTable = 1;

  // Reserves room for `segmentCount` program headers.
  explicit ElfFile(std::size_t segmentCount = 0);

  // Returns the offset of `name` in the string table.
  Elf64_Word addString(std::string_view name);

  // Returns the file offset that the next section would get with this alignment.
  std::size_t getNextOffset(std::size_t alignment) const;

  // Returns the section's index. Fills in sh_name and, unless the type is SHT_NOBITS, sh_offset and
  // sh_size.
  Elf64_Half addSection(std::string_view name, Elf64_Shdr header,
                        std::span<const std::uint8_t> contents = {});

  // `symbols` has the local ones first, and omits the null entry, so the first has index 1.
  Elf64_Half addSymbolTable(std::span<const Elf64_Sym> symbols);

  // Adds the relocations of the section `target`.
  void addRelocations(std::string_view name, Elf64_Half target, Elf64_Half symbolTable,
                      std::span<const Elf64_Rela> relocations);

  // Returns an executable if there are segments, and otherwise a relocatable file.
  std::vector<std::uint8_t> finish(std::span<const Elf64_Phdr> segments = {},
                                   Elf64_Addr entry = 0) &&;

 private:
  void appendContents(Elf64_Shdr& section, std::span<const std::uint8_t> contents);

  ByteBuffer bytes_;
  ByteBuffer strings_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace hotglass::object
