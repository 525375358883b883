// Compiles a formula ahead of time, to a C function that needs at most the C library's maths.
//
// The function gives the same bits as the JIT on the processor that runs it. So it includes the
// maths kernels, and if the target may lack their instructions, also a version without them.
#pragma once

#include "lang/formula/syntax/scope.h"
#include "object/module.h"
#include "runtime/options.h"
#include "support/source.h"

namespace hotglass::formula {

// The module exports the function of lowerRow(), called `symbol`. The scope must have no
// functions. Throws ProgramError, or std::invalid_argument if the symbol cannot be used.
object::Module compileStandalone(const Span& text, const Scope& scope, const std::string& symbol,
                                 const runtime::Options& options);

}  // namespace hotglass::formula
