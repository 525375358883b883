// hotglass formula, and formulas for `run` and `build`.
#include "lang/formula/formula.h"
#include "ir/module.h"

#include <algorithm>
#include <filesystem>

#include "cli/args/engine_options.h"
#include "cli/commands/stack_machine.h"
#include "cli/commands/subcommands.h"
#include "cli/host.h"
#include "cli/terminal/console.h"
#include "lang/formula/jit/standalone.h"
#include "lang/formula/syntax/lexer.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

constexpr std::string_view kSyntax =
    "Operators:  ^  * / %  + -  << >>  < <= > >=  == !=  &  |  not  && and  || or  ?:\n"
    "            NAME = VALUE; before the result, [A, B] for several results, # for a comment\n"
    "Constants:  pi e inf nan true false\n"
    "Functions:  if abs min max pow sqrt cbrt hypot fmod exp log log2 log10 erf sign step diff\n"
    "            floor ceil round trunc rint sin cos tan asin acos atan atan2 sinh cosh tanh\n"
    "            and others, under their C, NumPy and muparser names";

using namespace formula;

constexpr Option kIntegers{"--int", "", "Compute with wrapping 64-bit integers, not doubles"};
constexpr Option kStackMachine{"--stack-machine", "",
                               "Run the textbook code generator on lines of 'EXPR | v v ...'"};
constexpr Option kVariables{"--variables", "A,B,...", "The order of a built formula's values"};

Domain domainOf(const Arguments& arguments) {
  return arguments.has(kIntegers.name) ? Domain::Integers : Domain::Doubles;
}

std::shared_ptr<const Source> readStandardInput(Input& input) {
  std::string text = input.readAll();
  throwIfUnreadable(input);
  return makeSource("<stdin>", std::move(text));
}

struct Row {
  std::vector<std::string_view> names;
  std::vector<Word> values;
};

Row parseRow(Domain domain, std::span<const std::string> assignments) {
  Row row;
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    const std::string_view name = assignment.substr(0, equals);
    if (equals == assignment.npos || !isName(name)) {
      throw UsageError(
          formatted("expected NAME=VALUE, found '{}'{}", assignment,
                    equals == assignment.npos ? "; a formula with spaces needs quotes" : ""));
    }
    const std::optional<Word> value = parseNumber(domain, assignment.substr(equals + 1));
    if (!value) {
      throw UsageError(formatted("{}: the value is not {}", assignment,
                                 domain == Domain::Doubles ? "a number" : "a 64-bit integer"));
    }
    row.names.push_back(name);
    row.values.push_back(*value);
  }
  return row;
}

int printValue(Host& host, const std::shared_ptr<const Source>& source,
               std::span<const std::string> assignments) {
  const Domain domain = domainOf(host.arguments);
  const Row row = parseRow(domain, assignments);

  // A formula that runs once never gets hot, so it is compiled only if someone is watching.
  runtime::Options options = host.options;
  if (options.mode == runtime::JitMode::Auto && options.observer == nullptr) {
    options.mode = runtime::JitMode::Off;
  }
  const Formula compiled(wholeOf(source),
                         {.domain = domain, .variables = row.names, .allowsResultList = true},
                         options);
  std::vector<Word> results(compiled.program().resultCount);
  if (const Fault fault = compiled.evaluateAll(row.values.data(), results.data());
      fault != kNoFault) {
    throw ProgramError(std::string(kFaultMessage), tokenSpan(source, offsetOf(fault)));
  }
  for (const Word result : results) host.streams.output.write(formatNumber(domain, result) + "\n");
  return kSuccess;
}

int runCommandLine(Host& host) {
  if (host.arguments.has(kStackMachine.name)) return runStackMachine(host);
  const std::vector<std::string> operands = host.arguments.operands();
  if (operands.empty()) throw UsageError("give a FORMULA, or - to read it from standard input");
  return printValue(host,
                    operands[0] == "-" ? readStandardInput(host.streams.input)
                                       : makeSource("<formula>", operands[0]),
                    std::span(operands).subspan(1));
}

int runFile(Host& host, const std::string& path, std::span<const std::string> assignments) {
  return printValue(host, readSource(path), assignments);
}

std::vector<std::string_view> parseNames(std::string_view list) {
  std::vector<std::string_view> names;
  for (std::size_t start = 0; start < list.size(); start += names.back().size() + 1) {
    names.push_back(list.substr(start, list.find(',', start) - start));
    if (!isName(names.back())) {
      throw UsageError(formatted("{}: '{}' is not a name", kVariables.name, names.back()));
    }
  }
  return names;
}

std::string symbolFor(const std::string& path) {
  std::string stem = std::filesystem::path(path).stem();
  std::ranges::replace(stem, '-', '_');
  if (!ir::isCIdentifier(stem)) throw UsageError("name the function with --symbol");
  return stem;
}

std::vector<std::uint8_t> build(const BuildRequest& request) {
  if (!request.wantsObject) throw UsageError("a formula can only be an object file: give -c");
  const std::string list = request.arguments.value(kVariables.name).value_or("");
  const std::vector<std::string_view> names = parseNames(list);
  const Scope scope{.domain = domainOf(request.arguments),
                    .variables = names,
                    .findsVariables = !request.arguments.has(kVariables.name),
                    .allowsResultList = true};
  const std::string symbol = request.symbol ? *request.symbol : symbolFor(request.path);
  return compileStandalone(wholeOf(readSource(request.path)), scope, symbol, request.options)
      .objectFile();
}

}  // namespace

Language formulaLanguage() {
  return {.name = "formula",
          .extensions = {".formula"},
          .command = {.name = "formula",
                      .operands = "[--] (FORMULA | -) [NAME=VALUE]...",
                      .summary = "Compute a formula",
                      .options = OptionList{kIntegers, kStackMachine} + engineOptions(),
                      .details = kSyntax,
                      .examples = {"hotglass formula 'sqrt(x^2 + y^2)' x=3 y=4",
                                   "hotglass formula --int -- '-7 / n' n=2",
                                   "echo 'x * 2 + 1 | 3 -4' | hotglass formula --stack-machine"},
                      .dashAdvice = "put -- before a formula that starts with a minus",
                      .run = runCommandLine},
          .options = {kIntegers, kVariables},
          .run = runFile,
          .build = build};
}

}  // namespace hotglass::cli
