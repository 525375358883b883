// Parses a formula by operator precedence. It keeps its own stack, so however deep the nesting, it
// needs almost none of the calling thread's.
#pragma once

#include "lang/formula/vm/bytecode.h"
#include "support/source.h"

namespace hotglass::formula {

// Returns the tree as it was written: simplify() makes it ready to run. Throws ProgramError.
Program parse(const Span& text, const Scope& scope);

// Parses a built-in formula of the variables `a`, `b`, `c` and `r`, which may call internal
// functions.
Program parseDefinition(std::string_view text, Domain domain);

// All of a source but a byte order mark. Throws ProgramError if it is too long.
Span wholeOf(std::shared_ptr<const Source> source);

// The token of `source` that starts at `offset`.
Span tokenSpan(std::shared_ptr<const Source> source, std::uint32_t offset);

}  // namespace hotglass::formula
