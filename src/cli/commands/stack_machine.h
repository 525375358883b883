// hotglass formula --stack-machine
#pragma once

#include "cli/host.h"

namespace hotglass::cli {

// Answers each line of a file or of standard input, and returns the exit status.
int runStackMachine(Host& host);

}  // namespace hotglass::cli
