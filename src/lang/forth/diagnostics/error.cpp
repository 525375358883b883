#include "lang/forth/diagnostics/error.h"

#include <algorithm>
#include <cctype>
#include <system_error>

#include "inspect/text.h"
#include "lang/forth/diagnostics/advice.h"
#include "lang/forth/vm/vm.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

// The standard's codes, from -1 down.
constexpr const char* kMessages[] = {
    "aborted",
    "aborted",
    "stack overflow",
    "stack underflow",
    "return stack overflow",
    "return stack underflow",
    "loops nested too deeply",
    "dictionary overflow",
    "invalid memory address",
    "division by zero",
    "result out of range",
    "argument type mismatch",
    "unknown word",
    "only allowed in a definition",
    "cannot forget that word",
    "a name must follow",
    "pictured numeric output overflow",
    "parsed string too long",
    "name too long",
    "write to a read-only location",
    "unsupported operation",
    "unbalanced control flow",
    "unaligned address",
    "invalid numeric argument",
    "return stack imbalance",
    "loop parameters unavailable",
    "invalid recursion",
    "interrupted",
    "compiler nesting",
    "obsolescent feature",
    "the latest word was not made by create",
    "invalid name argument",
    "cannot read the block",
    "cannot write the block",
    "invalid block number",
    "invalid file position",
    "file I/O failed",
    "no such file",
    "unexpected end of input",
    "invalid base for floating-point conversion",
    "loss of precision",
    "floating-point division by zero",
    "floating-point result out of range",
    "floating-point stack overflow",
    "floating-point stack underflow",
    "invalid floating-point argument",
    "compilation word list deleted",
    "invalid postpone",
    "search order overflow",
    "search order underflow",
    "compilation word list changed",
    "control-flow stack overflow",
    "exception stack overflow",
    "floating-point underflow",
    "floating-point fault",
    "quit",
    "cannot send or receive a character",
    "[if] without [then]",
    "cannot allocate that much memory",
    "freeing memory that is not allocated",
    "cannot resize that memory",
};

std::string meaningOf(const Vm& vm, Cell code) {
  const UCell standard = kAbort - static_cast<UCell>(code);
  const UCell ofProgram = kFirstProgramError - static_cast<UCell>(code);
  if (standard < std::size(kMessages)) return kMessages[standard];
  if (ofProgram < vm.exceptionMessages.size()) return vm.exceptionMessages[ofProgram];
  if (code == kUnfinishedDefinition) return "unfinished definition";
  if (code == kNoMachineCode) return "there is no machine code for that";
  if (code == kUnterminatedString) return "string has no closing quote";
  if (code == kNestedTooDeeply) return "input nested too deeply";
  if (code < kFirstSystemError && code > kFirstProgramError) {
    return std::generic_category().message(kFirstSystemError - code);
  }
  return formatted("uncaught exception {}", code);
}

// A binary file must not flood the terminal, nor send it commands.
std::string printable(std::string_view text) {
  constexpr std::size_t kLongestShown = 200;
  std::string shown(text.substr(0, kLongestShown));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, '?');
  return text.size() > kLongestShown ? shown + "..." : shown;
}

// A place in one of the user's words, or in a text being interpreted.
struct Step {
  Origin origin;
  std::size_t repeats = 1;
};

class Trail {
 public:
  explicit Trail(const Vm& vm) : vm_(vm) {}

  void addCode(Position position) {
    const Origin origin = vm_.code.originOf(position);
    if (origin.word != kInvalid<WordId> && !vm_.isSystemWord(origin.word)) add(origin);
  }

  void add(Origin origin) {
    if (origin.place.source == 0) return;
    const Origin* last = steps_.empty() ? nullptr : &steps_.back().origin;
    if (last != nullptr && last->word == origin.word && last->place == origin.place) {
      ++steps_.back().repeats;
    } else {
      steps_.push_back({origin});
    }
  }

  Span innermost() const {
    return steps_.empty() ? Span{} : vm_.sources.spanOf(steps_[0].origin.place);
  }

  std::string describe() const {
    constexpr std::size_t kShownAtEachEnd = 10;
    if (steps_.size() == 1 && steps_[0].origin.word == kInvalid<WordId> && steps_[0].repeats == 1)
      return {};
    std::string text;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (index == kShownAtEachEnd && steps_.size() > 2 * kShownAtEachEnd + 1) {
        text += formatted("  ... {} more\n", steps_.size() - 2 * kShownAtEachEnd);
        index = steps_.size() - kShownAtEachEnd;
      }
      text += describe(steps_[index]);
    }
    return text;
  }

 private:
  std::string describe(const Step& step) const {
    const Span span = vm_.sources.spanOf(step.origin.place);
    if (!span.source) return {};
    const WordId word = step.origin.word;
    return formatted(
        "  {} {}{}\n",
        word == kInvalid<WordId> ? "from" : "in " + printable(vm_.words.titleOf(word)) + " at",
        inspect::whereIs(span), step.repeats > 1 ? formatted(" ({} times)", step.repeats) : "");
  }

  const Vm& vm_;
  std::vector<Step> steps_;
};

// Each input source knows how deep the return stack was when it began, so the two interleave.
Trail trailOf(Vm& vm) {
  Trail trail(vm);
  trail.addCode(vm.position);
  for (const std::uint64_t position : vm.nativeTrail) trail.addCode(position);

  const Cell* item = vm.rp;
  Place token = vm.inputs.place();
  const std::span<const Inputs::Frame> frames = vm.inputs.frames();
  for (std::size_t depth = frames.size(); depth-- > 0;) {
    const Inputs::Frame& frame = frames[depth];
    const Cell* end = frame.returnPointer ? frame.returnPointer : vm.at(layout::kReturnStack.base);
    for (; item < end; ++item) {
      if (vm.code.isReturnAddress(*item)) trail.addCode(*item - kReturnTag - 1);
    }
    if (frame.source != 0) trail.add({token});
    token = frame.outerPlace;
  }
  return trail;
}

}  // namespace

std::string messageFor(const Vm& vm, Cell code) {
  if (vm.explanation.code != code) return meaningOf(vm, code);
  std::string subject = printable(vm.explanation.subject);
  if (code == kAbortWithMessage) return subject;
  if (code == kUndefinedWord) return formatted("{} {}", meaningOf(vm, code), subject);
  if (code == kCompileOnly) return formatted("{} is {}", subject, meaningOf(vm, code));
  return formatted("{}: {}", subject, meaningOf(vm, code));
}

Error uncaughtError(Vm& vm) {
  std::string message = messageFor(vm, vm.thrown);
  const Trail trail = trailOf(vm);
  const std::string advice = adviceOn(vm, trail.innermost());
  if (!advice.empty()) message += "; " + advice;
  vm.explanation = {};
  return {vm.thrown, message, trail.innermost(), trail.describe()};
}

}  // namespace hotglass::forth
