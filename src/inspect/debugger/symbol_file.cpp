// The tables are DWARF 2's, which say all that is needed in the fewest fields.
#include "inspect/debugger/symbol_file.h"

#include <utility>

#include "inspect/recording/provenance.h"
#include "inspect/text.h"
#include "object/eh_frame.h"
#include "object/elf_file.h"
#include "support/line_index.h"

namespace hotglass::inspect {
namespace {

using object::ByteBuffer;

constexpr std::uint16_t kDwarfVersion = 2;

// DWARF's codes.
enum Tag : std::uint8_t { kCompileUnit = 0x11, kSubprogram = 0x2E };
enum Attribute : std::uint8_t { kName = 0x03, kLineTable = 0x10, kLowPc = 0x11, kHighPc = 0x12 };
enum Form : std::uint8_t { kAddress = 0x01, kData4 = 0x06, kString = 0x08 };
enum LineOp : std::uint8_t { kExtended, kCopy, kAdvancePc, kAdvanceLine };
enum ExtendedLineOp : std::uint8_t { kEndSequence = 1, kSetAddress };

struct Function {
  std::string name;
  std::uint64_t address;
  std::uint64_t size;
  const Provenance& provenance;
  const Source* source;

  std::string_view fileName() const { return source != nullptr ? source->name : name; }
};

ByteBuffer buildAbbreviations() {
  ByteBuffer table;
  table.appendBytes({1, kCompileUnit, 1, kName, kString, kLowPc, kAddress, kHighPc, kAddress});
  table.appendBytes({kLineTable, kData4, 0, 0});
  table.appendBytes({2, kSubprogram, 0, kName, kString, kLowPc, kAddress, kHighPc, kAddress});
  return table.appendBytes({0, 0, 0});
}

ByteBuffer buildCompileUnit(const Function& function) {
  constexpr std::uint32_t kTableOffset = 0;
  ByteBuffer extent;
  extent.appendValue(function.address).appendValue(function.address + function.size);
  ByteBuffer unit;
  unit.appendValue(kDwarfVersion).appendValue(kTableOffset).appendBytes({sizeof function.address});
  unit.appendBytes({1}).appendString(function.fileName()).appendBytes(extent);
  unit.appendValue(kTableOffset);
  unit.appendBytes({2}).appendString(function.name).appendBytes(extent).appendBytes({0});
  return ByteBuffer().appendRecord(unit);
}

// Code that was inlined from another file is given the line of the call.
const Span& spanInOwnFile(const Function& function, ir::OriginId origin) {
  const Provenance& provenance = function.provenance;
  while (provenance.stepOf(origin).span.source.get() != function.source) {
    origin = provenance.origins()[origin].inlinedAt;
  }
  return provenance.stepOf(origin).span;
}

ByteBuffer buildLineTable(const Function& function, std::span<const codegen::CodeOrigin> ranges) {
  // Steps of one byte and one line, no special opcodes in use, and one file with no directory.
  ByteBuffer header;
  header.appendBytes({1, 1, 0, 1, kAdvanceLine + 1, 0, 1, 1, 0}).appendString(function.fileName());
  header.appendBytes({0, 0, 0, 0});

  ByteBuffer table;
  table.appendValue(kDwarfVersion).appendRecord(header);
  table.appendBytes({kExtended, 1 + sizeof function.address, kSetAddress});
  table.appendValue(function.address);
  std::int64_t offset = 0;
  if (function.source != nullptr) {
    const LineIndex lines(*function.source);
    std::int64_t line = 1;
    for (const codegen::CodeOrigin& range : ranges) {
      const std::int64_t next = lines.find(spanInOwnFile(function, range.origin).offset).line;
      table.appendValue(kAdvancePc)
          .appendLeb128(range.offset - std::exchange(offset, range.offset));
      table.appendValue(kAdvanceLine).appendLeb128(next - std::exchange(line, next));
      table.appendValue(kCopy);
    }
  }
  table.appendValue(kAdvancePc).appendLeb128(function.size - offset);
  return ByteBuffer().appendRecord(table.appendBytes({kExtended, 1, kEndSequence}));
}

}  // namespace

std::vector<std::uint8_t> symbolFileOf(const runtime::Compilation& compilation) {
  const codegen::MachineCode& code = compilation.machineCode;
  const Provenance provenance(compilation.function.origins, code.origins, compilation.sourceMap);
  const Function function{
      printable(compilation.function.name), reinterpret_cast<std::uintptr_t>(compilation.address),
      code.instructionBytes, provenance, provenance.firstStep().span.source.get()};

  object::ElfFile file;
  const Elf64_Half text = file.addSection(".text", {.sh_type = SHT_NOBITS,
                                                    .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                                    .sh_addr = function.address,
                                                    .sh_size = function.size});
  const Elf64_Sym symbol{.st_name = file.addString(function.name),
                         .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                         .st_shndx = text,
                         .st_size = function.size};
  file.addSymbolTable({&symbol, 1});

  object::EhFrameBuilder ehFrame(object::EhFrameBuilder::AddressEncoding::Absolute64);
  ehFrame.addFunction(function.address, function.size, code.unwindInfo);
  const Elf64_Shdr header{.sh_type = SHT_PROGBITS};
  file.addSection(".eh_frame", header, ehFrame.getBytes());
  file.addSection(".debug_abbrev", header, buildAbbreviations());
  file.addSection(".debug_info", header, buildCompileUnit(function));
  file.addSection(".debug_line", header, buildLineTable(function, code.origins));
  return std::move(file).finish();
}

}  // namespace hotglass::inspect
