// Makes a parsed formula ready to run, in one pass. It folds constants, turns small whole powers
// into multiplications, tells each marker how far to skip and measures the stack. A formula
// with derivatives has them expanded, and takes a second pass.
//
// Every tier runs the result, so they cannot disagree on which exponents are constant.
#pragma once

#include "lang/formula/math/library.h"
#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

// The result calls the functions of `mathLibrary`, which this processor must be able to run.
// Throws ProgramError.
Program simplify(Program parsed, MathLibrary mathLibrary = getHostMathLibrary());

}  // namespace hotglass::formula
