#include "object/module.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "ir/module.h"
#include "object/elf_writer.h"
#include "object/platform.h"
#include "support/bailout.h"
#include "support/format.h"
#include "support/mapping.h"

namespace hotglass::object {
namespace {

// Lays functions out in one text, and connects the calls between them.
class Layout {
 public:
  explicit Layout(std::string sourceName) { image_.sourceName = std::move(sourceName); }

  void place(const Module::Function& function) {
    const codegen::MachineCode& code = function.code;
    std::vector<std::uint8_t>& text = image_.text;
    const std::size_t start = roundUp(text.size(), codegen::kCodeAlignment);
    text.resize(start, platform().filler);
    text.insert(text.end(), code.bytes.begin(), code.bytes.end());

    starts_[function.name] = start;
    image_.symbols.push_back({function.name, Symbol::Kind::Function,
                              function.linkage == Linkage::Exported, start, code.instructionBytes,
                              code.unwindInfo});
    mark("$x", start);
    // This keeps a disassembler from taking them for instructions.
    if (const std::size_t dataBytes = code.bytes.size() - code.instructionBytes) {
      image_.symbols.push_back({function.name + ".constants", Symbol::Kind::Data, false,
                                start + code.instructionBytes, dataBytes});
      mark("$d", start + code.instructionBytes);
    }
    for (const codegen::Relocation& relocation : code.relocations) {
      relocations_.emplace_back(relocation).offset += start;
    }
  }

  void place(const Module::Data& data) {
    const engine::DataDefinition& definition = data.definition;
    Section kind = definition.bytes.empty() ? Section::Zeroed : Section::Writable;
    if (!definition.isWritable) kind = Section::ReadOnly;
    DataSection& section = image_.data[kind];
    const std::size_t start = roundUp(section.size, definition.alignment);
    section.size = start + definition.getSize();
    section.alignment = std::max(section.alignment, definition.alignment);
    if (kind != Section::Zeroed) {
      section.bytes.resize(section.size);
      std::ranges::copy(definition.bytes, section.bytes.data() + start);
    }
    starts_[data.name] = std::nullopt;
    image_.symbols.push_back({data.name,
                              Symbol::Kind::Data,
                              data.linkage == Linkage::Exported,
                              start,
                              definition.getSize(),
                              {},
                              kind});
  }

  Image link() && {
    for (const codegen::Relocation& relocation : std::exchange(relocations_, {})) {
      if (!starts_.contains(relocation.symbol)) provide(relocation.symbol);
      const std::optional<std::size_t> start = starts_[relocation.symbol];
      if (start && relocation.kind == codegen::Relocation::Kind::Call) {
        resolveCall(image_.text, relocation.offset, *start);
      } else {
        image_.relocations.push_back(relocation);
      }
    }
    return std::move(image_);
  }

 private:
  void mark(const char* name, std::size_t offset) {
    if (!platform().marksCodeAndData) return;
    image_.symbols.push_back({name, Symbol::Kind::Mark, false, offset});
  }

  void provide(const std::string& name) {
    if (std::optional<codegen::MachineCode> stub = systemCallStub(name)) {
      return place(Module::Function{name, Linkage::Local, std::move(*stub)});
    }
    starts_[name] = std::nullopt;
    image_.symbols.push_back({name, Symbol::Kind::Undefined, true});
  }

  Image image_;
  std::map<std::string, std::optional<std::size_t>> starts_;  // In the text, if it is there.
  std::vector<codegen::Relocation> relocations_;
};

void checkName(const std::string& name, Linkage linkage) {
  if (linkage == Linkage::Exported && !ir::isCIdentifier(name)) {
    throw std::invalid_argument(formatted("'{}' is not a C identifier", name));
  }
}

}  // namespace

Module::Module(std::string sourceName, opt::Options optimizer, codegen::Options codegen)
    : sourceName_(std::move(sourceName)), optimizer_(std::move(optimizer)), codegen_(codegen) {
  codegen_.recordUnwindInfo = true;
  codegen_.emitLandingPads = true;
}

void Module::add(ir::Function& function, Linkage linkage, opt::OptLevel optLevel,
                 std::size_t maxFrameBytes) {
  checkName(function.name, linkage);
  opt::optimize(function, optLevel, optimizer_);
  codegen::MachineCode code = codegen::generate(function, codegen_);
  if (code.frameBytes > maxFrameBytes) {
    throw BailoutError(
        BailoutReason::exceedLimit("stack frame", code.frameBytes, "bytes", maxFrameBytes));
  }
  functions_.push_back({function.name, linkage, std::move(code)});
}

void Module::addData(std::string name, Linkage linkage, engine::DataDefinition definition) {
  checkName(name, linkage);
  data_.push_back({std::move(name), linkage, std::move(definition)});
}

std::vector<std::uint8_t> Module::objectFile() const {
  Layout layout(sourceName_);
  for (const Function& function : functions_) layout.place(function);
  for (const Data& data : data_) layout.place(data);
  return writeObject(std::move(layout).link());
}

std::vector<std::uint8_t> Module::executable(std::string_view entry) const {
  Layout layout(sourceName_);
  layout.place(Function{"process.start", Linkage::Local, startStub(entry)});
  for (const Function& function : functions_) layout.place(function);
  Image image = std::move(layout).link();
  if (!image.relocations.empty()) {
    throw std::logic_error(image.relocations.front().symbol + " is not defined");
  }
  return writeExecutable(std::move(image));
}

}  // namespace hotglass::object
