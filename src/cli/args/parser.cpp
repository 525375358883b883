#include "cli/args/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <map>

#include "support/format.h"

namespace hotglass::cli {
namespace {

void declareOptions(CLI::App& app, const Command& command) {
  app.set_help_flag();
  app.add_flag("-h,--help")->description("Show this help");
  for (const Option& option : command.options) {
    const std::string name(option.name);
    CLI::Option* declared = option.value.empty() ? app.add_flag(name) : app.add_option(name);
    declared->description(std::string(option.help))->group(std::string(option.group));
    declared->type_name(std::string(option.value))->take_all();
  }
}

// Not a negative number, nor the lone dash that stands for standard input.
bool looksLikeOption(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

// CLI11 takes "--name=" for "--name", and consumes the next word as the value. So such a word is
// padded with a NUL, which no argument can contain, and every parsed value is unpadded.
void padEmptyValue(const Command& command, std::string& word) {
  if (!word.starts_with("--") || !word.ends_with('=')) return;
  const std::string_view name = std::string_view(word).substr(0, word.size() - 1);
  const auto option = std::ranges::find(command.options, name, &Option::name);
  if (option != command.options.end() && !option->value.empty()) word += '\0';
}

std::string removePadding(std::string word) {
  if (word.ends_with('\0')) word.pop_back();
  return word;
}

class Parser {
 public:
  Parser(const Command& command, std::span<const std::string> words)
      : command_(command), later_(command.laterOptions), pending_(words.rbegin(), words.rend()) {
    for (std::string& word : pending_) padEmptyValue(command, word);
  }

  Arguments parse() {
    while (!pending_.empty()) {
      if (startsWithOption()) takeOptions();
      if (!pending_.empty()) takeOperand();
    }
    return Arguments(std::move(parsed_));
  }

 private:
  bool startsWithOption() const {
    const std::string& word = pending_.back();
    if (optionsEnded_ || word == "--" || !looksLikeOption(word)) return false;
    return !keepsUnknownOptions() || newApp()->get_option_no_throw(word.substr(0, word.find('=')));
  }

  bool keepsUnknownOptions() const { return hasOperand_ && later_ == LaterOptions::ParsedIfKnown; }

  // An App that has parsed once remembers that order, even after it is cleared.
  std::unique_ptr<CLI::App> newApp() const {
    auto app = std::make_unique<CLI::App>();
    // Operands are kept from CLI11, which would take one in square brackets for a list.
    app->prefix_command();
    declareOptions(*app, command_);
    return app;
  }

  // Up to the next operand.
  void takeOptions() {
    const std::unique_ptr<CLI::App> app = newApp();
    const std::string last = pending_.front();
    try {
      app->parse(pending_);
    } catch (const CLI::ArgumentMismatch&) {
      const auto option = std::ranges::find(command_.options, last, &Option::name);
      if (option == command_.options.end() || option->value.empty()) throw;
      throw UsageError(formatted("{} needs a value: {}", last, option->value));
    }
    std::map<const CLI::Option*, std::size_t> uses;
    for (const CLI::Option* option : app->parse_order()) {
      parsed_.push_back({option->get_name(), removePadding(option->results().at(uses[option]++))});
      checkChoice(parsed_.back());
      hasOperand_ |= later_ == LaterOptions::ParsedIfKnown && option->get_name() == "-e";
    }
    pending_ = app->remaining_for_passthrough();
    if (startsWithUnknownOption()) throw unknownOption(command_, pending_.back());
  }

  void checkChoice(const Argument& given) const {
    const auto option = std::ranges::find(command_.options, given.option, &Option::name);
    if (option == command_.options.end()) return;
    const std::vector<std::string> choices = choicesOf(*option);
    if (choices.empty() || std::ranges::count(choices, given.value) != 0) return;
    throw noneOf(given.option, given.value,
                 std::vector<std::string_view>(choices.begin(), choices.end()));
  }

  bool startsWithUnknownOption() const { return !pending_.empty() && startsWithOption(); }

  void takeOperand() {
    std::string word = removePadding(std::move(pending_.back()));
    pending_.pop_back();
    if (word == "--" && !optionsEnded_) {
      parsed_.push_back({std::move(word), {}});
      optionsEnded_ = true;
      return;
    }
    parsed_.push_back({{}, std::move(word)});
    hasOperand_ = true;
    optionsEnded_ |= later_ == LaterOptions::Untouched;
  }

  const Command& command_;
  LaterOptions later_;
  std::vector<std::string> pending_;  // The next word is last.
  std::vector<Argument> parsed_;
  bool hasOperand_ = false;
  bool optionsEnded_ = false;
};

}  // namespace

Arguments parse(const Command& command, std::span<const std::string> words) {
  try {
    return Parser(command, words).parse();
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

std::string helpFor(const Command& command) {
  constexpr std::size_t kNameColumnWidth = 34;
  CLI::App app;
  declareOptions(app, command);
  CLI::Formatter formatter;
  formatter.column_width(kNameColumnWidth);

  std::string groups = formatter.make_groups(&app, CLI::AppFormatMode::Normal);
  for (std::size_t gap = 0; (gap = groups.find("\n\n\n")) != groups.npos;) groups.erase(gap, 1);
  std::string help = formatted("{}\n\nUsage: hotglass {} [OPTION]... {}\n{}\n", command.summary,
                               command.name, command.operands, groups);
  if (!command.details.empty()) help += formatted("{}\n\n", command.details);
  help += "Examples:\n";
  for (const std::string_view example : command.examples) help += formatted("  {}\n", example);
  return help;
}

}  // namespace hotglass::cli
