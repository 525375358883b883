// What a subcommand accepts, as plain data, and what the user gave it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace hotglass::cli {

class Host;

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kInterrupted = 130;  // The process then ends by SIGINT, as shells expect.

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "; did you mean NAME?", or nothing.
std::string suggestion(std::string_view mistyped, std::span<const std::string_view> names);

struct Option {
  std::string_view name;  // "--stats" or "-e"
  std::string_view
      value;  // What the help calls its value, or "a|b|c" for a choice. Flags have none.
  std::string_view help;
  std::string_view group = "Options";
};

using OptionList = std::vector<Option>;
OptionList operator+(OptionList first, const OptionList& second);

// What becomes of a word that starts with a dash, once an operand has been seen.
enum class LaterOptions : std::uint8_t {
  Parsed,
  ParsedIfKnown,  // The others are operands, which a program may take as its own arguments.
  Untouched,      // They are all operands.
};

struct Command {
  std::string_view name;
  std::string_view operands;  // For the usage line.
  std::string_view summary;
  OptionList options;
  std::string_view details;  // For the help, after the options.
  std::vector<std::string_view> examples;
  LaterOptions laterOptions = LaterOptions::Parsed;
  std::string_view dashAdvice;  // For a user whose operand was taken for an unknown option.
  bool inspectsItself = false;  // If not, main() acts on the options of inspection.h.

  // Returns the exit status. What it throws is reported: see main.cpp.
  int (*run)(Host& host) = nullptr;
};

// An option with its value, or an operand, whose `option` is empty.
struct Argument {
  std::string option;
  std::string value;
};

class Arguments {
 public:
  explicit Arguments(std::vector<Argument> all = {}) : all_(std::move(all)) {}

  // In the order given.
  const std::vector<Argument>& all() const { return all_; }
  std::vector<std::string> values(std::string_view option) const;
  std::vector<std::string> operands() const { return values({}); }

  // How many of the operands came before "--", which is all of them if it was not given.
  std::size_t operandsBeforeDashes() const;

  // The operands, with "-e" and its code between them wherever that option was given.
  std::vector<std::string> operandsAndCode() const;

  // If an option is repeated, the last one counts.
  bool has(std::string_view option) const { return value(option).has_value(); }
  std::optional<std::string> value(std::string_view option) const;
  std::optional<std::uint32_t> number(std::string_view option) const;  // Throws UsageError.

  // Which of the option's choices was made, counting from 0.
  std::optional<std::size_t> choice(const Option& option) const;

 private:
  std::vector<Argument> all_;
};

// An error without a place in the source starts with the command's name instead.
std::string reportOf(const ProgramError& error);

// Says that the value is not one of these.
UsageError noneOf(std::string_view option, std::string_view value,
                  std::span<const std::string_view> choices);

// A program's FILE, for which a lone dash is standard input.
inline std::string programPath(const std::string& operand) {
  return operand == "-" ? "/dev/stdin" : operand;
}

// Says that the command has no such option, and which one may have been meant.
UsageError unknownOption(const Command& command, std::string_view word);

// None unless the option's value is a choice.
std::vector<std::string> choicesOf(const Option& option);

}  // namespace hotglass::cli
