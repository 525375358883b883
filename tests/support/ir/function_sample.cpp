#include "tests/support/ir/function_sample.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "ir/text/text.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

std::string formatOutcome(const Outcome& outcome) {
  std::string text = outcome.returned ? "returns" : "exits";
  for (const std::int64_t result : outcome.results) text += formatted(" {}", result);
  for (const EvaluatedFrame& frame : outcome.frames) {
    text += formatted(" @{}:", frame.resumePoint);
    for (const std::int64_t value : frame.values) text += formatted(" {}", value);
  }
  return text;
}

}  // namespace

FunctionSample::FunctionSample(harness::RandomSource& random, Type widestVector, bool rounds)
    : optLevel(random.drawOneIn(5) ? opt::OptLevel::Baseline : opt::OptLevel::Optimized),
      inputs_{random.drawBits(), random.drawBits(), random.drawBits()},
      function_(generateFunction(
          random, buffer_,
          {widestVector, rounds, true, random.chooseAmong({4, 8, 8, 16, 16, 32, 32, 64, 128})})) {}

std::string FunctionSample::describe() const {
  return formatted("{} optLevel, on\n{}", optLevel == opt::OptLevel::Baseline ? "Quick" : "Full",
                   toText(function_));
}

bool FunctionSample::compare(const char* what, FunctionRef<Outcome(Arguments)> run) {
  bool hasReturned = false;
  for (const std::uint64_t input : inputs_) {
    const std::int64_t arguments[] = {reinterpret_cast<std::intptr_t>(&buffer_),
                                      generateArgument(input)};
    const RandomBuffer contents = buffer_ = generateBufferContents(input);
    Outcome expected = evaluate(function_, arguments);
    const RandomBuffer expectedBuffer = std::exchange(buffer_, contents);
    const Outcome actual = run(arguments);
    if (expected.returned && actual.results.size() == 1) expected.results.resize(1);

    if (actual != expected) {
      throw std::runtime_error(
          formatted("{} differs\nfor the argument {}\nexpected: {}\n  actual: {}", what,
                    arguments[1], formatOutcome(expected), formatOutcome(actual)));
    }
    if (buffer_ != expectedBuffer) {
      throw std::runtime_error(
          formatted("{} differs\nat byte {} of the buffer", what,
                    std::ranges::mismatch(buffer_, expectedBuffer).in1 - buffer_.begin()));
    }
    hasReturned |= expected.returned;
  }
  return hasReturned;
}

void FunctionSample::checkEachPass(opt::Options options) {
  std::string before;
  options.afterPass = [&](std::string_view pass, const Function& after) {
    try {
      compare("it", [&](Arguments arguments) { return evaluate(after, arguments); });
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(formatted("the pass {} changes the meaning\nof\n{}to\n{}{}", pass,
                                         before, toText(after), error.what()));
    }
    before = toText(after);
  };
  Function function = function_;
  opt::optimize(function, optLevel, options);
}

}  // namespace hotglass::ir
