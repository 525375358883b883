// What each of libFuzzer's targets defines.
#pragma once

#include <string_view>

namespace hotglass::fuzz {

// It may throw a ProgramError that points into the text. Any other exception is a failure.
void checkInput(std::string_view text);

}  // namespace hotglass::fuzz
