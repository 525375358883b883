// The minimal dialect, whose words and text interpreter are in system/minimal.fs.
#pragma once

#include "lang/forth/forth.h"

namespace hotglass::forth {

// Interprets the sources, or with none the input, up to the first error, then prints that, the
// stack and the number of definitions. Returns the error's THROW code, or 0.
Cell runMinimal(Forth& forth, const SourceList& sources);

}  // namespace hotglass::forth
