// hotglass xray: runs a program, and shows the code that it was compiled to.
#include <algorithm>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/inspection.h"
#include "cli/replay.h"

namespace hotglass::cli {
namespace {

int xray(Host& host) {
  const Arguments& arguments = host.arguments;
  const std::vector<std::string> operands = arguments.operands();
  const std::span<const std::string> own =
      std::span(operands).first(arguments.operandsBeforeDashes());
  if (own.empty()) throw UsageError("give a FILE to xray");
  if (own.size() > 2) throw UsageError("give at most one WORD; the program's arguments follow --");
  const Language& language = languageOf(own[0], arguments);

  XrayRequest request{.path = own[0],
                      .word = own.size() == 2 ? std::optional(own[1]) : std::nullopt,
                      .showsBytecode = language.xrayShowsBytecode,
                      .output = &host.streams.output,
                      .mayRunAgain = host.options.mode == runtime::JitMode::Auto};
  Replay replay(host.streams.input);
  const auto runWith = [&](Output& output, runtime::JitMode mode) {
    Input input(replay.newFeed(), &output);
    Host guest(arguments, {input, output, host.streams.errors});
    guest.options.mode = mode;
    const auto run = [&] {
      const int status = language.run(guest, own[0], std::span(operands).subspan(own.size()));
      output.flush();
      return status;
    };
    return runInspected(guest, run, &request);
  };

  // Standard output is for the listing alone.
  const int status = runWith(host.streams.errors, host.options.mode);
  if (!request.wantsEagerRun) return status;
  host.streams.errors.write(
      "hotglass: that never got hot, so this is from a run with --jit=eager\n");
  request.mayRunAgain = false;
  Output discarded([](std::string_view /*bytes*/) { return 0; });
  return runWith(discarded, runtime::JitMode::Eager);
}

}  // namespace

Command xrayCommand() {
  OptionList options = engineOptions() + languageOptions();
  std::erase_if(options, [](const Option& option) { return option.name == "--xray"; });
  return {.name = "xray",
          .operands = "FILE [WORD] [-- ARG...]",
          .summary = "Run a program, then show a word, or the hottest code, as machine code",
          .options = options,
          .examples = {"hotglass xray fib.fs fib", "hotglass xray primes.b --html primes.html",
                       "hotglass xray fib.om fib --ir last --registers"},
          .inspectsItself = true,
          .run = xray};
}

}  // namespace hotglass::cli
