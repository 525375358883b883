// Finds a loop's summaries from its semantics: executes paths through the body symbolically, and
// solves those with no net pointer movement. The work per loop is bounded.
#pragma once

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/idiom.h"

namespace hotglass::brainfuck {

// Enumerates the short paths, once per loop.
void findSummaries(Loop& loop, const Dialect& dialect, IdiomControl& idioms);

// First tries the path of the next iteration on a concrete tape (concolic execution). `evaluate`
// returns a polynomial's value on that tape.
void findSummaries(Loop& loop, const Dialect& dialect, IdiomControl& idioms,
                   FunctionRef<std::uint32_t(const Polynomial&)> evaluate);

}  // namespace hotglass::brainfuck
