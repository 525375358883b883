// Makes users' text and measurements fit to show.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "support/source.h"

namespace hotglass::inspect {

using Duration = std::chrono::nanoseconds;

// Valid UTF-8 on one line, with nothing that a terminal would take as a command.
std::string printable(std::string_view text);

// These count characters, of text that is printable.
std::size_t widthOf(std::string_view text);
std::string clipped(std::string_view text, std::size_t width);

// A JSON string that is also safe inside an HTML script element. Each byte that is not part of a
// UTF-8 character becomes one question mark, so offsets into the text stay right.
std::string jsonString(std::string_view text);

std::string describeTime(Duration time);                   // "12.3 ms"
std::string describeShare(Duration part, Duration whole);  // "45.6%", or nothing for none.
std::string counted(std::uint64_t count, std::string_view noun);

// "FILE:LINE:COLUMN", or nothing for code that has no text.
std::string whereIs(const Span& span);

}  // namespace hotglass::inspect
