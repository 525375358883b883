// Automatic differentiation, on the expression graph of a formula of doubles.
//
// `diff` uses forward mode. A Jacobian uses one forward pass per variable or one reverse pass per
// result, whichever are fewer. Each pass adds a bounded number of nodes for each node that it
// visits. See Griewank and Walther, "Evaluating Derivatives", chapter 3.
#pragma once

#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

// Replaces each Op::Diff, and appends the Jacobian that `request` asks for to the results. The
// constants of `program` must be folded, and its new code needs simplify() again. Throws
// ProgramError.
void expandDerivatives(Program& program, const DerivativeRequest& request);

}  // namespace hotglass::formula
