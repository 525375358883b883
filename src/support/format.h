// std::format, with its implementation instantiated once for the whole program.
#pragma once

#include <format>
#include <string>
#include <string_view>

namespace hotglass {

std::string formatErased(std::string_view pattern, std::format_args arguments);

// Call this in place of std::format.
template <class... Arguments>
std::string formatted(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return formatErased(pattern.get(), std::make_format_args(arguments...));
}

// Returns the fewest digits that read back as `number`. Unlike "{}", which would give 1e+05, it
// uses an exponent only for a magnitude below 1e-4 or from 1e16 on.
std::string formatShortest(double number);

}  // namespace hotglass
