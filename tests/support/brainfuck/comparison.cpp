#include "tests/support/brainfuck/comparison.h"

#include <sys/stat.h>

#include "lang/brainfuck/aot/aot_compiler.h"
#include "lang/brainfuck/machine.h"
#include "tests/support/brainfuck/reference.h"
#include "tests/support/property.h"

namespace hotglass::brainfuck {
namespace {

using harness::requireEqual;

constexpr std::size_t kMaxSteps = 400'000;

void require(bool holds, const char* message) {
  if (!holds) throw std::runtime_error(message);
}

}  // namespace

Result run(const std::string& text, const Dialect& dialect, const runtime::Options& options,
           const std::string& input, IdiomSet disabledIdioms) {
  Result result;
  Output output(stringSink(result.output));
  Output dump(stringSink(result.tape));
  Input in(stringFeed(input));
  Machine machine(makeSource("p.b", text), dialect, {in, output, dump}, options, disabledIdioms);
  try {
    require(machine.run() == Machine::Ending::Finished, "the program was interrupted");
    machine.dumpTape(dump);
    dump.flush();
  } catch (const ProgramError& error) {
    result.error = error.report();
  }
  result.stats = machine.stats();
  result.idiomHitCounts = machine.getIdiomHitCounts();
  return result;
}

harness::ProcessResult buildAndRun(const std::string& text, const Dialect& dialect,
                                   const std::string& input, IdiomSet disabledIdioms) {
  runtime::Options options = harness::getTiers().back().options;
  options.codegen.fewRegisters = false;
  const std::vector<std::uint8_t> bytes =
      compileAheadOfTime(makeSource("p.b", text), dialect, "start", options, disabledIdioms)
          .executable("start");
  const harness::TemporaryDirectory directory;
  const std::string path = directory.write("p", std::string(bytes.begin(), bytes.end()));
  chmod(path.c_str(), S_IRWXU);
  return harness::runTargetProgram({path}, {.input = input});
}

bool compareTiers(const std::string& text, const Dialect& dialect, const std::string& input,
                  std::span<const harness::Tier> tiers, bool buildsExecutable,
                  IdiomSet disabledIdioms) {
  const Reference reference(Program(makeSource("p.b", text), dialect), input, kMaxSteps);
  if (reference.exitStatus == Reference::ExitStatus::StepLimitReached) return false;

  // An access within the tape's margins need not be reported, but all tiers must agree.
  const Result expected =
      run(text, dialect, {.mode = runtime::JitMode::Off}, input, disabledIdioms);
  if (expected.error.empty()) {
    require(reference.exitStatus == Reference::ExitStatus::Finished,
            "an out-of-bounds tape access was not reported");
    requireEqual("the interpreter's output", reference.output, expected.output);
    requireEqual("the interpreter's tape", reference.tape, expected.tape);
  } else {
    require(!reference.stayedOnTape, "a tape bounds error was reported for a valid program");
    requireEqual("the output before an error", reference.output.substr(0, expected.output.size()),
                 expected.output);
  }
  for (const harness::Tier& tier : tiers) {
    const Result result = run(text, dialect, tier.options, input, disabledIdioms);
    requireEqual("the output", expected.output, result.output);
    requireEqual("the error", expected.error, result.error);
    requireEqual("the tape", expected.tape, result.tape);
  }
  if (buildsExecutable && codegen::hasBackend()) {
    const harness::ProcessResult built = buildAndRun(text, dialect, input, disabledIdioms);
    requireEqual("the executable's output", expected.output, built.output);
    require(built.status == (expected.error.empty() ? 0 : 1),
            "the executable's exit status is incorrect");
  }
  return true;
}

}  // namespace hotglass::brainfuck
