// Converts a program's file names to the paths that system calls take.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hotglass::forth {

// Whether `name` starts with "/", "~/" or "~+/", and so is not searched for.
bool isAbsolutePath(std::string_view name);

// Expands a first component "~" to $HOME, and "~+/" to the working directory. Returns nothing, with
// errno set to EINVAL, if `name` contains NUL: the system would cut it there and use another file.
std::optional<std::string> toSystemPath(std::string_view name);

}  // namespace hotglass::forth
