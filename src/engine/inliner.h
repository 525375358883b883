// Builds the IR of one compilation: a unit's body, with its calls of units inlined or made direct.
#pragma once

#include <vector>

#include "engine/unit_builder.h"
#include "frontend/inlining_budget.h"

namespace hotglass::engine {

// Returns verified IR without symbols, and appends the assumptions that it makes. Each unit is
// translated at most once. Sizes in `limits` count IR instructions other than frame states.
ir::Function buildCompilation(Program& program, Unit& root, const frontend::InliningLimits& limits,
                              std::vector<runtime::Assumption*>& assumptions);

}  // namespace hotglass::engine
