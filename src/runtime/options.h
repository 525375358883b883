// How an instance compiles.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/codegen.h"
#include "opt/optimizer.h"
#include "runtime/memory/code_heap.h"
#include "runtime/tiering/parameters.h"

namespace hotglass::runtime {

class Observer;

using engine::JitMode;

struct Options {
  JitMode mode = JitMode::Auto;

  // The calls or back edges after which code is compiled, whatever that costs.
  std::optional<std::uint32_t> threshold;

  // These override the language's defaults.
  std::vector<ParameterSetting> parameters;

  // For testing: makes every nth guard that runs fail.
  std::uint32_t failGuardsEvery = 0;

  opt::Options optimizer;
  codegen::Options codegen;
  Packing packing = Packing::Dense;
  Observer* observer = nullptr;
};

}  // namespace hotglass::runtime
