// Writes a subcommand's result to a file.
#pragma once

#include <string>
#include <string_view>

#include "cli/args/command.h"

namespace hotglass::cli {

enum class FileKind { Data, Program };

// A slip of the hand must not cost the user a program. Throws UsageError if the option names an
// operand, or another source file, as it does when its own value was left out.
void checkIsNoSource(const Arguments& arguments, std::string_view option);

// Both of these follow symbolic links, and throw std::system_error, which names `path`. A path such
// as /dev/stdout that names an open descriptor is written at that descriptor's offset.

// Creates or truncates a file for incremental output. The caller closes the returned descriptor.
int openOutputFile(const std::string& path);

// Atomically replaces a regular file and keeps its permissions. After a failure it is unchanged.
void replaceFile(const std::string& path, std::string_view contents, FileKind kind);

}  // namespace hotglass::cli
