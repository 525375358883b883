// hotglass bf, and Brainfuck's part in `run` and `build`.
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "lang/brainfuck/aot/aot_compiler.h"
#include "lang/brainfuck/machine.h"
#include "support/format.h"
#include "support/scope_exit.h"

namespace hotglass::cli {
namespace {

using brainfuck::kIdiomNames;
using brainfuck::Machine;

constexpr Option kCellBits{"--cell-bits", "8|16|32", "The width of a cell (default 8)"};
constexpr Option kEndOfInput{"--eof", "unchanged|zero|minus-one",
                             "What ',' leaves in its cell at the end of input (default unchanged)"};
constexpr Option kDumpTape{"--dump-tape", "", "At the end, show the tape on standard error"};
constexpr Option kDisableIdiom{
    "--disable-idiom", "NAME",
    "Turn off one optimization; may be repeated. --stats lists the names"};

brainfuck::Dialect readDialect(const Arguments& arguments) {
  brainfuck::Dialect dialect;
  dialect.cellBits = static_cast<int>(arguments.number(kCellBits.name).value_or(dialect.cellBits));
  dialect.endOfInput =
      static_cast<brainfuck::EndOfInput>(arguments.choice(kEndOfInput).value_or(0));
  return dialect;
}

brainfuck::IdiomSet readDisabledIdioms(const Arguments& arguments) {
  brainfuck::IdiomSet disabled;
  for (const std::string& name : arguments.values(kDisableIdiom.name)) {
    const auto found = std::ranges::find(kIdiomNames, name);
    if (found == kIdiomNames.end()) throw noneOf(kDisableIdiom.name, name, kIdiomNames);
    disabled.set(found - kIdiomNames.begin());
  }
  return disabled;
}

void printIdiomHitCounts(const Machine& machine, Output& output) {
  for (const auto& [name, hitCount] : std::views::zip(kIdiomNames, machine.getIdiomHitCounts())) {
    output.write(formatted("idiom         {:<22}{}\n", name, hitCount));
  }
}

int runSource(Host& host, std::shared_ptr<const Source> source) {
  Machine machine(std::move(source), readDialect(host.arguments), host.streams, host.options,
                  readDisabledIdioms(host.arguments));
  machine.setInputResumable(isatty(STDIN_FILENO) != 0);
  // Declared before `supervision`, so that the hit counts follow the engine's statistics.
  const ScopeExit printHits([&] {
    if (host.arguments.has("--stats")) printIdiomHitCounts(machine, host.streams.errors);
  });
  const Supervision supervision(
      host, [&](runtime::Interrupt) { machine.interrupt(); }, [&] { return machine.stats(); });
  const ScopeExit dump([&] {
    if (host.arguments.has(kDumpTape.name)) machine.dumpTape(host.streams.errors);
  });
  return machine.run() == Machine::Ending::Interrupted ? kInterrupted : kSuccess;
}

int runFile(Host& host, const std::string& path, std::span<const std::string> arguments) {
  if (!arguments.empty()) {
    throw UsageError(formatted("a Brainfuck program takes no arguments, so '{}' cannot follow {}",
                               arguments.front(), path));
  }
  return runSource(host, readSource(path));
}

int runFileOrCode(Host& host) {
  const std::vector<std::string> files = host.arguments.operands();
  const std::vector<std::string> code = host.arguments.values("-e");
  if (files.size() + code.size() != 1) throw UsageError("give one FILE, or -e and its CODE");
  return runSource(host,
                   files.empty() ? makeSource("-e", code[0]) : readSource(programPath(files[0])));
}

std::vector<std::uint8_t> build(const BuildRequest& request) {
  if (request.arguments.has(kDumpTape.name)) throw UsageError("a built program cannot --dump-tape");
  const std::string symbol = request.symbol.value_or(std::string(brainfuck::kDefaultSymbol));
  const object::Module module =
      brainfuck::compileAheadOfTime(readSource(request.path), readDialect(request.arguments),
                                    symbol, request.options, readDisabledIdioms(request.arguments));
  return request.wantsObject ? module.objectFile() : module.executable(symbol);
}

}  // namespace

Language brainfuckLanguage() {
  const OptionList own{kCellBits, kEndOfInput, kDumpTape, kDisableIdiom};
  return {
      .name = "brainfuck",
      .extensions = {".b", ".bf"},
      .command = {.name = "bf",
                  .operands = "(FILE | -e CODE)",
                  .summary = "Run a Brainfuck program",
                  .options = OptionList{{"-e", "CODE", "Run this code"}} + own + engineOptions(),
                  .examples = {"hotglass bf --cell-bits 16 primes.b",
                               "echo hello | hotglass bf --eof zero -e ',[.,]'",
                               "hotglass bf --dump-tape -e '+++[>++<-]'"},
                  .run = runFileOrCode},
      .options = own,
      .run = runFile,
      .build = build,
      .xrayShowsBytecode = true};
}

}  // namespace hotglass::cli
