// A THROW that nothing caught.
#pragma once

#include <string>

#include "lang/forth/vm/cell.h"
#include "support/source.h"

namespace hotglass::forth {

class Vm;

// Its span is the innermost place in the user's own text.
class Error : public ProgramError {
 public:
  Error(Cell code, const std::string& message, Span span, std::string backtrace = {})
      : ProgramError(message, std::move(span)), code_(code), backtrace_(std::move(backtrace)) {}

  Cell code() const { return code_; }

  // A line for each of the user's words and files that led there, innermost first.
  const std::string& backtrace() const { return backtrace_; }

 private:
  Cell code_;
  std::string backtrace_;
};

std::string messageFor(const Vm& vm, Cell code);

// Describes what the Vm has just thrown, while its stacks and inputs are still as they were.
Error uncaughtError(Vm& vm);

}  // namespace hotglass::forth
