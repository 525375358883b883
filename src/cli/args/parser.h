// Reads a subcommand's words. Only parser.cpp sees CLI11, which is slow to compile.
#pragma once

#include <span>
#include <string>

#include "cli/args/command.h"

namespace hotglass::cli {

// Every command also takes --help. Throws UsageError.
Arguments parse(const Command& command, std::span<const std::string> words);

std::string helpFor(const Command& command);

}  // namespace hotglass::cli
