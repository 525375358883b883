// Tells an event in one line, for people or for programs.
#pragma once

#include "inspect/recording/recording.h"

namespace hotglass::inspect {

// What happened, without the time, the kind or the name.
std::string detailsOf(const Event& event);

// These end in a newline.
std::string textLineOf(const Event& event, bool colour);
std::string jsonLineOf(const Event& event);

}  // namespace hotglass::inspect
