#include "engine/module_loader.h"

#include <cstring>
#include <stdexcept>

#include "engine/symbols.h"
#include "runtime/pipeline.h"
#include "support/format.h"

namespace hotglass::engine {

LoadedModule::State::State(const ir::Module& module, const SourceTable& sources, OptLevel optLevel,
                           ResolvedOptions options)
    : inspector(std::move(options.inspector)),
      sources(sources),
      addresses(module.getSymbols().size()) {
  module.verifyReferences();
  allocateData(module);
  const std::deque<ir::ModuleSymbol>& all = module.getSymbols();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].isImported) continue;
    addresses[i] = all[i].hostAddress != nullptr ? all[i].hostAddress
                                                 : findHostSymbol(all[i].name, all[i].position);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (addresses[i] != nullptr) this->sources.addAddress(addresses[i], all[i].name);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].function) compileFunction(module, i, optLevel, options.runtime);
    const bool isFunction = all[i].kind == ir::ModuleSymbol::Kind::Function;
    symbols[all[i].name] = {addresses[i],
                            isFunction ? std::optional(all[i].signature) : std::nullopt};
  }
}

// Read-only data comes first, on pages of its own.
void LoadedModule::State::allocateData(const ir::Module& module) {
  const std::deque<ir::ModuleSymbol>& all = module.getSymbols();
  std::vector<std::size_t> offsets(all.size());
  std::size_t size = 0;
  const auto layOut = [&](bool isWritable) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::optional<DataDefinition>& definition = all[i].data;
      if (!definition || definition->isWritable != isWritable) continue;
      offsets[i] = roundUp(size, definition->alignment);
      size = offsets[i] + std::max<std::size_t>(definition->getSize(), 1);
    }
    return size = roundUp(size, pageSize());
  };
  const std::size_t readOnlySize = layOut(false);
  if (layOut(true) == 0) return;

  data = Mapping(size);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::optional<DataDefinition>& definition = all[i].data;
    if (!definition) continue;
    addresses[i] =
        std::memcpy(data.data() + offsets[i], definition->bytes.data(), definition->bytes.size());
  }
  if (readOnlySize != 0) data.makeReadOnly(0, readOnlySize);
}

void LoadedModule::State::compileFunction(const ir::Module& module, std::size_t index,
                                          OptLevel optLevel, const runtime::Options& options) {
  const runtime::Clock::time_point started = runtime::Clock::now();
  ir::Function function = module.getSymbols()[index].function.value();
  verifySupport(function, options.codegen.cpu);
  for (ir::Callee& callee : function.callees) {
    const bool isSelf = callee.target == ir::Callee::Target::Symbol &&
                        callee.name == function.name && callee.results == function.results;
    if (isSelf) callee.target = ir::Callee::Target::Self;
  }
  bindSymbols(function, [&](ir::Builder& b, const std::string& name) {
    const std::size_t symbol = module.findSymbol(name).value();
    if (addresses[symbol] != nullptr) return b.address(addresses[symbol]);
    return b.load(ir::Type::Int, {ir::Alias::Immutable, ir::MemoryFlags::Always},
                  b.address(&addresses[symbol]));
  });

  auto compiled =
      runtime::runPipeline(function, optLevel, options, sources, started, kMaxModuleFrameBytes);
  if (!compiled) {
    throw std::runtime_error(
        formatted("cannot compile '{}': {}", function.name, compiled.error().text));
  }
  addresses[index] = compiled->block.bytes().data();
  sources.addAddress(addresses[index], function.name);
  code.push_back(std::move(compiled->block));
}

void* LoadedModule::getAddress(std::string_view name) const {
  const auto found = state_->symbols.find(name);
  if (found == state_->symbols.end()) {
    throw std::invalid_argument(formatted("the module has no symbol '{}'", name));
  }
  return const_cast<void*>(found->second.address);
}

void* LoadedModule::getAddress(std::string_view name, const ir::Signature& signature) const {
  void* address = getAddress(name);
  if (state_->symbols.find(name)->second.signature != signature) {
    throw std::invalid_argument(formatted("'{}' is not a function of the requested type", name));
  }
  return address;
}

}  // namespace hotglass::engine
