#include "lang/brainfuck/machine.h"

#include <cerrno>
#include <system_error>

#include "support/scope_exit.h"

namespace hotglass::brainfuck {
namespace {

// Each recompilation includes more of the omitted loops, so it gains less than the previous one.
constexpr runtime::ParameterSetting kParameterDefaults[] = {
    {runtime::Parameter::LoopThreshold, 200},
    {runtime::Parameter::DeoptLimit, 16},
    {runtime::Parameter::DeoptLimitDoublings, 20},
    {runtime::Parameter::DeoptCost, 100}};

// Only the translator and the compiler recurse, and both limit their depth.
constexpr std::size_t kStackBytes = std::size_t{32} << 20;

}  // namespace

Machine::Machine(std::shared_ptr<const Source> source, Dialect dialect, Streams streams,
                 runtime::Options options, IdiomSet disabledIdioms)
    : program_(std::move(source), dialect, disabledIdioms),
      streams_(streams),
      sourceMap_(program_),
      jit_(std::move(options), kParameterDefaults, sourceMap_),
      context_(jit_, kStackBytes),
      layout_(program_),
      tape_(layout_.size),
      pointer_(tape_.data() + layout_.origin) {
  environment_.low = reinterpret_cast<std::uintptr_t>(tape_.data() + layout_.low);
  environment_.high = reinterpret_cast<std::uintptr_t>(tape_.data() + layout_.high);
}

Machine::Ending Machine::run() {
  {
    const ScopeExit flush([&] { streams_.output.flush(); });
    context_.run([&] { interpret(); });
  }
  if (streams_.output.error() != 0) return Ending::OutputFailed;
  if (readError_ != 0) {
    throw std::system_error(readError_, std::generic_category(), "cannot read the input");
  }
  return environment_.isStopRequested() ? Ending::Interrupted : Ending::Finished;
}

void Machine::write(Machine* machine, std::int64_t byte) {
  if (machine->environment_.isStopRequested()) return;
  Output& output = machine->streams_.output;
  output.put(static_cast<char>(byte));
  if (output.error() != 0) machine->environment_.requestStop();
}

std::int64_t Machine::read(Machine* machine) {
  Input& input = machine->streams_.input;
  while (!machine->isAtEndOfInput_ && !machine->environment_.isStopRequested()) {
    if (!input.hasBuffered()) machine->streams_.output.flush();
    const int byte = input.get();
    if (byte != Input::kEnd) return byte;
    if (input.error() == EINTR) continue;
    machine->isAtEndOfInput_ = !machine->isInputResumable_;
    machine->readError_ = input.error();
    if (input.error() != 0) machine->environment_.requestStop();
    break;
  }
  return Input::kEnd;
}

void Machine::dumpTape(Output& output) const {
  brainfuck::dumpTape(tape_.data(), layout_, pointer_, program_.dialect(), output);
}

}  // namespace hotglass::brainfuck
