// Guesses at the slip behind an uncaught error.
#pragma once

#include <string>

#include "support/source.h"

namespace hotglass::forth {

class Vm;

// Nothing if there is no likely cause. `where` is the place that the error is reported at.
std::string adviceOn(const Vm& vm, const Span& where);

}  // namespace hotglass::forth
