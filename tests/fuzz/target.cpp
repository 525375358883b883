#include "tests/fuzz/target.h"

#include <cstdint>

#include "support/source.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    hotglass::fuzz::checkInput({reinterpret_cast<const char*>(data), size});
  } catch (const hotglass::ProgramError& error) {
    const hotglass::Span& span = error.span();
    if (!span.source || span.offset + span.length > span.source->text.size()) throw;
    error.report();
  }
  return 0;
}
