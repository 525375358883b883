// The languages, as the subcommands that serve all of them see each one.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/args/command.h"
#include "runtime/options.h"

namespace hotglass::cli {

struct BuildRequest {
  const Arguments& arguments;
  std::string path;
  bool wantsObject;  // -c
  std::optional<std::string> symbol;
  runtime::Options options;
};

struct Language {
  std::string_view name;  // For --lang, which also takes the name of the subcommand.
  std::vector<std::string_view> extensions;  // With the dot.
  Command command;                           // Without a name if the language has no subcommand.

  // Those of its own options that `run` and `build` take too.
  OptionList options;

  // Runs a file and returns the exit status.
  int (*run)(Host& host, const std::string& path, std::span<const std::string> arguments) = nullptr;

  // Returns the contents of an ELF file. Null if the language cannot be compiled ahead of time.
  std::vector<std::uint8_t> (*build)(const BuildRequest& request) = nullptr;

  // Set if its source says too little for an xray to make sense without the bytecode.
  bool xrayShowsBytecode = false;
};

const std::vector<Language>& languages();

// --lang, and the options of every language.
OptionList languageOptions();

bool hasSourceExtension(const std::string& path);

// The language that --lang names, or else the file's extension. Throws UsageError.
const Language& languageOf(const std::string& path, const Arguments& arguments);

}  // namespace hotglass::cli
