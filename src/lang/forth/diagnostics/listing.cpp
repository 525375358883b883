#include "lang/forth/diagnostics/listing.h"

#include <bit>

#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

std::string_view titleOf(const Vm& vm, Cell xt) {
  return vm.words.isXt(xt) ? vm.words.titleOf(wordOf(xt)) : "nothing";
}

std::string_view registerAt(UCell offset) {
  for (const RegisterInfo& info : kRegisters) {
    if (info.offset == offset) return info.name;
  }
  return {};
}

// The newest word whose body is there, if that is one which has data.
std::string_view ownerOf(const Vm& vm, Cell offset) {
  for (std::uint32_t index = vm.words.size(); index-- > 0;) {
    const Word& word = vm.words[WordId{index}];
    const bool hasData = word.kind >= Kind::Created && word.kind <= Kind::Defer;
    if (hasData && word.body == offset) return vm.words.nameOf(word);
  }
  return {};
}

std::string describeCall(const Vm& vm, Cell xt) {
  const Word* callee = vm.words.wordAt(xt);
  const bool isPrimitive = callee != nullptr && callee->has(ShownAsPrimitive);
  return formatted("{}{}", isPrimitive ? "" : "call ", titleOf(vm, xt));
}

std::string describeCode(const Vm& vm, const Word& word) {
  std::string text;
  for (Position index = 0; index < word.length; ++index) {
    text +=
        formatted("{}[{}] {}", index > 0 ? " " : "", index, describeCell(vm, word.start + index));
  }
  return text;
}

std::string describeWord(const Vm& vm, const Word& word) {
  const auto contents = [&] { return loadFrom<Cell>(vm.dataAddress(word.body)); };
  if (word.has(ShownAsPrimitive)) return "primitive";
  switch (word.kind) {
    case Kind::Unfinished: return "unfinished";
    case Kind::Colon: return describeCode(vm, word);
    case Kind::Created: return "create";
    case Kind::Variable: return "variable";
    case Kind::Constant: return formatted("constant {}", word.operand());
    case Kind::Value: return formatted("value {}", contents());
    case Kind::Defer: return formatted("defer {}", titleOf(vm, contents()));
    case Kind::Alias: return formatted("alias {}", titleOf(vm, word.operand()));
    case Kind::Does: {
      const Word* action = vm.words.wordAt(word.operand());
      const bool hasCode = action != nullptr && action->kind == Kind::Colon;
      return "create does> " +
             (hasCode ? describeCode(vm, *action) : std::string(titleOf(vm, word.operand())));
    }
    default: return "primitive";
  }
}

// Of the word's last token, which may be in a quotation or after DOES>.
std::uint32_t lastOffsetOf(const Vm& vm, WordId id) {
  const Place first = vm.words[id].place;
  std::uint32_t last = first.offset;
  for (std::uint32_t index = indexOf(id); index < vm.words.size(); ++index) {
    const Word& part = vm.words[WordId{index}];
    if (part.kind != Kind::Colon || (WordId{index} != id && part.operand() == 0)) break;
    const Place end = vm.code.originOf(part.start + part.length - 1).place;
    if (end.source == first.source) last = std::max(last, end.offset);
  }
  return last;
}

}  // namespace

std::string describeCell(const Vm& vm, Position position) {
  const Instruction& cell = vm.code[position];
  const OpInfo& info = infoOf(cell.op);
  switch (info.operand) {
    case Operand::None: return std::string(info.name);
    case Operand::Service: return std::string(serviceAt(cell.operand).name);
    case Operand::RegisterOffset: return std::string(registerAt(cell.operand));
    case Operand::Xt: return describeCall(vm, cell.operand);
    case Operand::FloatBits:
      return formatted("{} {}", info.name, std::bit_cast<double>(cell.operand));
    case Operand::Target: {
      const WordId word = vm.code.originOf(position).word;
      const Position start = word != kInvalid<WordId> ? vm.words[word].start : 0;
      return formatted("{} {}", info.name, cell.operand - start);
    }
    default: return formatted("{} {}", info.name, cell.operand);
  }
}

std::string listCode(const Vm& vm, WordId id) {
  return formatted("{}: {}\n", vm.words.titleOf(id), describeWord(vm, vm.words[id]));
}

std::string listSource(const Vm& vm, WordId id) {
  const Span span = vm.sources.spanOf(vm.words[id].place);
  if (!span.source) return listCode(vm, id);

  const std::string_view text = span.source->text;
  const Location start = locate(*span.source, span.offset);
  const std::size_t first = span.offset - start.offsetInLine;
  const std::size_t end = text.find('\n', lastOffsetOf(vm, id));
  return formatted("{}:{}:{}\n{}\n", span.source->name, start.line, start.column,
                   text.substr(first, end - first));
}

runtime::Description Listing::describe(std::uint64_t position) const {
  const Origin origin = vm->code.originOf(position);
  if (origin.word == kInvalid<WordId>) return {};
  return {.span = vm->sources.spanOf(origin.place),
          .definition = std::string(vm->words.titleOf(origin.word)),
          .bytecode = describeCell(*vm, position)};
}

std::string Listing::nameField(std::int64_t offset) const {
  const std::pair<const void*, const char*> fields[] = {
      {&vm->sp, "the data stack's pointer"},       {&vm->fp, "the float stack's pointer"},
      {&vm->rp, "the return stack's pointer"},     {&vm->lp, "the locals' pointer"},
      {&vm->pinned, "the pinned locals' pointer"}, {&vm->position, "the interpreter's position"}};
  for (const auto& [field, name] : fields) {
    if (vm->offsetOf(field) == offset) return name;
  }
  return {};
}

std::string Listing::nameAddress(std::uintptr_t address) const {
  for (const ServiceTable* table : kServiceTables) {
    for (const Service& service : *table) {
      if (service.function() == reinterpret_cast<void*>(address)) return std::string(service.name);
    }
  }
  const std::string_view name = registerAt(address - cellOf(&vm->registers));
  return std::string(!name.empty() ? name : ownerOf(*vm, address - vm->dataAddress(0)));
}

}  // namespace hotglass::forth
