#include "object/elf_writer.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "codegen/codegen.h"
#include "object/eh_frame.h"
#include "object/elf_file.h"
#include "object/platform.h"

namespace hotglass::object {
namespace {

// The symbol table starts with the null entry, the source file and the text section.
constexpr std::size_t kTextSymbolIndex = 2;
constexpr std::size_t kFirstImageSymbolIndex = 3;

Elf64_Half addText(ElfFile& file, const Image& image, Elf64_Addr address) {
  return file.addSection(".text",
                         {.sh_type = SHT_PROGBITS,
                          .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                          .sh_addr = address,
                          .sh_addralign = codegen::kCodeAlignment},
                         image.text);
}

std::map<Section, Elf64_Half> addData(ElfFile& file, const Image& image) {
  constexpr std::string_view kNames[] = {".text", ".rodata", ".data", ".bss"};
  std::map<Section, Elf64_Half> indices;
  for (const auto& [section, data] : image.data) {
    const Elf64_Word type = section == Section::Zeroed ? SHT_NOBITS : SHT_PROGBITS;
    const Elf64_Xword flags = section == Section::ReadOnly ? SHF_ALLOC : SHF_ALLOC | SHF_WRITE;
    indices[section] = file.addSection(
        kNames[std::to_underlying(section)],
        {.sh_type = type, .sh_flags = flags, .sh_size = data.size, .sh_addralign = data.alignment},
        data.bytes);
  }
  return indices;
}

// Also adds the data sections, and sorts image.symbols into the order of the table.
Elf64_Half addSymbols(ElfFile& file, Image& image, Elf64_Half text, Elf64_Addr textAddress) {
  std::map<Section, Elf64_Half> sections = addData(file, image);
  sections[Section::Text] = text;
  constexpr unsigned char kTypes[] = {STT_FUNC, STT_OBJECT, STT_NOTYPE, STT_NOTYPE};
  std::ranges::stable_partition(image.symbols,
                                [](const Symbol& symbol) { return !symbol.isGlobal; });
  std::vector<Elf64_Sym> entries{
      {.st_name = file.addString(image.sourceName), .st_info = STT_FILE, .st_shndx = SHN_ABS},
      {.st_info = STT_SECTION, .st_shndx = text, .st_value = textAddress}};
  for (const Symbol& symbol : image.symbols) {
    const unsigned char info = ELF64_ST_INFO(symbol.isGlobal ? STB_GLOBAL : STB_LOCAL,
                                             kTypes[static_cast<int>(symbol.kind)]);
    entries.push_back({.st_name = file.addString(symbol.name),
                       .st_info = info,
                       .st_shndx = symbol.kind == Symbol::Kind::Undefined
                                       ? Elf64_Half{SHN_UNDEF}
                                       : sections.at(symbol.section),
                       .st_value = textAddress + symbol.offset,
                       .st_size = symbol.size});
  }
  return file.addSymbolTable(entries);
}

void addTextRelocations(ElfFile& file, const Image& image, Elf64_Half text,
                        Elf64_Half symbolTable) {
  std::unordered_map<std::string_view, std::size_t> indices;
  for (std::size_t i = 0; i < image.symbols.size(); ++i) {
    indices[image.symbols[i].name] = kFirstImageSymbolIndex + i;
  }
  std::vector<Elf64_Rela> relocations;
  for (const codegen::Relocation& relocation : image.relocations) {
    for (const RelocationField& field : getRelocationFields(relocation.kind)) {
      relocations.push_back({relocation.offset + field.offset,
                             ELF64_R_INFO(indices.at(relocation.symbol), field.type),
                             field.addend});
    }
  }
  file.addRelocations(".rela.text", text, symbolTable, relocations);
}

void addEhFrame(ElfFile& file, const Image& image, Elf64_Half symbolTable) {
  EhFrameBuilder builder(EhFrameBuilder::AddressEncoding::Relative32);
  std::vector<Elf64_Rela> relocations;
  for (const Symbol& symbol : image.symbols) {
    if (symbol.kind != Symbol::Kind::Function) continue;
    relocations.push_back({builder.addFunction(0, symbol.size, symbol.unwindInfo),
                           ELF64_R_INFO(kTextSymbolIndex, platform().relative32Relocation),
                           static_cast<Elf64_Sxword>(symbol.offset)});
  }
  const Elf64_Half section = file.addSection(
      ".eh_frame",
      {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_addralign = EhFrameBuilder::kAlignment},
      builder.getBytes());
  file.addRelocations(".rela.eh_frame", section, symbolTable, relocations);
}

// A linker turns control-flow protection off for the whole program if one object lacks this note.
void addPropertyNote(ElfFile& file) {
  constexpr std::size_t kAlignment = 8;
  const std::uint32_t features = platform().controlFlowFeatures;
  ByteBuffer property;
  property.appendValue(platform().controlFlowProperty);
  property.appendValue<std::uint32_t>(sizeof features).appendValue(features).alignTo(kAlignment);

  const Elf64_Nhdr header{sizeof ELF_NOTE_GNU, static_cast<Elf64_Word>(property.size()),
                          NT_GNU_PROPERTY_TYPE_0};
  file.addSection(
      NOTE_GNU_PROPERTY_SECTION_NAME,
      {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = kAlignment},
      ByteBuffer().appendValue(header).appendString(ELF_NOTE_GNU).appendBytes(property));
}

}  // namespace

std::vector<std::uint8_t> writeObject(Image image) {
  ElfFile file;
  const Elf64_Half text = addText(file, image, 0);
  const Elf64_Half symbolTable = addSymbols(file, image, text, 0);
  addTextRelocations(file, image, text, symbolTable);
  addEhFrame(file, image, symbolTable);
  addPropertyNote(file);
  // Without this, a linker would make the stack executable.
  file.addSection(".note.GNU-stack", {.sh_type = SHT_PROGBITS});
  return std::move(file).finish();
}

std::vector<std::uint8_t> writeExecutable(Image image) {
  constexpr Elf64_Addr kLoadAddress = 0x400000;
  constexpr std::size_t kMaxPageBytes = 0x10000;
  constexpr std::size_t kSegmentCount = 2;

  ElfFile file(kSegmentCount);
  const std::size_t textOffset = file.getNextOffset(codegen::kCodeAlignment);
  const Elf64_Addr textAddress = kLoadAddress + textOffset;
  addSymbols(file, image, addText(file, image, textAddress), textAddress);

  const std::size_t loadedBytes = textOffset + image.text.size();
  const Elf64_Phdr segments[kSegmentCount] = {{PT_LOAD, PF_R | PF_X, 0, kLoadAddress, kLoadAddress,
                                               loadedBytes, loadedBytes, kMaxPageBytes},
                                              {PT_GNU_STACK, PF_R | PF_W}};
  return std::move(file).finish(segments, textAddress);
}

}  // namespace hotglass::object
