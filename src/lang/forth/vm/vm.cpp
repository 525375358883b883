#include "lang/forth/vm/vm.h"

#include <algorithm>

#include "lang/forth/jit/frame_state.h"

namespace hotglass::forth {

static_assert(sizeof(Vm) <= layout::kVmBytes);
static_assert(layout::kTotalBytes <= INT32_MAX);

// Native code that recurses past this hands its frames to the interpreter, which goes on.
constexpr std::size_t kMachineStackBytes = std::size_t{24} << 20;

Vm::Vm(runtime::Jit& jit, Streams streams, Mapping& memory)
    : Context(jit, kMachineStackBytes), streams(streams) {
  using namespace layout;
  for (const std::size_t end : {kVmBytes, kDataStack.base, kFloatStack.base, kReturnStack.base,
                                kLocalsStack.base, kPinnedStack.base, kDataLimit}) {
    memory.forbid(end, kGap);
  }
  registers.here = registers.dataOrigin = dataAddress(0);
  registers.dataLimit = cellOf(at(kDataLimit));
  registers.current = kForthWordlist;
  registers.order = {kForthWordlist, kForthWordlist};
  registers.orderDepth = 2;
  registers.sp0 = cellOf(sp);
  registers.fp0 = cellOf(fp);
  registers.rp0 = cellOf(rp);
}

Outcome Vm::execute(Cell xt) {
  if (sp == at(layout::kDataStack.limit)) return fail(kStackOverflow);
  *--sp = xt;
  Outcome outcome = Outcome::Returned;
  run([&] {
    outcome = stackIsLow() ? fail(kReturnStackOverflow) : interpret(kExecuteAndStop, {rp});
  });
  return outcome;
}

Position Vm::unwind() {
  const CatchFrame frame = catches.back();
  catches.pop_back();
  if (thrown == kUserInterrupt) takeInterrupt();  // An interrupted read leaves it pending.
  nativeTrail.clear();
  restoreStackPointers(frame.sp, frame.fp);
  rp = frame.rp;
  lp = frame.lp;
  pinned = frame.pinned;
  *--sp = thrown;  // Where the xt was.
  if (inputs.depth() > frame.inputDepth) inputs.popTo(frame.inputDepth);
  return frame.resume;
}

void Vm::restoreStackPointers(Cell* restoredSp, double* restoredFp) {
  if (std::exchange(areStackPointersExact, true)) {
    if (sp > restoredSp) std::fill(restoredSp, sp, 0);
    if (fp > restoredFp) std::fill(restoredFp, fp, 0.0);
  }
  sp = restoredSp;
  fp = restoredFp;
}

WordId Vm::addWord(std::string_view name, Kind kind, Cell operand) {
  return words.add(name,
                   {.instruction = {.operand = operand},
                    .body = static_cast<std::int32_t>(registers.here - dataAddress(0)),
                    .place = inputs.place(),
                    .wordlist = name.empty() ? 0 : static_cast<std::uint32_t>(registers.current),
                    .kind = kind,
                    .flags = kind == Kind::Unfinished ? Hidden : WordFlag{}});
}

Cell Vm::compile(Cell xt) {
  if (!words.isXt(xt)) return kInvalidAddress;
  const WordId id = words.withoutAlias(wordOf(xt));
  const Word& word = words[id];
  return word.kind == Kind::Primitive
             ? code.append(word.instruction.op, word.operand(), inputs.place())
             : code.append(Op::Call, xtOf(id), inputs.place());
}

Cell Vm::callHostWord(const Word& word) {
  const HostFunction& function = *hostFunctions[word.operand()];
  Cell failure = 0;
  callHost([&] { failure = function(); });
  return failure;
}

Cell Vm::setDoes(Cell xt, Cell action) {
  Word* word = words.wordAt(xt);
  if (word == nullptr || !words.isXt(action)) return kInvalidAddress;
  const bool hasBody = word->kind == Kind::Created || word->kind == Kind::Variable ||
                       word->kind == Kind::Does || word->kind == Kind::Constant ||
                       word->kind == Kind::Value;
  if (!hasBody || isSystemWord(wordOf(xt))) return kNotCreated;
  tiering.invalidateWord(wordOf(xt));
  word->kind = Kind::Does;
  word->instruction.operand = xtOf(words.withoutAlias(wordOf(action)));
  return 0;
}

Cell Vm::forgetFrom(Cell xt) {
  if (!words.isXt(xt) || isSystemWord(wordOf(xt))) return kInvalidForget;
  tiering.forgetFrom(wordOf(xt));
  code.removeFrom(wordOf(xt), isExecutingCodeFrom(code.findFirstCellOf(wordOf(xt))));
  words.removeFrom(wordOf(xt));
  inputs.forgetIncludedAfter(words.size());
  if (!words.isXt(registers.latest)) registers.latest = xt - 1;
  return 0;
}

// Returns whether any interpreted or native frame may resume in the cells from `first` on.
bool Vm::isExecutingCodeFrom(Position first) {
  if (first == code.size()) return false;
  const auto returnsThere = [&](Cell cell) {
    return cell > returnAddressOf(first) && cell < returnAddressOf(code.size());
  };
  bool isExecuting = std::any_of(rp, at(layout::kReturnStack.base), returnsThere) ||
                     std::ranges::any_of(catches, [&](const CatchFrame& frame) {
                       return returnsThere(returnAddressOf(frame.resume));
                     });
  visitFrames([&](const runtime::TranslatedFrame& frame) {
    const Position position = frame.getResumePoint<ResumePoint>().position;
    isExecuting = isExecuting || returnsThere(returnAddressOf(position + 1)) ||
                  std::ranges::any_of(frame.readAll(kReturnItems), returnsThere);
  });
  return isExecuting;
}

void Vm::abandonDefinitions() {
  for (WordId word; (word = code.draftWord()) != kInvalid<WordId>;) {
    code.abandon();
    words[word].flags |= Hidden;
    // Any later word was finished, and the program may be using it.
    if (indexOf(word) + 1 == words.size()) forgetFrom(xtOf(word));
  }
  registers.state = 0;
}

std::vector<std::string_view> Vm::visibleNames() const {
  const std::span<const Cell> order = registers.searchOrder();
  std::vector<std::string_view> names;
  for (std::uint32_t index = 0; index < words.size(); ++index) {
    const Word& word = words[WordId{index}];
    if (!word.has(Hidden) && std::ranges::contains(order, Cell{word.wordlist}))
      names.push_back(words.nameOf(word));
  }
  return names;
}

}  // namespace hotglass::forth
