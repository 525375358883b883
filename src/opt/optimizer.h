// The optimizer: a fixed list of passes over one function.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hotglass/engine/function.hpp"
#include "hotglass/engine/options.hpp"

namespace hotglass::opt {

using engine::OptLevel;

struct Options {
  std::vector<std::string> skippedPasses;  // Bisects a miscompilation.
  bool verifyEachPass = false;
  std::function<void(std::string_view pass, const ir::Function&)> afterPass;
};

// Leaves no Expanded opcode and no Int32 value behind.
void optimize(ir::Function& function, OptLevel optLevel, const Options& options = {});

}  // namespace hotglass::opt
