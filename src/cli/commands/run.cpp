// hotglass run: a file in any language.
#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"

namespace hotglass::cli {
namespace {

int run(Host& host) {
  const std::vector<std::string> operands = host.arguments.operands();
  if (operands.empty()) throw UsageError("give a FILE to run");
  const Language& language = languageOf(operands[0], host.arguments);
  return language.run(host, programPath(operands[0]), std::span(operands).subspan(1));
}

}  // namespace

Command runCommand() {
  return {.name = "run",
          .operands = "FILE [ARG]...",
          .summary = "Run a program; everything after FILE belongs to the program",
          .options = engineOptions() + languageOptions(),
          .examples = {"hotglass run sieve.fs", "hotglass run --jit=off --stats primes.b",
                       "hotglass run --lang forth script --verbose input.txt"},
          .laterOptions = LaterOptions::Untouched,
          .run = run};
}

}  // namespace hotglass::cli
