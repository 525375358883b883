// hotglass build: compiles ahead of time.
#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/output_file.h"
#include "ir/module.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

int build(Host& host) {
  const Arguments& arguments = host.arguments;
  const std::vector<std::string> operands = arguments.operands();
  if (operands.size() != 1) throw UsageError("give one FILE to build");
  const std::optional<std::string> target = arguments.value("-o");
  if (!target) throw UsageError("give the file to write with -o");
  checkIsNoSource(arguments, "-o");
  if (target->ends_with(".o") && !arguments.has("-c")) {
    throw UsageError(
        formatted("-o {} would be an executable; give -c for an object file", *target));
  }

  const std::optional<std::string> symbol = arguments.value("--symbol");
  if (symbol && !ir::isCIdentifier(*symbol)) {
    throw UsageError(formatted("--symbol: '{}' is not a C identifier", *symbol));
  }

  const Language& language = languageOf(operands[0], arguments);
  if (language.build == nullptr) {
    throw UsageError(formatted("{} cannot be compiled ahead of time", language.name));
  }
  if (!codegen::hasBackend()) throw std::runtime_error("there is no back end for this processor");
  const BuildRequest request{arguments, operands[0], arguments.has("-c"), symbol,
                             readTargetOptions(arguments, host.streams.errors)};
  const std::vector<std::uint8_t> bytes = language.build(request);
  replaceFile(*target, {reinterpret_cast<const char*>(bytes.data()), bytes.size()},
              request.wantsObject ? FileKind::Data : FileKind::Program);
  return kSuccess;
}

}  // namespace

Command buildCommand() {
  const OptionList own{{"-o", "OUT", "The file to write"},
                       {"-c", "", "Write an object file, not an executable"},
                       {"--symbol", "NAME", "The name of the object file's C function"}};
  return {.name = "build",
          .operands = "FILE -o OUT",
          .summary = "Compile Brainfuck to an executable, or it, a formula or IR to an object file",
          .options = own + compilerOptions() + languageOptions(),
          .examples = {"hotglass build primes.b -o primes",
                       "hotglass build --cpu native --cell-bits 16 primes.b -o primes",
                       "hotglass build -c --symbol primes primes.b -o primes.o",
                       "hotglass build -c area.formula -o area.o"},
          .run = build};
}

}  // namespace hotglass::cli
