// Runs passes by name, for the optimizer and for tests of single passes.
#pragma once

#include <span>
#include <string_view>

#include "opt/optimizer.h"

namespace hotglass::opt {

// What Options::afterPass may be told: "lowering", then each pass's name.
std::vector<std::string_view> stageNames();

// Throws std::invalid_argument if there is no pass of some name.
void runPasses(ir::Function& function, std::span<const std::string_view> names,
               const Options& options = {});

}  // namespace hotglass::opt
