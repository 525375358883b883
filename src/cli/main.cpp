// The hotglass command: finds the subcommand, runs it, and reports what went wrong.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "cli/args/engine_options.h"
#include "cli/args/parser.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/inspection.h"
#include "cli/terminal/console.h"
#include "support/format.h"
#include "support/mapping.h"
#include "support/source.h"

namespace hotglass::cli {
namespace {

using Words = std::span<const std::string>;

constexpr std::string_view kOwnOptions[] = {"--version"};

// The first is the one that a bare FILE gets.
std::vector<Command> allCommands() {
  std::vector<Command> commands{runCommand()};
  for (const Language& language : languages()) {
    if (!language.command.name.empty()) commands.push_back(language.command);
  }
  commands.push_back(xrayCommand());
  commands.push_back(benchCommand());
  commands.push_back(buildCommand());
  commands.push_back(bootstrapCommand());
  return commands;
}

std::string overview(const std::vector<Command>& commands) {
  std::string text = HOTGLASS_DESCRIPTION
      "\n\nUsage: hotglass COMMAND [OPTION]... [ARG]...\n"
      "       hotglass FILE [ARG]...\n"
      "       hotglass --version\n\nCommands:\n";
  for (const Command& each : commands) text += formatted("  {:11}{}\n", each.name, each.summary);
  text += "\nExamples:\n";
  for (const Command& each : commands) {
    if (!each.examples.empty()) text += formatted("  {}\n", each.examples.front());
  }
  return text + "\n'hotglass COMMAND --help' lists a command's options.\n";
}

int runSubcommand(const Command& command, Words words, Streams streams) {
  try {
    const Arguments arguments = parse(command, words);
    if (arguments.has("--help")) {
      streams.output.write(helpFor(command));
      return kSuccess;
    }
    if (const std::optional<double> seconds = readTimeout(arguments)) setTimeout(*seconds);
    Host host(arguments, streams);
    const auto run = [&] { return command.run(host); };
    return command.inspectsItself ? run() : runInspected(host, run);
  } catch (const UsageError& error) {
    streams.errors.write(
        formatted("hotglass: error: {}\nTry 'hotglass {} --help'.\n", error.what(), command.name));
    return kWrongUsage;
  }
}

bool couldStartRun(const std::string& word) {
  return word.find_first_of("./") != word.npos || word.starts_with('-') ||
         access(word.c_str(), F_OK) == 0;
}

std::string commandMeant(std::string_view word, const std::vector<Command>& commands) {
  std::vector<std::string_view> names{"help"};
  for (const Command& command : commands) names.push_back(command.name);
  for (const Language& language : languages()) {
    if (word == language.name && !language.command.name.empty()) word = language.command.name;
  }
  return suggestion(word, names);
}

int refuse(std::string_view complaint, Streams streams) {
  streams.errors.write(formatted("hotglass: error: {}\nTry 'hotglass --help'.\n", complaint));
  return kWrongUsage;
}

int dispatch(Words words, Streams streams) {
  const std::vector<Command> commands = allCommands();
  if (words.empty()) {
    streams.errors.write(overview(commands));
    return kWrongUsage;
  }
  const std::string& first = words.front();
  if (first == "help" && words.size() > 1) {
    return dispatch(std::vector<std::string>{words[1], "--help"}, streams);
  }
  const bool wantsVersion = first == "--version" || first == "-V" || first == "-v";
  if (wantsVersion || first == "--help" || first == "-h" || first == "help") {
    streams.output.write(wantsVersion ? "hotglass " HOTGLASS_VERSION "\n" : overview(commands));
    return kSuccess;
  }
  const auto named = std::ranges::find(commands, first, &Command::name);
  if (named != commands.end()) return runSubcommand(*named, words.subspan(1), streams);
  if (first == "-e" || first == "-i") {
    return refuse(formatted("name the language before {0}, as in hotglass forth {0}", first),
                  streams);
  }
  if (first.starts_with("--") && !suggestion(first, kOwnOptions).empty()) {
    return refuse(formatted("unknown option {}{}", first, suggestion(first, kOwnOptions)), streams);
  }
  if (couldStartRun(first)) return runSubcommand(commands.front(), words, streams);
  return refuse(
      formatted("'{}' is neither a command nor a file{}", first, commandMeant(first, commands)),
      streams);
}

int dispatchAndReport(Words words, Streams streams) {
  try {
    return dispatch(words, streams);
  } catch (const ProgramError& error) {
    streams.errors.write(reportOf(error));
  } catch (const MemoryRefused&) {
    streams.errors.write("hotglass: error: out of memory or address space; see ulimit -v\n");
  } catch (const std::bad_alloc&) {
    streams.errors.write("hotglass: error: out of memory\n");
  } catch (const std::exception& error) {
    streams.errors.write(formatted("hotglass: error: {}\n", error.what()));
  }
  return kFailure;
}

// Each compilation would otherwise give its memory back, and the next would fault it in again.
void keepFreedMemory() {
  constexpr int kKeptBytes = 4 << 20;
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
}

}  // namespace
}  // namespace hotglass::cli

int main(int count, char** words) {
  hotglass::cli::keepFreedMemory();
  hotglass::cli::Console console;
  const std::vector<std::string> arguments(words + 1, words + count);
  return console.finish(hotglass::cli::dispatchAndReport(arguments, console.streams()));
}
