// Compiles a whole program ahead of time, as the C function `int symbol(void)`.
//
// Each call runs the program on a fresh tape, with the standard input and output descriptors. It
// returns 0, or reports a failure on standard error and returns 1.
#pragma once

#include <memory>
#include <string>

#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/idiom.h"
#include "object/module.h"
#include "runtime/options.h"
#include "support/source.h"

namespace hotglass::brainfuck {

inline constexpr std::string_view kDefaultSymbol = "brainfuck_main";

// Throws ProgramError if the brackets do not match.
object::Module compileAheadOfTime(std::shared_ptr<const Source> source, const Dialect& dialect,
                                  const std::string& symbol, const runtime::Options& options,
                                  IdiomSet disabledIdioms = {});

}  // namespace hotglass::brainfuck
