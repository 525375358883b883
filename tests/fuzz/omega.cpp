// Any text is rejected, or gives a quote that prints as text which reads back the same. Nothing is
// run, because a program could write files.
#include "lang/omega/syntax/parser.h"
#include "lang/omega/syntax/printer.h"
#include "lang/omega/vm/failure.h"
#include "tests/fuzz/target.h"
#include "tests/support/engine.h"
#include "tests/support/property.h"

namespace hotglass::fuzz {

void checkInput(std::string_view text) {
  using namespace omega;
  const runtime::EmptySourceMap sourceMap;
  runtime::Jit jit({}, {}, sourceMap);
  Names names(jit);
  Heap heap(Owner::Tab);
  const auto reprint = [&](std::string source) {
    const Quote* quote =
        parse(heap, names, makeSource("fuzz", std::move(source)), Provenance::User);
    return sourceOf(names, Value::of(quote));
  };

  isUnfinished(text);
  std::string printed;
  try {
    printed = reprint(std::string(text));
  } catch (const Failure& failure) {
    throw ProgramError(failure.message, failure.span);
  }
  harness::requireEqual("the text", "[ " + printed + " ]", reprint(printed));
}

}  // namespace hotglass::fuzz
