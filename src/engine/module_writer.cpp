#include "engine/module_writer.h"

#include <stdexcept>

#include "engine/module_loader.h"
#include "object/module.h"
#include "support/bailout.h"
#include "support/format.h"

namespace hotglass::engine {

std::vector<std::uint8_t> writeObjectFile(const ir::Module& module, std::string sourceName,
                                          OptLevel optLevel, const runtime::Options& options) {
  if (!codegen::hasBackend()) throw std::runtime_error("there is no back end for this processor");
  module.verifyReferences();
  object::Module object(std::move(sourceName), options.optimizer, options.codegen);
  for (const ir::ModuleSymbol& symbol : module.getSymbols()) {
    if (symbol.data) object.addData(symbol.name, symbol.linkage, *symbol.data);
    if (!symbol.function) continue;
    ir::Function function = *symbol.function;
    verifySupport(function, options.codegen.cpu);
    try {
      object.add(function, symbol.linkage, optLevel, kMaxModuleFrameBytes);
    } catch (const BailoutError& error) {
      throw std::runtime_error(formatted("cannot compile '{}': {}", symbol.name, error.what()));
    }
  }
  return object.objectFile();
}

}  // namespace hotglass::engine
