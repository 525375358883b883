// Runs optimizer passes on IR, and evaluates calls before and after them.
#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "ir/evaluator.h"
#include "ir/text/text.h"
#include "opt/pipeline.h"
#include "support/format.h"
#include "tests/filetests/drivers.h"

namespace hotglass::filetests {
namespace {

using namespace ir;

constexpr std::string_view kCall = "call";

std::string formatOutcome(const Outcome& outcome) {
  std::string text;
  for (const std::int64_t result : outcome.results) text += formatted(" {}", result);
  for (const EvaluatedFrame& frame : outcome.frames) {
    text += formatted(" deopt@{}", frame.resumePoint);
    for (const std::int64_t value : frame.values) text += formatted(" {}", value);
  }
  return text;
}

// The argument `buffer` is the address of bytes that count up from 0.
std::string runCall(std::string_view call, const Function& before, const Function& after) {
  std::array<std::uint8_t, 256> buffer{};
  std::vector<std::int64_t> arguments;
  for (const std::string& word : splitText(call, ' ')) {
    if (word == kCall) continue;
    arguments.push_back(word == "buffer" ? reinterpret_cast<std::intptr_t>(&buffer)
                                         : std::stoll(word));
  }
  const auto run = [&](const Function& function) {
    for (std::size_t i = 0; i < buffer.size(); ++i) buffer[i] = i;
    const Outcome outcome = evaluate(function, arguments);
    return std::pair(outcome, buffer);
  };
  try {
    const auto expected = run(before);
    return run(after) == expected ? formatOutcome(expected.first) : " changed by the passes";
  } catch (const std::runtime_error& error) {
    return formatted(" {}", error.what());
  }
}

std::string transformAndEvaluate(const Case& testCase) {
  ReasonTexts reasons;
  const Function before = parse(testCase.input, reasons);
  Function after = before;
  const std::vector<std::string_view> passes(testCase.arguments.begin(), testCase.arguments.end());
  opt::runPasses(after, passes, {.verifyEachPass = true});
  const std::string text = toText(after);
  std::string output = text == toText(before) ? "unchanged\n" : text.substr(text.find('\n') + 1);
  for (const std::string& line : splitText(testCase.expected, '\n')) {
    if (!line.starts_with(kCall)) continue;
    const std::string call = line.substr(0, line.find(" ->"));
    output += formatted("{} ->{}\n", call, runCall(call, before, after));
  }
  return output;
}

}  // namespace

std::string runPassCase(const Case& testCase) {
  try {
    return transformAndEvaluate(testCase);
  } catch (const std::exception& error) {
    return formatted("error: {}\n", splitText(error.what(), '\n').at(0));
  }
}

}  // namespace hotglass::filetests
