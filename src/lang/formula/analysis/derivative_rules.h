// The partial derivatives of each operation, as formulas of its inputs `a` and `b` and its result
// `r`.
#pragma once

#include <array>
#include <string_view>

#include "lang/formula/vm/bytecode.h"

namespace hotglass::formula {

// One formula for each input. It is empty if the partial derivative is zero.
using DerivativeRule = std::array<std::string_view, 2>;

// Not for selections, whole powers and calls of the host, whose derivatives depend on more than
// `op` and the function that `operand` names.
DerivativeRule getDerivativeRule(Op op, Word operand);

}  // namespace hotglass::formula
