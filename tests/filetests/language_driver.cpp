// Runs a program with `hotglass --dump-ir`, and extracts one function's final IR.
#include <stdexcept>
#include <utility>

#include "support/format.h"
#include "tests/filetests/drivers.h"
#include "tests/support/filetests/pattern.h"
#include "tests/support/process.h"

namespace hotglass::filetests {
namespace {

constexpr std::string_view kFunctionOption = "--function=";

// Removes what depends on the process's addresses or on a front end's private data layout.
std::string normalizeIr(std::string text) {
  constexpr std::pair<const char*, const char*> kRewrites[] = {
      {R"( (reason|callee)="[^"]*")", ""},
      {"FrameState.*", "FrameState"},
      {"context( offset=-?[0-9]+)", "context"},
      {R"(\b0x[0-9a-f]{9,12}\b)", "ADDRESS"},
  };
  for (const auto& [expression, replacement] : kRewrites) {
    text = Pattern(expression).replaceAll(text, replacement);
  }
  return text;
}

// Returns the blocks of the last function in `dump` whose name matches `namePattern`.
std::string extractLastFunction(std::string_view dump, const std::string& namePattern) {
  const Pattern header(formatted("^function \"({})\"", namePattern));
  std::string blocks;
  bool isSelected = false;
  for (const std::string& line : splitText(dump, '\n')) {
    if (line.starts_with("function ")) {
      isSelected = header.matches(line);
      if (isSelected) blocks.clear();
    } else if (line.empty()) {
      isSelected = false;
    } else if (isSelected) {
      blocks += line + '\n';
    }
  }
  if (blocks.empty()) {
    throw std::runtime_error(formatted("no compiled function matches '{}'", namePattern));
  }
  return blocks;
}

}  // namespace

std::string runLanguageCase(const Case& testCase, std::string_view subcommand) {
  std::vector<std::string> command{std::string(subcommand), "--dump-ir", "--cpu=baseline"};
  if (subcommand != "formula") command.emplace_back("-e");
  command.push_back(testCase.input);
  std::string namePattern = ".*";
  for (const std::string& argument : testCase.arguments) {
    if (argument.starts_with(kFunctionOption)) {
      namePattern = argument.substr(kFunctionOption.size());
    } else {
      command.push_back(argument);
    }
  }
  const harness::ProcessResult result = harness::runHotglass(std::move(command));
  if (result.status != 0) {
    throw std::runtime_error(
        formatted("hotglass exited with status {}:\n{}", result.status, result.errors));
  }
  return normalizeIr(extractLastFunction(result.errors, namePattern));
}

}  // namespace hotglass::filetests
