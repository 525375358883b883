#include "lang/forth/bootstrap/image.h"

#include <cstring>
#include <stdexcept>

#include "lang/forth/vm/vm.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

static_assert(std::has_unique_object_representations_v<Word>, "Padding would differ between runs");

// An image is a row of sections. Each is its size in bytes, then those, padded to whole cells.
class Writer {
 public:
  template <class Elements>
  void write(const Elements& elements) {
    const std::uint64_t size = elements.size() * sizeof elements[0];
    bytes_.append(reinterpret_cast<const char*>(&size), sizeof size);
    bytes_.append(reinterpret_cast<const char*>(elements.data()), size);
    bytes_.resize(roundUp(bytes_.size(), sizeof(Cell)));
  }

  std::string finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

struct Sections {
  explicit Sections(Image image) : rest_(image) {
    read(words);
    read(names);
    read(cells);
    read(origins);
    read(data);
    read(sourceSizes);
    read(sourceBytes);
  }

  std::vector<SourceView> sources() const {
    std::vector<SourceView> views;
    const char* next = sourceBytes.data();
    const auto take = [&](std::size_t size) {
      return std::string_view((next += size) - size, size);
    };
    for (std::size_t index = 0; index < sourceSizes.size(); index += 2) {
      views.push_back({take(sourceSizes[index]), take(sourceSizes[index + 1])});
    }
    return views;
  }

  std::span<const Word> words;
  std::span<const char> names;
  std::span<const Instruction> cells;
  std::span<const Origin> origins;
  std::span<const Cell> data;
  std::span<const std::uint64_t> sourceSizes;  // Of each name, then of its text.
  std::span<const char> sourceBytes;

 private:
  template <class T>
  void read(std::span<const T>& section) {
    std::uint64_t size = 0;
    std::memcpy(&size, rest_.data(), sizeof size);
    section = {reinterpret_cast<const T*>(rest_.data() + sizeof size), size / sizeof(T)};
    rest_.remove_prefix(sizeof size + roundUp(size, sizeof(Cell)));
  }

  Image rest_;
};

// Cells are untyped, but execution tokens are tagged, and the system's source has no use for a
// number that looks like one or like an address of the Vm.
class Renumbering {
 public:
  Renumbering(const Vm& vm, const Mark& from) : vm_(vm), from_(from) {}

  Cell cell(Cell value) const {
    if (static_cast<UCell>(value) - cellOf(&vm_) < layout::kTotalBytes) {
      throw std::runtime_error("the Forth system holds an absolute address");
    }
    if (!vm_.words.isXt(value)) return value;
    if (indexOf(wordOf(value)) < from_.words) {
      throw std::runtime_error(formatted("the Forth system uses {} before defining it",
                                         vm_.words.titleOf(wordOf(value))));
    }
    return value - from_.words;
  }

  Instruction instruction(const Instruction& old) const {
    switch (infoOf(old.op).operand) {
      case Operand::Target: return {.op = old.op, .operand = position(old.operand)};
      case Operand::DataOffset: return {.op = old.op, .operand = old.operand - from_.dataBytes};
      default: return {.op = old.op, .operand = cell(old.operand)};
    }
  }

  Origin origin(const Origin& old) const {
    return {place(old.place), WordId{indexOf(old.word) - from_.words}};
  }

  Word word(Word word, std::uint32_t name) const {
    word.instruction = instruction(word.instruction);
    word.body -= from_.dataBytes;
    if (word.kind == Kind::Colon) word.start = position(word.start);
    word.compiler = cell(word.compiler);
    word.place = place(word.place);
    word.next = kInvalid<WordId>;
    word.name = name;
    return word;
  }

 private:
  Position position(Cell old) const { return old - from_.cells + kFirstDefinition; }

  Place place(Place old) const {
    return old.source > from_.sources ? Place{old.source - from_.sources, old.offset, old.length}
                                      : Place{};
  }

  const Vm& vm_;
  Mark from_;
};

}  // namespace

SourceList sourcesOf(Image image) {
  SourceList sources;
  for (const SourceView& view : Sections(image).sources()) {
    sources.push_back(makeSource(std::string(view.name), std::string(view.text)));
  }
  return sources;
}

void loadImage(Vm& vm, Image image) {
  const Sections sections(image);
  vm.words.load(sections.words, {sections.names.data(), sections.names.size()});
  vm.systemWords = vm.words.size();
  vm.code.load(sections.cells, sections.origins);
  std::copy(sections.data.begin(), sections.data.end(), vm.at(layout::kDataOrigin));
  vm.registers.here += sections.data.size_bytes();
  for (const SourceView& view : sections.sources()) vm.sources.addBorrowed(view);
}

Mark markOf(const Vm& vm) {
  return {vm.words.size(), vm.code.size(), vm.registers.here - vm.dataAddress(0),
          vm.sources.size()};
}

std::string saveImage(const Vm& vm, const Mark& from) {
  const Mark to = markOf(vm);
  const Renumbering renumbered(vm, from);
  Writer writer;

  std::vector<Word> words;
  std::string names;
  for (std::uint32_t index = from.words; index < to.words; ++index) {
    words.push_back(renumbered.word(vm.words[WordId{index}], names.size()));
    names += vm.words.nameOf(vm.words[WordId{index}]);
  }
  writer.write(words);
  writer.write(names);

  std::vector<Instruction> cells;
  std::vector<Origin> origins;
  for (Position position = from.cells; position < to.cells; ++position) {
    cells.push_back(renumbered.instruction(vm.code[position]));
    origins.push_back(renumbered.origin(vm.code.originOf(position)));
  }
  writer.write(cells);
  writer.write(origins);

  std::vector<Cell> data;
  for (Cell offset = from.dataBytes; offset < to.dataBytes; offset += sizeof(Cell)) {
    data.push_back(renumbered.cell(*reinterpret_cast<const Cell*>(vm.dataAddress(offset))));
  }
  writer.write(data);

  std::vector<std::uint64_t> sourceSizes;
  std::string sourceBytes;
  for (std::uint32_t id = from.sources + 1; id <= to.sources; ++id) {
    const Source& source = *vm.sources[id];
    sourceSizes.insert(sourceSizes.end(), {source.name.size(), source.text.size()});
    sourceBytes.append(source.name).append(source.text);
  }
  writer.write(sourceSizes);
  writer.write(sourceBytes);
  return writer.finish();
}

}  // namespace hotglass::forth
