// Times whole programs beside their peers, from start to exit.
//
// A program is bench/programs/LANGUAGE/NAME.EXTENSION, with its output in NAME.out. Its input may
// be in NAME.in and its options in NAME.args, and it may have ports to other languages.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <limits>
#include <optional>
#include <sstream>

#include "bench/comparisons/comparisons.h"
#include "support/source.h"
#include "tests/support/process.h"

namespace hotglass::bench {
namespace {

using Path = std::filesystem::path;
using Command = std::vector<std::string>;

constexpr int kRunCount = 5;
constexpr double kSingleRunThresholdSeconds = 3;

std::string readCompanionFile(Path program, const char* extension) {
  return exists(program.replace_extension(extension)) ? readFile(program) : "";
}

Command splitWords(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Each make*Command() returns the command that runs `program`, or an empty one if unavailable.

Command makeHotglassCommand(const Path& program) {
  Command words = splitWords(readCompanionFile(program, ".args"));
  words.insert(words.begin(), {harness::getHotglassPath(), "run"});
  words.push_back(program);
  return words;
}

// Mini is the language of docs/engine.md.
Command makeMiniCommand(const Path& program) { return {HOTGLASS_MINI_COMMAND, program}; }

// The environment variable `variable` overrides `defaultCommand`.
Command makePeerCommand(const char* variable, const char* defaultCommand,
                        const Command& arguments) {
  const char* named = std::getenv(variable);
  Command words = splitWords(named != nullptr ? named : defaultCommand);
  if (words.empty() || harness::runProcess({"which", words[0]}).status != 0) return {};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Command makeGforthCommand(const Path& program) {
  return makePeerCommand("GFORTH", "gforth-fast", {program});
}

std::string getCellBits(const Path& program) {
  const Command options = splitWords(readCompanionFile(program, ".args"));
  const auto bits = std::ranges::find(options, "--cell-bits");
  return bits == options.end() ? "8" : bits[1];
}

Command makeTritiumCommand(const Path& program) {
  return makePeerCommand("TRITIUM", "", {"-b" + getCellBits(program), "-n", program});
}

Command makeHpbfCommand(const Path& program) {
  return makePeerCommand("HPBF", "", {"-i" + getCellBits(program), "-f", program});
}

Command makeLuajitCommand(const Path& program) {
  const Path port = Path(program).replace_extension(".lua");
  return exists(port) ? makePeerCommand("LUAJIT", "luajit", {port}) : Command{};
}

// Only the run is timed.
Command buildCCommand(const Path& program) {
  const Path port = Path(program).replace_extension(".c");
  const Path built = Path(HOTGLASS_BENCH_DIR) / ("c-" + program.stem().string());
  const Command compile =
      makePeerCommand("CC", "cc", {"-O2", "-ffp-contract=off", port, "-o", built, "-lm"});
  if (!exists(port) || compile.empty() || harness::runProcess(compile).status != 0) return {};
  return {built};
}

struct Implementation {
  std::string_view name;
  Command (*makeCommand)(const Path& program);
};

struct Language {
  std::string name;
  std::string extension;
  std::vector<Implementation> implementations;
};

std::vector<Language> getLanguages() {
  const Implementation hotglass{kHotglass, makeHotglassCommand};
  return {
      {"forth", ".fs", {hotglass, {"gforth-fast", makeGforthCommand}, {"C", buildCCommand}}},
      {"brainfuck", ".b", {hotglass, {"tritium", makeTritiumCommand}, {"hpbf", makeHpbfCommand}}},
      {"omega", ".om", {hotglass, {"LuaJIT", makeLuajitCommand}}},
      {"mini", ".mini", {{kHotglass, makeMiniCommand}, {"C", buildCCommand}}}};
}

// Returns the minimum wall time of up to kRunCount runs, or std::nullopt if a run fails or gives
// incorrect output.
std::optional<double> measureBestSeconds(const Command& command, const Path& program) {
  const harness::ProcessOptions options{.input = readCompanionFile(program, ".in"),
                                        .directory = program.parent_path()};
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < kRunCount && (run == 0 || best < kSingleRunThresholdSeconds); ++run) {
    const harness::ProcessResult outcome = harness::runProcess(command, options);
    if (outcome.status != 0 || outcome.output != readCompanionFile(program, ".out"))
      return std::nullopt;
    best = std::min(best, outcome.time.count());
  }
  return best;
}

}  // namespace

void registerProgramComparisons(Results& results) {
  for (const Language& language : getLanguages()) {
    const Path directory = Path(HOTGLASS_SOURCE_DIR) / "bench" / "programs" / language.name;
    for (const std::string& program : harness::listFiles(directory, language.extension)) {
      for (const Implementation& implementation : language.implementations) {
        const Command command = implementation.makeCommand(program);
        if (command.empty()) continue;
        registerComparison(results, language.name, Path(program).stem(), implementation.name,
                           [=] { return measureBestSeconds(command, program); });
      }
    }
  }
}

}  // namespace hotglass::bench
