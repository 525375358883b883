#include "cli/args/command.h"

#include <algorithm>
#include <charconv>

#include "support/format.h"
#include "support/spelling.h"

namespace hotglass::cli {

std::string suggestion(std::string_view mistyped, std::span<const std::string_view> names) {
  const auto isLonger = [&](std::string_view name) { return name.starts_with(mistyped); };
  const std::string_view meant = !mistyped.empty() && std::ranges::count_if(names, isLonger) == 1
                                     ? *std::ranges::find_if(names, isLonger)
                                     : nearestName(mistyped, names);
  return didYouMean(meant);
}

std::string reportOf(const ProgramError& error) {
  return (error.span().source ? "" : "hotglass: ") + error.report();
}

UsageError noneOf(std::string_view option, std::string_view value,
                  std::span<const std::string_view> choices) {
  std::string list;
  for (const std::string_view choice : choices)
    list.append(list.empty() ? "" : ", ").append(choice);
  return UsageError(
      formatted("{}: '{}' is none of {}{}", option, value, list, suggestion(value, choices)));
}

UsageError unknownOption(const Command& command, std::string_view word) {
  std::vector<std::string_view> names{"--help"};
  for (const Option& option : command.options) names.push_back(option.name);
  const std::string_view name = word.substr(0, word.find('='));
  std::string advice = suggestion(name, names);
  if (advice.empty() && !command.dashAdvice.empty()) advice.append("; ").append(command.dashAdvice);
  return UsageError(formatted("unknown option {}{}", name, advice));
}

OptionList operator+(OptionList first, const OptionList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const Argument& argument : all_) {
    if (argument.option == option) found.push_back(argument.value);
  }
  return found;
}

std::size_t Arguments::operandsBeforeDashes() const {
  return std::count_if(all_.begin(), std::ranges::find(all_, "--", &Argument::option),
                       [](const Argument& argument) { return argument.option.empty(); });
}

std::vector<std::string> Arguments::operandsAndCode() const {
  std::vector<std::string> words;
  for (const auto& [option, value] : all_) {
    if (option == "-e") words.push_back(option);
    if (option == "-e" || option.empty()) words.push_back(value);
  }
  return words;
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const std::vector<std::string> given = values(option);
  return given.empty() ? std::nullopt : std::optional(given.back());
}

std::optional<std::uint32_t> Arguments::number(std::string_view option) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::nullopt;
  std::uint32_t number = 0;
  const char* end = text->data() + text->size();
  const std::from_chars_result read = std::from_chars(text->data(), end, number);
  if (read.ec != std::errc() || read.ptr != end) {
    throw UsageError(formatted("{}: '{}' is not a number from 0 to {}", option, *text, UINT32_MAX));
  }
  return number;
}

std::optional<std::size_t> Arguments::choice(const Option& option) const {
  const std::optional<std::string> chosen = value(option.name);
  if (!chosen) return std::nullopt;
  const std::vector<std::string> choices = choicesOf(option);
  return std::ranges::find(choices, *chosen) - choices.begin();
}

std::vector<std::string> choicesOf(const Option& option) {
  std::vector<std::string> choices(1);
  for (const char character : option.value) {
    if (character == '|') {
      choices.emplace_back();
    } else {
      choices.back() += character;
    }
  }
  if (choices.size() == 1) choices.clear();
  return choices;
}

}  // namespace hotglass::cli
