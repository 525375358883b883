#include "cli/commands/stack_machine.h"

#include <algorithm>
#include <system_error>

#include "inspect/disasm/disassembler.h"
#include "lang/formula/stack_machine/stack_machine.h"
#include "lang/formula/syntax/lexer.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

using namespace formula;
using Bytes = std::span<const std::uint8_t>;
using Column = std::vector<std::string>;

constexpr std::size_t kBytesWidth = 22;
constexpr std::size_t kColumnWidth = 46;

Column listing(std::string_view title, Bytes code) {
  const std::vector<inspect::Instruction> instructions = inspect::decode(code, 0);
  Column column{formatted("{}: {} instructions", title, instructions.size())};
  for (const inspect::Instruction& each : instructions) {
    column.push_back(formatted("{:{}} {}{}{}", inspect::hexOf(code.subspan(each.offset, each.size)),
                               kBytesWidth, each.mnemonic, each.operands.empty() ? "" : " ",
                               each.operands));
  }
  return column;
}

Column stackListing(const StackMachine& machine) {
  if (!kHostRunsTheCode || !codegen::hasBackend()) return {"stack machine: no x86-64 disassembler"};
  return listing("stack machine", machine.code());
}

Column optimizedListing(const Span& expression, const runtime::Options& options) {
  if (!codegen::hasBackend()) return {"optimizer: no back end for this processor"};
  const codegen::MachineCode code = StackMachine::optimized(expression, options);
  return listing("optimizer", Bytes(code.bytes).first(code.instructionBytes));
}

void printSideBySide(Output& output, Column left, const Column& right) {
  left.resize(std::max(left.size(), right.size()));
  for (std::size_t i = 0; i < left.size(); ++i) {
    output.write(i < right.size() ? formatted("  {:{}}{}\n", left[i], kColumnWidth, right[i])
                                  : formatted("  {}\n", left[i]));
  }
}

void answer(Host& host, const Span& line) {
  const Exercise exercise = parseExercise(line);
  StackMachine machine(exercise.expression, host.options.mode != runtime::JitMode::Off);
  Output& output = host.streams.output;
  output.write(
      formatted("code ({} bytes): {}\n", machine.code().size(), inspect::hexOf(machine.code())));
  output.write(formatted("max stack depth: {}\n", machine.maxDepth()));
  for (const Word x : exercise.arguments) {
    output.write(formatted("f({}) = {}\n", x, machine.call(x)));
  }
  if (host.arguments.has("--xray")) {
    printSideBySide(output, stackListing(machine),
                    optimizedListing(exercise.expression, host.options));
  }
}

// Reads a line at a time, so that it can be used at a terminal.
int answerEachLine(Host& host, const std::string& name, Input& input) {
  std::string text;
  for (std::size_t number = 1; host.streams.output.error() == 0 && input.readLine(text); ++number) {
    // Only the first line can be a "#!/" line.
    const Span line =
        wholeOf(number == 1 ? makeSource(name, text) : std::make_shared<const Source>(name, text));
    if (tokenAt(line.source->text, 0).kind == Token::Kind::End) continue;
    try {
      answer(host, line);
    } catch (const ProgramError& error) {
      Location location = locate(*line.source, error.span().offset);
      location.line = number;
      host.streams.errors.write(describeError(name, location, error.what()));
      return kFailure;
    }
  }
  if (input.error() != 0) {
    throw std::system_error(input.error(), std::generic_category(), "cannot read " + name);
  }
  return kSuccess;
}

}  // namespace

int runStackMachine(Host& host) {
  host.showsOwnXray = true;
  const std::vector<std::string> operands = host.arguments.operands();
  if (operands.size() > 1) throw UsageError("--stack-machine reads one FILE, or standard input");
  if (operands.empty() || operands[0] == "-") {
    return answerEachLine(host, "<stdin>", host.streams.input);
  }
  Input file(stringFeed(readFile(operands[0])));
  return answerEachLine(host, operands[0], file);
}

}  // namespace hotglass::cli
