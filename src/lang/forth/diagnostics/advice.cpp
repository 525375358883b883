#include "lang/forth/diagnostics/advice.h"

#include <cerrno>

#include "lang/forth/vm/vm.h"
#include "support/format.h"
#include "support/spelling.h"

namespace hotglass::forth {
namespace {

std::string lineAndColumnOf(const Vm& vm, Place place) {
  const Span span = vm.sources.spanOf(place);
  if (!span.source) return "an earlier place";
  const Location location = locate(*span.source, span.offset);
  return formatted("{}:{}", location.line, location.column);
}

bool followsColon(const Span& where) {
  if (!where.source) return false;
  constexpr std::string_view kBlanks = " \t\r\n";
  std::string_view before = std::string_view(where.source->text).substr(0, where.offset);
  before = before.substr(0, before.find_last_not_of(kBlanks) + 1);
  return before.substr(before.find_last_of(kBlanks) + 1) == ":";
}

std::string onUnknownWord(const Vm& vm, std::string_view name, const Span& where) {
  if (const WordId open = vm.code.draftWord(); open != kInvalid<WordId>) {
    const Word& word = vm.words[open];
    if (followsColon(where))
      return formatted("the definition at {} has no ;", lineAndColumnOf(vm, word.place));
    if (sameName(vm.words.nameOf(word), name)) return "a word calls itself with recurse";
  }
  for (const std::string_view start : {"(", "\\", ":", ".\"", "s\"", ".("}) {
    if (sameName(name.substr(0, start.size()), start))
      return formatted("is a space missing after {}?", start);
  }
  if (name.ends_with(';')) return "is a space missing before ;?";
  const std::string_view nearest = nearestName(name, vm.visibleNames());
  return nearest.empty() ? "" : formatted("did you mean {}?", nearest);
}

}  // namespace

std::string adviceOn(const Vm& vm, const Span& where) {
  const bool isExplained = vm.explanation.code == vm.thrown;
  switch (vm.thrown) {
    case kUndefinedWord: return isExplained ? onUnknownWord(vm, vm.explanation.subject, where) : "";
    case kInvalidName: return isExplained ? "it is not a value, a local or a deferred word" : "";
    case kControlMismatch: {
      const std::optional<Place> open = vm.code.latestOpenBranch();
      return open ? formatted("what starts at {} is still open", lineAndColumnOf(vm, *open)) : "";
    }
    case kReturnStackImbalance: return "is an unloop or an r> missing?";
    case kFloatStackUnderflow: return "a float needs an e, as in 1.5e";
    case iorOf(EINVAL):
      return isExplained && vm.explanation.subject.find('\0') != std::string::npos
                 ? "a path or command cannot contain a NUL byte"
                 : "";
    default: return "";
  }
}

}  // namespace hotglass::forth
