#include "cli/args/engine_options.h"

#include <algorithm>
#include <charconv>

#include "cli/inspection.h"
#include "ir/text/text.h"
#include "opt/pipeline.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

constexpr std::string_view kTesting = "Testing options";

// The choices of these two are in the order of their enumerations.
constexpr Option kJit{"--jit", "off|auto|eager|loops",
                      "Compile nothing, what gets hot (the default), or everything;\n"
                      "loops, for testing, enters each loop at its first back edge"};
constexpr Option kCpu{"--cpu", "baseline|avx2|avx512|native",
                      "The newest instructions that compiled code may use"};

codegen::Cpu readCpu(const Arguments& arguments) {
  if (arguments.value(kCpu.name).value_or("native") == "native") return codegen::hostCpu();
  return static_cast<codegen::Cpu>(*arguments.choice(kCpu));
}

// `text` is NAME=VALUE.
runtime::ParameterSetting parseParameterSetting(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  const std::optional<runtime::Parameter> parameter = runtime::findParameter(name);
  if (!parameter) {
    std::vector<std::string_view> names;
    for (const runtime::ParameterInfo& info : runtime::kParameterInfos) names.push_back(info.name);
    throw noneOf("--jit-param", name, names);
  }
  const std::string_view digits = text.substr(std::min(name.size() + 1, text.size()));
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() ||
      value > runtime::kMaxParameterValue) {
    throw UsageError(formatted("--jit-param {}: '{}' is not an integer from 0 to {}", name, digits,
                               runtime::kMaxParameterValue));
  }
  return {*parameter, value};
}

}  // namespace

OptionList compilerOptions() {
  return {kCpu,
          {"--few-registers", "", "Allocate only a few registers", kTesting},
          {"--verify", "", "Check the IR after each pass, and the allocation", kTesting},
          {"--skip-pass", "NAME", "Leave out an optimizer pass; may be repeated", kTesting},
          {"--dump-ir", "", "Print the IR after each pass on standard error", kTesting}};
}

OptionList engineOptions() {
  return OptionList{
             kJit,
             {"--jit-threshold", "N", "The calls or loop rounds after which code is hot"},
             {"--jit-param", "NAME=VALUE", "Set a tiering or inlining parameter; may be repeated"},
             {"--timeout", "SECONDS", "End the program with an error after that long"},
             {"--stats", "", "Print what the JIT did on standard error"},
             {"--fail-guards", "N", "Make every Nth guard that runs fail", kTesting}} +
         inspectionOptions() + compilerOptions();
}

runtime::Options readEngineOptions(const Arguments& arguments, Output& errors) {
  runtime::Options options;
  if (const auto mode = arguments.choice(kJit)) options.mode = static_cast<runtime::JitMode>(*mode);
  options.threshold = arguments.number("--jit-threshold");
  for (const std::string& setting : arguments.values("--jit-param")) {
    options.parameters.push_back(parseParameterSetting(setting));
  }
  options.failGuardsEvery = arguments.number("--fail-guards").value_or(0);
  options.codegen.cpu = std::min(readCpu(arguments), codegen::hostCpu());
  options.codegen.fewRegisters = arguments.has("--few-registers");
  options.codegen.checkAllocation = options.optimizer.verifyEachPass = arguments.has("--verify");
  options.optimizer.skippedPasses = arguments.values("--skip-pass");
  for (const std::string& pass : options.optimizer.skippedPasses) {
    const std::vector<std::string_view> names = opt::stageNames();
    if (std::ranges::count(names, pass) == 0) throw noneOf("--skip-pass", pass, names);
  }
  if (arguments.has("--dump-ir")) {
    options.optimizer.afterPass = [&errors](std::string_view pass, const ir::Function& function) {
      errors.write(formatted("; after {}\n{}\n", pass, ir::toText(function)));
    };
  }
  return options;
}

std::optional<double> readTimeout(const Arguments& arguments) {
  constexpr double kLongest = 1e9;
  const std::optional<std::string> text = arguments.value("--timeout");
  if (!text) return std::nullopt;
  double seconds = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, seconds).ptr != end || !(seconds > 0)) {
    throw UsageError(formatted("--timeout: '{}' is not a number of seconds above 0", *text));
  }
  return std::min(seconds, kLongest);
}

runtime::Options readTargetOptions(const Arguments& arguments, Output& errors) {
  runtime::Options options = readEngineOptions(arguments, errors);
  options.codegen.cpu = arguments.has(kCpu.name) ? readCpu(arguments) : codegen::Cpu::Baseline;
  return options;
}

}  // namespace hotglass::cli
