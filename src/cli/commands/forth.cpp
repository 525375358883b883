// hotglass forth: files and code, the prompt, and the minimal dialect.
#include "lang/forth/forth.h"

#include <unistd.h>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/terminal/console.h"
#include "cli/terminal/keyboard.h"
#include "cli/terminal/line_editor.h"
#include "lang/forth/bootstrap/minimal.h"
#include "lang/forth/vm/vm.h"

namespace hotglass::cli {
namespace {

using forth::Ending;

constexpr std::string_view kCodeOption = "-e";

class Session {
 public:
  Session(Host& host, std::vector<std::string> arguments)
      : streams_(host.streams),
        forth_(host.options, streams_),
        supervision_(
            host, [this](runtime::Interrupt kind) { forth_.interrupt(kind); },
            [this] { return forth_.stats(); },
            [this](std::string_view name) { forth_.compile(name); }) {
    forth_.setArguments(std::move(arguments));
    forth_.vm().keyboard = {.hasKey = [this] { return keyboard_.hasKey(); },
                            .readKey = [this] { return keyboard_.readKey(); },
                            .expectLines = [this] { keyboard_.expectLines(); }};
  }

  int runFile(const std::string& path) {
    return conclude([&] { return forth_.include(path); });
  }

  int runArguments(bool thenReadsInput) {
    if (!thenReadsInput) return conclude([&] { return interpretArguments(); });
    return conclude([&] {
      const Ending ending =
          isInteractive() ? reporting([&] { return interpretArguments(); }) : interpretArguments();
      return ending == Ending::Bye ? ending : Ending::Quit;
    });
  }

  int runMinimal() {
    forth::SourceList sources;
    while (const std::optional<std::string> argument = forth_.takeArgument()) {
      sources.push_back(*argument == kCodeOption ? takeCode() : readSource(programPath(*argument)));
    }
    const int status = statusFor(forth::runMinimal(forth_, sources));
    if (status == kSuccess) throwIfUnreadable(streams_.input);
    return status;
  }

 private:
  static bool isInteractive() { return isatty(STDIN_FILENO) != 0; }

  static int statusFor(forth::Cell thrown) {
    return thrown == 0 ? kSuccess : thrown == forth::kUserInterrupt ? kInterrupted : kFailure;
  }

  std::shared_ptr<const Source> takeCode() {
    return makeSource(std::string(kCodeOption), forth_.takeArgument().value_or(""));
  }

  // The program may take some of them for itself.
  Ending interpretArguments() {
    while (const std::optional<std::string> argument = forth_.takeArgument()) {
      if (argument->starts_with('-') && argument->size() > 1 && *argument != kCodeOption) {
        throw unknownOption(forthLanguage().command, *argument);
      }
      const Ending ending = *argument == kCodeOption ? forth_.evaluate(takeCode())
                                                     : forth_.include(programPath(*argument));
      if (ending != Ending::Finished) return ending;
    }
    return Ending::Finished;
  }

  // Runs the program, then the user's input if the program quits to that.
  int conclude(FunctionRef<Ending()> program) {
    const int status = statusOf([&] {
      Ending ending = program();
      while (ending == Ending::Quit) ending = isInteractive() ? converse() : interpretInput();
      if (ending == Ending::Finished) forth_.requireFinished();
      return ending == Ending::Bye ? forth_.exitStatus() : kSuccess;
    });
    return statusOf([&] {
      forth_.flushFiles();
      return status;
    });
  }

  int statusOf(FunctionRef<int()> part) {
    try {
      return part();
    } catch (const forth::Error& error) {
      report(error);
      return statusFor(error.code());
    }
  }

  Ending interpretInput() {
    const Ending ending = forth_.interpretInput();
    if (ending == Ending::Finished) throwIfUnreadable(streams_.input);
    return ending;
  }

  Ending reporting(FunctionRef<Ending()> part) {
    try {
      return part();
    } catch (const forth::Error& error) {
      forth_.vm().startLine();
      report(error);
      return Ending::Quit;
    }
  }

  void report(const forth::Error& error) {
    const int lost = streams_.output.error();
    const bool isLostOutput =
        lost != 0 && (error.code() == forth::iorOf(lost) || error.code() == forth::kUserInterrupt);
    if (!isLostOutput) streams_.errors.write(reportOf(error) + error.backtrace());
  }

  Ending converse() {
    forth::Vm& vm = forth_.vm();
    LineEditor editor(
        {.language = "forth", .complete = [&](auto prefix) { return complete(prefix); }});
    vm.inputs.readUserLine = [&](std::string& line) { return readLine(editor, line); };
    vm.registers.warnings = forth::flagOf(true);
    const forth::Cell showStatus = xtOf(vm.words.find(".status", forth::kSystemWordlist));

    vm.startLine();
    vm.print("Hotglass Forth. Type words to list the words, and bye to leave.\n");
    Ending ending = Ending::Finished;
    while (ending != Ending::Bye && streams_.output.error() == 0 && !processIsEnding()) {
      ending = reporting([&] {
        const Ending afterLine = forth_.interpretLine().value_or(Ending::Bye);
        return afterLine == Ending::Finished ? forth_.execute(showStatus) : afterLine;
      });
    }
    vm.startLine();
    vm.inputs.readUserLine = nullptr;
    return Ending::Bye;
  }

  bool readLine(LineEditor& editor, std::string& line) {
    for (;;) {
      forth_.vm().startLine();
      streams_.output.flush();
      const LineEditor::Outcome outcome = editor.read(forth_.isCompiling() ? "| " : "> ", line);
      if (outcome != LineEditor::Outcome::Cancelled) return outcome == LineEditor::Outcome::Line;
      forth_.vm().abandonDefinitions();
    }
  }

  std::vector<std::string> complete(std::string_view prefix) const {
    std::vector<std::string> matches;
    for (const std::string_view name : forth_.vm().visibleNames()) {
      if (forth::sameName(name.substr(0, prefix.size()), prefix)) {
        matches.push_back(std::string(prefix).append(name.substr(prefix.size())));
      }
    }
    return matches;
  }

  Streams streams_;
  Keyboard keyboard_{streams_};
  forth::Forth forth_;
  Supervision supervision_;
};

std::vector<std::string> after(const std::string& name, std::span<const std::string> arguments) {
  std::vector<std::string> all{name};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

int runFile(Host& host, const std::string& path, std::span<const std::string> arguments) {
  return Session(host, after(path, arguments)).runFile(path);
}

int runCommandLine(Host& host) {
  const std::vector<std::string> arguments = host.arguments.operandsAndCode();
  Session session(host, after("hotglass", arguments));
  if (host.arguments.has("--minimal")) return session.runMinimal();
  return session.runArguments(arguments.empty() || host.arguments.has("-i"));
}

}  // namespace

Language forthLanguage() {
  const OptionList options{
      {kCodeOption, "CODE", "Interpret CODE"},
      {"-i", "", "Go on to the prompt afterwards"},
      {"--minimal", "", "Speak the minimal dialect: integers, definitions, if, until and see"}};
  return {.name = "forth",
          .extensions = {".fs", ".fth", ".4th", ".f", ".fr"},
          .command = {.name = "forth",
                      .operands = "[FILE | -e CODE]...",
                      .summary = "Run Forth files and code in order, or with none start the prompt",
                      .options = options + engineOptions(),
                      .examples = {"hotglass forth -e ': square dup * ; 12 square . cr'",
                                   "hotglass forth -i library.fs",
                                   "echo ': twice 2 * ; see twice' | hotglass forth --minimal"},
                      .laterOptions = LaterOptions::ParsedIfKnown,
                      .run = runCommandLine},
          .run = runFile};
}

}  // namespace hotglass::cli
