#include "lang/forth/io/paths.h"

#include <cerrno>
#include <cstdlib>

namespace hotglass::forth {

bool isAbsolutePath(std::string_view name) {
  return name.starts_with('/') || name.starts_with("~/") || name.starts_with("~+/");
}

std::optional<std::string> toSystemPath(std::string_view name) {
  if (name.find('\0') != name.npos) {
    errno = EINVAL;
    return std::nullopt;
  }
  if (name.starts_with("~+/")) return std::string(".").append(name.substr(2));
  const char* home = name == "~" || name.starts_with("~/") ? std::getenv("HOME") : nullptr;
  return home != nullptr ? std::string(home).append(name.substr(1)) : std::string(name);
}

}  // namespace hotglass::forth
