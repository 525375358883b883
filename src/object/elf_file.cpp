#include "object/elf_file.h"

#include <algorithm>

#include "object/platform.h"

namespace hotglass::object {
namespace {

template <class Entry>
std::span<const std::uint8_t> viewAsBytes(std::span<const Entry> entries) {
  return {reinterpret_cast<const std::uint8_t*>(entries.data()), entries.size_bytes()};
}

}  // namespace

ElfFile::ElfFile(std::size_t segmentCount) : sections_(1) {
  bytes_.resize(sizeof(Elf64_Ehdr) + segmentCount * sizeof(Elf64_Phdr));
  addString("");
  addSection(".strtab", {.sh_type = SHT_STRTAB});
}

Elf64_Word ElfFile::addString(std::string_view name) {
  const Elf64_Word offset = strings_.size();
  strings_.appendString(name);
  return offset;
}

std::size_t ElfFile::getNextOffset(std::size_t alignment) const {
  return roundUp(bytes_.size(), alignment);
}

Elf64_Half ElfFile::addSection(std::string_view name, Elf64_Shdr header,
                               std::span<const std::uint8_t> contents) {
  header.sh_name = addString(name);
  header.sh_addralign = std::max<Elf64_Xword>(header.sh_addralign, 1);
  if (header.sh_type != SHT_NOBITS) appendContents(header, contents);
  sections_.push_back(header);
  return sections_.size() - 1;
}

Elf64_Half ElfFile::addSymbolTable(std::span<const Elf64_Sym> symbols) {
  const auto isLocal = [](const Elf64_Sym& symbol) {
    return ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
  };
  const Elf64_Word firstGlobalIndex = 1 + std::ranges::count_if(symbols, isLocal);
  return addSection(".symtab",
                    {.sh_type = SHT_SYMTAB,
                     .sh_link = kStringTable,
                     .sh_info = firstGlobalIndex,
                     .sh_addralign = alignof(Elf64_Sym),
                     .sh_entsize = sizeof(Elf64_Sym)},
                    ByteBuffer().appendValue(Elf64_Sym{}).appendBytes(viewAsBytes(symbols)));
}

void ElfFile::addRelocations(std::string_view name, Elf64_Half target, Elf64_Half symbolTable,
                             std::span<const Elf64_Rela> relocations) {
  addSection(name,
             {.sh_type = SHT_RELA,
              .sh_flags = SHF_INFO_LINK,
              .sh_link = symbolTable,
              .sh_info = target,
              .sh_addralign = alignof(Elf64_Rela),
              .sh_entsize = sizeof(Elf64_Rela)},
             viewAsBytes(relocations));
}

std::vector<std::uint8_t> ElfFile::finish(std::span<const Elf64_Phdr> segments,
                                          Elf64_Addr entry) && {
  appendContents(sections_[kStringTable], strings_);
  Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = platform().machine,
      .e_version = EV_CURRENT,
      .e_entry = entry,
      .e_shoff = bytes_.alignTo(alignof(Elf64_Shdr)).size(),
      .e_ehsize = sizeof header,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(sections_.size()),
      .e_shstrndx = kStringTable};
  if (!segments.empty()) {
    header.e_type = ET_EXEC;
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = segments.size();
  }
  std::ranges::copy(ByteBuffer().appendValue(header).appendBytes(viewAsBytes(segments)),
                    bytes_.begin());
  bytes_.appendBytes(viewAsBytes<Elf64_Shdr>(sections_));
  return std::move(bytes_);
}

void ElfFile::appendContents(Elf64_Shdr& section, std::span<const std::uint8_t> contents) {
  section.sh_offset = bytes_.alignTo(section.sh_addralign).size();
  section.sh_size = contents.size();
  bytes_.appendBytes(contents);
}

}  // namespace hotglass::object
