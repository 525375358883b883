#include <algorithm>

#include "engine/module_loader.h"
#include "engine/module_state.h"
#include "engine/module_writer.h"
#include "ir/text/text.h"

namespace hotglass::engine {
namespace {

using Kind = ir::ModuleSymbol::Kind;

template <class Body>
auto runWithErrorLocations(const SourceTable& sources, const Body& body) {
  try {
    return body();
  } catch (const ir::InvalidIrError& error) {
    throw sources.locateError(error);
  }
}

// Returns the smallest range that holds the positions of the function's own instructions.
ir::SourceRange computeExtent(const ir::Function& function) {
  std::uint32_t start = UINT32_MAX;
  std::uint32_t end = 0;
  for (const ir::Origin& origin : function.origins) {
    if (origin.inlinedAt != kInvalid<ir::OriginId>) continue;
    const auto range = ir::SourceRange::fromPosition(origin.position);
    start = std::min(start, range.offset);
    end = std::max(end, range.offset + range.length);
  }
  return start < end ? ir::SourceRange{start, end - start} : ir::SourceRange{};
}

}  // namespace

void Module::State::parse(const std::shared_ptr<const Source>& source) {
  sources.addSource(source);
  ir::parseModule(source, module);
  for (const ir::ModuleSymbol& symbol : module.getSymbols()) {
    if (symbol.function) sources.addDefinition(computeExtent(*symbol.function), symbol.name);
  }
}

Module::Module(std::string name) : state_(std::make_unique<State>(std::move(name))) {}
Module::Module(Module&& other) noexcept = default;
Module& Module::operator=(Module&& other) noexcept = default;
Module::~Module() = default;

Module Module::parse(std::string name, std::string text) {
  Module parsed(name);
  State& state = *parsed.state_;
  runWithErrorLocations(state.sources, [&] {
    try {
      state.parse(makeSource(std::move(name), std::move(text)));
    } catch (const ProgramError& error) {
      const ir::SourceRange range{error.span().offset, error.span().length};
      throw ir::InvalidIrError(error.what(), range.toPosition());
    }
  });
  return parsed;
}

std::uint32_t Module::addSource(std::string name, std::string text) {
  return state_->sources.addSource(std::make_shared<Source>(std::move(name), std::move(text)));
}

ir::FunctionDeclaration Module::declareFunction(std::string name, ir::Signature signature) {
  state_->module.add({.name = name, .kind = Kind::Function, .signature = signature});
  return {std::move(name), std::move(signature)};
}

ir::FunctionDeclaration Module::defineFunction(std::string name, ir::Signature signature,
                                               const Body& body, Linkage linkage) {
  ir::ModuleSymbol symbol{
      .name = name, .kind = Kind::Function, .signature = signature, .linkage = linkage};
  ir::Function& function = symbol.function.emplace(name, ir::Convention::C);
  runWithErrorLocations(state_->sources, [&] {
    function.isChecked = true;
    ir::SsaBuilder builder(function);
    body(builder, builder.applySignature(signature));
    builder.finish();
    function.isChecked = false;
    const ir::SourceRange extent = computeExtent(function);
    state_->module.add(std::move(symbol));
    state_->sources.addDefinition(extent, name);
  });
  return {std::move(name), std::move(signature)};
}

void Module::defineData(std::string name, DataDefinition data, Linkage linkage) {
  state_->module.add(
      {.name = std::move(name), .kind = Kind::Data, .linkage = linkage, .data = std::move(data)});
}

ir::FunctionDeclaration Module::importFunction(std::string name, ir::Signature signature,
                                               const void* address) {
  state_->module.add({.name = name,
                      .kind = Kind::Function,
                      .signature = signature,
                      .isImported = true,
                      .hostAddress = address});
  return {std::move(name), std::move(signature)};
}

void Module::importData(std::string name, const void* address) {
  state_->module.add(
      {.name = std::move(name), .kind = Kind::Data, .isImported = true, .hostAddress = address});
}

LoadedModule Module::load(const Options& options) const {
  return runWithErrorLocations(state_->sources, [&] {
    return LoadedModule(std::make_shared<LoadedModule::State>(
        state_->module, state_->sources, options.optLevel, resolveOptions(options)));
  });
}

std::vector<std::uint8_t> Module::writeObjectFile(const Options& options) const {
  runtime::Options target = resolveOptions({.verifiesPasses = options.verifiesPasses}).runtime;
  target.codegen.cpu = options.cpu.value_or(Cpu::Baseline);
  return runWithErrorLocations(state_->sources, [&] {
    return engine::writeObjectFile(state_->module, state_->name, options.optLevel, target);
  });
}

}  // namespace hotglass::engine
