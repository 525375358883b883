// hotglass omega: scripts, and the prompt.
#include <unistd.h>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/terminal/console.h"
#include "cli/terminal/line_editor.h"
#include "lang/omega/instance.h"
#include "support/function_ref.h"

namespace hotglass::cli {
namespace {

constexpr Option kRootOption{"--root", "FILE", "Add a unit to root, which all tabs share"};

class Session {
 public:
  Session(Host& host, std::vector<std::string> arguments)
      : omega_(host.options, {input_, host.streams.output, host.streams.errors}),
        supervision_(
            host, [this](runtime::Interrupt kind) { omega_.interrupt(kind); },
            [this] { return omega_.stats(); },
            [this](std::string_view name) { omega_.compile(name); }) {
    omega_.setArguments(std::move(arguments));
  }

  // The other tabs must let go of the output before anything else is reported.
  ~Session() { omega_.stopTabs(); }

  void addRootFiles(const Arguments& arguments) {
    for (const std::string& path : arguments.values(kRootOption.name)) omega_.addRootFile(path);
  }

  void run(const std::shared_ptr<const Source>& source) {
    if (!omega_.outputHasFailed()) omega_.run(source);
  }

  void runStandardInput() {
    std::string text = input_.readAll();
    throwIfUnreadable(input_);
    run(makeSource("<stdin>", std::move(text)));
  }

  void prompt() {
    if (isatty(STDIN_FILENO) == 0) {
      runLines([&](std::string_view /*prompt*/, std::string& line) {
        return input_.readLine(line) ? LineEditor::Outcome::Line : LineEditor::Outcome::End;
      });
      return throwIfUnreadable(input_);
    }
    LineEditor editor({.language = "omega",
                       .complete = [&](auto prefix) { return omega_.wordsStartingWith(prefix); },
                       .delimiters = " \t[]{}\"'"});
    runLines([&](std::string_view prompt, std::string& line) { return editor.read(prompt, line); });
  }

 private:
  // A line that ends inside a quote or a string goes on in the next.
  template <class Read>
  void runLines(Read read) {
    std::string text;
    std::string line;
    for (auto outcome = LineEditor::Outcome::Line;
         outcome != LineEditor::Outcome::End && !omega_.outputHasFailed() && !processIsEnding();) {
      outcome = read(text.empty() ? "omega> " : "  ...> ", line);
      if (outcome == LineEditor::Outcome::Cancelled) text.clear();
      if (outcome == LineEditor::Outcome::Line) {
        text.append(line).append("\n");
        if (omega::Instance::isUnfinished(text)) continue;
      }
      if (!text.empty()) omega_.runLine(makeSource("<prompt>", std::exchange(text, {})));
    }
  }

  Input input_{descriptorFeed(STDIN_FILENO)};  // Not the host's, which is tied to the output.
  omega::Instance omega_;
  Supervision supervision_;
};

// Shells stop a script only if the command itself ends by Ctrl-C.
int statusOf(Host& host, FunctionRef<void()> program) {
  try {
    program();
    return kSuccess;
  } catch (const ProgramError& error) {
    if (!hasSeenCtrlC()) throw;
    host.streams.errors.write(reportOf(error));
    return kInterrupted;
  }
}

int runFile(Host& host, const std::string& path, std::span<const std::string> arguments) {
  return statusOf(host, [&] {
    Session session(host, {arguments.begin(), arguments.end()});
    session.addRootFiles(host.arguments);
    session.run(readSource(path));
  });
}

void runArguments(Host& host) {
  Session session(host, host.arguments.values("--arg"));
  session.addRootFiles(host.arguments);
  bool hasProgram = false;
  for (const Argument& argument : host.arguments.all()) {
    if (argument.option != "-e" && !argument.option.empty()) continue;
    hasProgram = true;
    session.run(argument.option.empty() ? readSource(programPath(argument.value))
                                        : makeSource("-e", argument.value));
  }
  if (host.arguments.has("-i") || (!hasProgram && isatty(STDIN_FILENO) != 0)) {
    session.prompt();
  } else if (!hasProgram) {
    session.runStandardInput();
  }
}

int runOmega(Host& host) {
  return statusOf(host, [&] { runArguments(host); });
}

}  // namespace

Language omegaLanguage() {
  const OptionList own{{"-e", "CODE", "Run this code"},
                       {"-i", "", "Stay for the prompt afterwards"},
                       {"--arg", "TEXT", "Add a string to what the word args gives"},
                       kRootOption};
  return {.name = "omega",
          .extensions = {".om"},
          .command = {.name = "omega",
                      .operands = "[FILE | -e CODE]...",
                      .summary = "Run omega files and code from left to right, or give a prompt",
                      .options = own + engineOptions(),
                      .examples = {"hotglass omega -e '0 10 range [ sq ] map sum .'",
                                   "hotglass omega --root tools.om -i"},
                      .run = runOmega},
          .options = {kRootOption},
          .run = runFile};
}

}  // namespace hotglass::cli
