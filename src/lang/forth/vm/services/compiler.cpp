// Services for the compiler: the dictionary, threaded code and the input sources.

#include "lang/forth/diagnostics/listing.h"
#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

Cell xtOrZero(WordId word) { return word == kInvalid<WordId> ? 0 : xtOf(word); }

// ( c-addr u -- nt | 0 )
Cell findName(Vm& vm, Cell address, Cell length) {
  return xtOrZero(vm.words.find(textAt(address, length), vm.registers.searchOrder()));
}

// ( c-addr u wid -- nt | 0 )
Cell findNameIn(Vm& vm, Cell address, Cell length, Cell wordlist) {
  return xtOrZero(vm.words.find(textAt(address, length), wordlist));
}

// ( nt wid -- nt' | 0 ) The next older visible word of the list. Start from 0.
Cell olderWord(Vm& vm, Cell nt, Cell wordlist) {
  for (std::uint32_t index = vm.words.isXt(nt) ? indexOf(wordOf(nt)) : vm.words.size();
       index-- > 0;) {
    const Word& word = vm.words[WordId{index}];
    if (word.wordlist == wordlist && !word.has(Hidden)) return xtOf(WordId{index});
  }
  return 0;
}

// ( c-addr u operand kind -- xt ior )
Cells<2> newWord(Vm& vm, Cell address, Cell length, Cell operand, Cell number) {
  const std::string_view name = textAt(address, length);
  const auto kind = static_cast<Kind>(number);
  if (name.size() > Dictionary::kMaxNameLength) return {0, kNameTooLong};
  if (kind == Kind::Primitive || kind == Kind::Colon || kind >= Kind::Host)
    return {0, kUnsupported};
  if (kind == Kind::Alias || kind == Kind::Does) {
    if (!vm.words.isXt(operand)) return {0, kInvalidAddress};
    operand = xtOf(vm.words.withoutAlias(wordOf(operand)));
  }
  if (kind == Kind::Unfinished && !vm.words.isXt(operand)) operand = 0;
  if (vm.registers.warnings != 0 && vm.words.find(name, vm.registers.current) != kInvalid<WordId>) {
    vm.streams.errors.write(formatted("redefined {}\n", name));
  }

  const WordId word = vm.addWord(name, kind, operand);
  if (word == kInvalid<WordId>) return {0, kDictionaryOverflow};
  if (kind == Kind::Unfinished) vm.code.begin(word);
  return {xtOf(word), 0};
}

// ( nt -- xt compiler flags ) All are 0 for what is no word.
Cells<3> wordInfo(Vm& vm, Cell nt) {
  const Word* word = vm.words.wordAt(nt);
  if (word == nullptr) return {};
  return {word->kind == Kind::Alias ? word->operand() : nt, word->compiler, word->flags};
}

// ( xt -- body operand kind )
Cells<3> wordParts(Vm& vm, Cell xt) {
  const Word* word = vm.words.wordAt(xt);
  if (word == nullptr) return {};
  return {vm.dataAddress(word->body), word->operand(), static_cast<Cell>(word->kind)};
}

// ( nt -- c-addr u )
Cells<2> nameToString(Vm& vm, Cell nt) {
  const Word* word = vm.words.wordAt(nt);
  if (word == nullptr) return {};
  return {cellOf(vm.words.nameOf(*word).data()), word->nameLength};
}

// ( compiler flags nt -- )
void setWordInfo(Vm& vm, Cell compiler, Cell flags, Cell nt) {
  if (Word* word = vm.words.wordAt(nt)) {
    word->compiler = compiler;
    word->flags = flags;
  }
}

bool mayAppend(const Vm& vm, Op op, UCell operand) {
  constexpr UCell kMaxLocals = 1 << 16;
  switch (infoOf(op).operand) {
    case Operand::Number:
    case Operand::FloatBits:
    case Operand::Target: return true;
    case Operand::DataOffset: return operand <= layout::kDataLimit - layout::kDataOrigin;
    case Operand::Local:
      return operand < (op == Op::LocalAddress ? layout::kStackCells : kMaxLocals);
    case Operand::Xt: return vm.words.isXt(operand);
    default: return false;
  }
}

// ( operand op -- ior )
Cell appendCell(Vm& vm, Cell operand, Cell number) {
  const auto op = static_cast<Op>(number);
  if (static_cast<UCell>(number) >= std::size(kOps) || !mayAppend(vm, op, operand)) {
    return kUnsupported;
  }
  return op == Op::Call ? vm.compile(operand) : vm.code.append(op, operand, vm.inputs.place());
}

// ( xt -- ior )
Cell appendCall(Vm& vm, Cell xt) { return vm.compile(xt); }

// ( target index -- previous-target ior )
Cells<2> retarget(Vm& vm, Cell target, Cell index) {
  const std::optional<Cell> previous = vm.code.retarget(index, target);
  return {previous.value_or(0), previous ? 0 : kControlMismatch};
}

// ( -- n )
Cell draftSize(Vm& vm) { return vm.code.draftSize(); }

// ( -- xt | 0 )
Cell draftXt(Vm& vm) { return xtOrZero(vm.code.draftWord()); }

// ( -- ior )
Cell finishDraft(Vm& vm) {
  const WordId word = vm.code.draftWord();
  return word == kInvalid<WordId> ? kCompileOnly
                                  : vm.code.finish(vm.words[word], vm.inputs.place());
}

// ( nt -- )
template <auto formatListing>
void printListing(Vm& vm, Cell nt) {
  if (!vm.words.isXt(nt)) return;
  vm.startLine();
  vm.print(formatListing(vm, wordOf(nt)));
}

// ( c-addr u -- ior )
Cell pushString(Vm& vm, Cell address, Cell length) { return vm.inputs.pushString(address, length); }

// ( fileid -- ior )
Cell pushFile(Vm& vm, Cell file) { return vm.inputs.pushFile(file); }

// ( -- )
void popInput(Vm& vm) { vm.inputs.popTo(vm.inputs.depth() - 1); }

// ( -- flag )
Cell nextLine(Vm& vm) { return flagOf(vm.inputs.refill()); }

// ( -- offset depth )
Cells<2> currentLine(Vm& vm) {
  return {vm.inputs.lineStart(), static_cast<Cell>(vm.inputs.depth())};
}

// ( offset depth -- flag )
Cell returnToLine(Vm& vm, Cell offset, Cell depth) {
  return flagOf(static_cast<UCell>(depth) == vm.inputs.depth() && vm.inputs.returnToLine(offset));
}

// ( -- c-addr u line )
Cells<3> sourcePlace(Vm& vm) {
  const Span span = vm.sources.spanOf(vm.inputs.place());
  if (!span.source) return {};
  const std::string_view name = vm.inputs.getSourceName();
  return {cellOf(name.data()), static_cast<Cell>(name.size()),
          static_cast<Cell>(vm.sources.lineOf(vm.inputs.place()))};
}

// ( -- offset )
Cell tokenOffset(Vm& vm) { return vm.inputs.place().offset; }

// ( offset -- ) The standard lets a file end in a comment, but that is seldom meant.
void warnOfUnclosed(Vm& vm, Cell offset) {
  const std::uint32_t id = vm.inputs.frames().back().source;
  if (id == 0) return;
  const Source& source = *vm.sources[id];
  const Location location = locate(source, offset);
  vm.streams.errors.write(
      formatted("{}:{}:{}: warning: this is never closed, so all that follows was skipped\n",
                source.name, location.line, location.column));
}

// ( c-addr u -- fileid ior )
Cells<2> openIncluded(Vm& vm, Cell address, Cell length) {
  const std::string name(textAt(address, length));
  const auto [file, ior] = vm.inputs.openIncluded(name);
  if (ior != 0) vm.explain(ior, name);
  return {file, ior};
}

// ( fileid -- flag )
Cell wasIncluded(Vm& vm, Cell file) { return flagOf(vm.inputs.wasIncluded(file)); }

// ( c-addr u code -- code )
Cell explain(Vm& vm, Cell address, Cell length, Cell code) {
  vm.explain(code, textAt(address, length));
  return code;
}

// ( c-addr u -- code )
Cell exception(Vm& vm, Cell address, Cell length) {
  vm.exceptionMessages.emplace_back(textAt(address, length));
  return kFirstProgramError + 1 - static_cast<Cell>(vm.exceptionMessages.size());
}

constexpr Service kServices[] = {
    service<findName>("find-name", Public | WritesNothing),
    service<findNameIn>("find-name-in", Public | WritesNothing),
    service<olderWord>("older-word", WritesNothing),
    service<newWord>("new-word"),
    service<wordInfo>("word-info", WritesNothing),
    service<wordParts>("word-parts", WritesNothing),
    service<nameToString>("name>string", Public | WritesNothing),
    service<setWordInfo>("word-info!", WritesNothing),
    service<appendCell>("append-cell", WritesNothing),
    service<appendCall>("append-call", WritesNothing),
    service<retarget>("retarget", WritesNothing),
    service<draftSize>("draft-size", WritesNothing),
    service<draftXt>("draft-xt", WritesNothing),
    service<finishDraft>("finish-draft", WritesNothing),
    service<printListing<listCode>>("show-code", WritesNothing),
    service<printListing<listSource>>("show-source", WritesNothing),
    service<pushString>("push-string"),
    service<pushFile>("push-file", NeedsFrames),
    service<popInput>("pop-input"),
    service<nextLine>("next-line"),
    service<currentLine>("current-line", WritesNothing),
    service<returnToLine>("return-to-line"),
    service<sourcePlace>("source-place", WritesNothing),
    service<tokenOffset>("token-offset", WritesNothing),
    service<warnOfUnclosed>("warn-of-unclosed", WritesNothing),
    service<openIncluded>("open-included", WritesNothing),
    service<wasIncluded>("included?", WritesNothing),
    service<explain>("explain", WritesNothing),
    service<exception>("exception", Public | WritesNothing),
};

}  // namespace

constinit const ServiceTable kCompilerServices = kServices;

}  // namespace hotglass::forth
