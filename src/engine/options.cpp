#include "engine/options.h"

#include <algorithm>
#include <stdexcept>

#include "engine/inspector_state.h"
#include "ir/analysis/verifier.h"
#include "support/format.h"

namespace hotglass::engine {

ResolvedOptions resolveOptions(const Options& options) {
  runtime::Options resolved{.mode = options.mode, .failGuardsEvery = options.failGuardsEvery};
  resolved.codegen.cpu = std::min(options.cpu.value_or(codegen::hostCpu()), codegen::hostCpu());
  resolved.optimizer.verifyEachPass = resolved.codegen.checkAllocation = options.verifiesPasses;
  for (const auto& [name, value] : options.parameters) {
    const std::optional<runtime::Parameter> parameter = runtime::findParameter(name);
    if (!parameter) throw std::invalid_argument(formatted("there is no parameter '{}'", name));
    if (value > runtime::kMaxParameterValue) {
      throw std::invalid_argument(formatted("parameter '{}' is {}; the limit is {}", name, value,
                                            runtime::kMaxParameterValue));
    }
    resolved.parameters.push_back({*parameter, value});
  }
  if (options.inspector == nullptr) return {std::move(resolved)};
  options.inspector->getState()->tools.attach(resolved);
  return {std::move(resolved), options.inspector->getState()};
}

void verifySupport(const ir::Function& function, Cpu cpu) {
  if (!codegen::hasBackend()) return;
  if (const std::optional<ir::Value> value = codegen::findUnsupported(function, cpu)) {
    ir::reportInvalidIr(function, *value, "the target CPU does not support this instruction");
  }
}

}  // namespace hotglass::engine
