// The part of the text form that modules share with single functions.
#pragma once

#include "ir/text/scanner.h"
#include "ir/text/text.h"

namespace hotglass::ir {

// Reads from the word "function" up to the next declaration or the end of the text.
Function parseFunction(Scanner& scanner, ReasonTexts& reasonTexts);

}  // namespace hotglass::ir
