// Any text is rejected by the parser or the verifier, or else can be printed, read back and
// optimized.
#include <stdexcept>

#include "ir/analysis/verifier.h"
#include "ir/text/text.h"
#include "opt/optimizer.h"
#include "support/source.h"
#include "tests/fuzz/target.h"
#include "tests/support/property.h"

namespace hotglass::fuzz {

void checkInput(std::string_view text) {
  ir::ReasonTexts reasons;
  ir::Function function = ir::parse(text, reasons);
  try {
    ir::verify(function);
  } catch (const std::logic_error&) {
    return;
  }
  const std::string printed = ir::toText(function);
  try {
    harness::requireEqual("the text", printed, ir::toText(ir::parse(printed, reasons)));
  } catch (const ProgramError& error) {
    throw std::runtime_error(error.report());
  }
  opt::optimize(function, opt::OptLevel::Optimized);
  ir::verify(function);
}

}  // namespace hotglass::fuzz
