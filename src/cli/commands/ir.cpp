// The IR's text form as a language, for `run`, `xray` and `build`.
#include <cstdio>

#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/standard_output.h"
#include "engine/module_loader.h"
#include "engine/module_state.h"
#include "engine/module_writer.h"
#include "runtime/context.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

using ir::Type;

// Parses the file and calls `use`. Invalid IR is reported at its position in the file.
template <class Use>
auto runWithModule(const std::string& path, const Use& use) {
  engine::Module::State state{path};
  try {
    state.parse(readSource(path));
    return use(state);
  } catch (const ir::InvalidIrError& error) {
    // The source line replaces the listing of the function, which has other names for its values.
    const std::string_view message = error.what();
    throw ProgramError(std::string(message.substr(0, message.find('\n'))),
                       state.sources.findSpan(error.getPosition().value_or(0)));
  }
}

const ir::ModuleSymbol& findMain(const ir::Module& module) {
  const std::optional<std::size_t> index = module.findSymbol("main");
  if (!index || !module.getSymbols()[*index].function) {
    throw ir::InvalidIrError("the module defines no function \"main\"", std::nullopt);
  }
  const ir::ModuleSymbol& main = module.getSymbols()[*index];
  const auto isInteger = [](ir::AbiType type) { return type == Type::Int || type == Type::Int32; };
  const auto& [parameters, result, isVariadic] = main.signature;
  const bool takesArguments =
      parameters.size() == 2 && isInteger(parameters[0]) && parameters[1] == Type::Int;
  if (!(parameters.empty() || takesArguments) || !(result == Type::Void || isInteger(result))) {
    throw ir::InvalidIrError(
        "\"main\" must take nothing or (argc, argv), and return nothing or an integer",
        main.position);
  }
  return main;
}

// The code has no polls, so a signal ends it as it would a C program.
int callMain(Host& host, const engine::LoadedModule::State& loaded, const ir::ModuleSymbol& main,
             std::vector<std::string> arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const auto function = reinterpret_cast<int (*)(std::int64_t, char**)>(
      const_cast<void*>(loaded.symbols.at(main.name).address));

  runtime::Jit jit(host.options, {}, loaded.sources);
  runtime::Context context(jit);
  runtime::installFaultHandler();
  const StandardOutputRedirection redirection(host.streams.output);
  int status = kSuccess;
  bool hasReturned = false;
  context.run([&] {
    hasReturned = context.runWithFaultRecovery(
        [&] { status = function(std::ssize(arguments), argv.data()); });
  });
  if (host.beforeInstanceEnds) host.beforeInstanceEnds([](std::string_view /*name*/) {});
  if (!hasReturned) {
    throw ir::InvalidIrError("the program used an invalid address, or overflowed its stack",
                             main.position);
  }
  return main.signature.result == Type::Void ? kSuccess : status;
}

int runFile(Host& host, const std::string& path, std::span<const std::string> arguments) {
  if (host.options.mode == runtime::JitMode::Off) {
    throw UsageError("an IR module has no interpreter, so it cannot run with the JIT off");
  }
  return runWithModule(path, [&](const engine::Module::State& state) {
    const ir::ModuleSymbol& main = findMain(state.module);
    const engine::LoadedModule::State loaded(state.module, state.sources,
                                             engine::OptLevel::Optimized, {host.options});
    std::vector<std::string> all{path};
    all.append_range(arguments);
    return callMain(host, loaded, main, std::move(all));
  });
}

std::vector<std::uint8_t> build(const BuildRequest& request) {
  if (!request.wantsObject) throw UsageError("an IR module needs -c; a C compiler can link it");
  if (request.symbol)
    throw UsageError("an IR module names its own symbols, so it takes no --symbol");
  return runWithModule(request.path, [&](const engine::Module::State& state) {
    return engine::writeObjectFile(state.module, state.name, engine::OptLevel::Optimized,
                                   request.options);
  });
}

}  // namespace

Language irLanguage() {
  return {.name = "ir", .extensions = {".ir"}, .run = runFile, .build = build};
}

}  // namespace hotglass::cli
