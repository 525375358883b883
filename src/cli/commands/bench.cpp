// hotglass bench: times a program with the JIT off and then on, and checks that both runs agree.
#include <algorithm>

#include "cli/args/engine_options.h"
#include "cli/commands/subcommands.h"
#include "cli/inspection.h"
#include "cli/replay.h"
#include "cli/terminal/progress.h"
#include "inspect/text.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

using inspect::counted;
using inspect::describeTime;
using inspect::Duration;

// What a run wrote. Past its first bytes, only a hash of it is kept.
class Transcript {
 public:
  Sink sink() {
    return [this](std::string_view bytes) {
      const std::string_view kept = bytes.substr(0, kKeptBytes - head_.size());
      head_ += kept;
      for (const char byte : bytes.substr(kept.size())) hash_ = hash_ * kHashFactor + byte;
      size_ += bytes.size();
      return 0;
    };
  }

  bool operator==(const Transcript&) const = default;
  const std::string& head() const { return head_; }
  std::uint64_t size() const { return size_; }

 private:
  static constexpr std::size_t kKeptBytes = std::size_t{16} << 20;
  static constexpr std::uint64_t kHashFactor = 0x9E37'79B9'7F4A'7C15;

  std::string head_;
  std::uint64_t hash_ = 0;
  std::uint64_t size_ = 0;
};

struct Run {
  int status = kFailure;
  Transcript output;
  Transcript errors;
  Duration time{};
  Duration compileTime{};
  std::uint64_t compilations = 0;
};

Run timeRun(const Host& host, runtime::JitMode mode, Replay& replay) {
  const std::vector<std::string> operands = host.arguments.operands();
  const Language& language = languageOf(operands[0], host.arguments);
  Run run;
  Input input(replay.newFeed());
  Output output(run.output.sink());
  Output errors(run.errors.sink());
  Statistics statistics;
  Host guest(host.arguments, {input, output, errors});
  guest.options.mode = mode;
  guest.options.observer = &statistics;

  const Progress progress(mode == runtime::JitMode::Off ? "JIT off" : "JIT on");
  const auto began = runtime::Clock::now() - replay.waitingTime();
  try {
    run.status = language.run(guest, operands[0], std::span(operands).subspan(1));
  } catch (const ProgramError& error) {
    errors.write(reportOf(error));
  }
  output.flush();
  errors.flush();
  run.time = runtime::Clock::now() - replay.waitingTime() - began;
  run.compileTime = statistics.compileTime();
  run.compilations = statistics.compilations();
  return run;
}

std::string describeDifference(const std::string& off, const std::string& on) {
  constexpr std::size_t kShownBytes = 70;
  const std::size_t at = std::ranges::mismatch(off, on).in1 - off.begin();
  if (at == off.size() && at == on.size()) return formatted("after byte {}\n", at);
  const auto lineOf = [&](const std::string& text) {
    const Source source{{}, text};
    const Location location = locate(source, at);
    const std::size_t from =
        location.offsetInLine - std::min(location.offsetInLine, kShownBytes / 2);
    return inspect::printable(location.lineText.substr(from, kShownBytes));
  };
  return formatted("in line {}\n  JIT off: {}\n  JIT on:  {}\n", locate({{}, off}, at).line,
                   lineOf(off), lineOf(on));
}

// Returns nothing if the runs agree.
std::string compare(const Run& off, const Run& on) {
  if (off.output != on.output) {
    return "the outputs differ " + describeDifference(off.output.head(), on.output.head());
  }
  if (off.status == on.status) return {};
  return formatted("the exit status is {} with the JIT off, but {} with it on\n{}", off.status,
                   on.status, on.errors.head());
}

int bench(Host& host) {
  if (host.arguments.operands().empty()) throw UsageError("give a FILE to time");
  if (host.options.mode == runtime::JitMode::Off)
    throw UsageError("--jit=off leaves nothing to compare");
  Output& report = host.streams.output;
  Replay replay(host.streams.input);

  const Run off = timeRun(host, runtime::JitMode::Off, replay);
  if (off.status != kSuccess) {
    host.streams.errors.write(off.errors.head());
    return off.status;
  }
  report.write(formatted("JIT off   {}\n", describeTime(off.time)));
  report.flush();

  const Run on = timeRun(host, host.options.mode, replay);
  if (on.status == kInterrupted) return on.status;
  report.write(formatted("JIT on    {}, of which {} compiling {}\n", describeTime(on.time),
                         describeTime(on.compileTime), counted(on.compilations, "function")));
  report.write(formatted("speed-up  {:.2f}x\n", 1.0 * off.time / on.time));
  if (const std::string difference = compare(off, on); !difference.empty()) {
    host.streams.errors.write("hotglass: error: " + difference);
    return kFailure;
  }
  report.write(formatted("output    the same, {}\n", counted(on.output.size(), "byte")));
  return kSuccess;
}

}  // namespace

Command benchCommand() {
  OptionList options = engineOptions() + languageOptions();
  std::erase_if(options, [](const Option& option) {
    return option.group == kInspectionGroup || option.name == "--stats";
  });
  return {.name = "bench",
          .operands = "FILE [ARG]...",
          .summary = "Time a program with the JIT off and on, and compare its output",
          .options = options,
          .examples = {"hotglass bench sieve.fs", "echo 1000 | hotglass bench primes.b"},
          .laterOptions = LaterOptions::Untouched,
          .run = bench};
}

}  // namespace hotglass::cli
