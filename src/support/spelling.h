// Guesses what a mistyped name was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hotglass {

// Ignores ASCII case. Of equally near candidates, the last. Empty if none is near enough to be a
// slip of the fingers.
std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates);

// "; did you mean NAME?" for the end of a message, or nothing if there is no name.
std::string didYouMean(std::string_view name);

}  // namespace hotglass
