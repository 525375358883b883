#include "cli/languages.h"

#include <strings.h>

#include <algorithm>

#include "cli/commands/subcommands.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

bool hasExtensionOf(const Language& language, const std::string& path) {
  return std::ranges::any_of(language.extensions, [&](std::string_view extension) {
    return path.size() >= extension.size() && strncasecmp(&path[path.size() - extension.size()],
                                                          extension.data(), extension.size()) == 0;
  });
}

std::string languageNames() {
  std::string names;
  for (const Language& language : languages()) {
    names += formatted("{}{}", names.empty() ? "" : ", ", language.name);
  }
  return names;
}

void refuseOthersOptions(const Language& language, const Arguments& arguments) {
  for (const Language& other : languages()) {
    for (const Option& option : other.options) {
      if (&other == &language || !arguments.has(option.name)) continue;
      throw UsageError(formatted("{} is for {}, not {}", option.name, other.name, language.name));
    }
  }
}

}  // namespace

const std::vector<Language>& languages() {
  static const std::vector<Language> all{forthLanguage(), brainfuckLanguage(), omegaLanguage(),
                                         formulaLanguage(), irLanguage()};
  return all;
}

OptionList languageOptions() {
  OptionList options{{"--lang", "NAME", "The file's language, if its extension does not say"}};
  for (const Language& language : languages()) {
    for (Option option : language.options) {
      option.group = language.name;
      options.push_back(option);
    }
  }
  return options;
}

bool hasSourceExtension(const std::string& path) {
  return std::ranges::any_of(
      languages(), [&](const Language& language) { return hasExtensionOf(language, path); });
}

const Language& languageOf(const std::string& path, const Arguments& arguments) {
  const std::optional<std::string> named = arguments.value("--lang");
  const auto matches = [&](const Language& language) {
    if (named) return *named == language.name || *named == language.command.name;
    return hasExtensionOf(language, path);
  };
  const auto found = std::ranges::find_if(languages(), matches);
  if (found != languages().end()) {
    refuseOthersOptions(*found, arguments);
    return *found;
  }
  if (named) throw UsageError(formatted("--lang: '{}' is none of {}", *named, languageNames()));
  throw UsageError(formatted("cannot tell the language of {}; give --lang with one of {}", path,
                             languageNames()));
}

}  // namespace hotglass::cli
