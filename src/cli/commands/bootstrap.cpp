// hotglass bootstrap: the Forth compiler compiles itself, twice.
#include "lang/forth/bootstrap/bootstrap.h"

#include <chrono>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "lang/forth/diagnostics/error.h"
#include "runtime/context.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

constexpr int kLastStage = 3;

int buildStages(Host& host, const forth::SourceList& sources) {
  Output& output = host.streams.output;
  output.write("stage  built by  words    bytes  hash                    time  native words\n");
  forth::Stage older;
  forth::Stage newer;
  for (int number = 1; number <= kLastStage; ++number) {
    older = std::move(newer);
    const auto start = std::chrono::steady_clock::now();
    newer = forth::buildStage(older.image, sources, host.options, host.streams);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    output.write(formatted(
        "{:5}  stage {}   {:5}  {:7}  {:016x}  {:7.1f} ms  {}\n", number, number - 1, newer.words,
        newer.image.size(), std::hash<std::string>{}(newer.image), time.count(),
        number == 1 ? "none: stage 0 is C++" : formatted("{}", newer.nativeWords)));
  }
  if (older.image != newer.image) throw std::runtime_error("stages 2 and 3 differ");
  output.write("stages 2 and 3 are identical\n");
  return kSuccess;
}

int bootstrap(Host& host) {
  const std::vector<std::string> operands = host.arguments.operands();
  if (operands.size() > 1) throw UsageError("give at most one FOLDER");
  if (!host.arguments.has("--jit")) host.options.mode = runtime::JitMode::Eager;
  runtime::installFaultHandler();
  try {
    return buildStages(host, operands.empty() ? forth::sourcesOf(forth::builtInImage())
                                              : forth::readSystemSources(operands[0]));
  } catch (const forth::Error& error) {
    host.streams.errors.write(error.report() + error.backtrace());
    return kFailure;
  }
}

}  // namespace

Command bootstrapCommand() {
  return {.name = "bootstrap",
          .operands = "[FOLDER]",
          .summary = "Have the Forth compiler compile its own source, built in or from FOLDER",
          .options = engineOptions(),
          .examples = {"hotglass bootstrap", "hotglass bootstrap src/lang/forth/system"},
          .run = bootstrap};
}

}  // namespace hotglass::cli
