// One self-contained web page for exploring a run. Its text, style and scripts are in page/.
#pragma once

#include <string>

#include "inspect/recording/recording.h"

namespace hotglass::inspect {

// The page opens at `first`, or if that is null at the hottest function.
std::string pageOf(const Recording& recording, const Unit* first);

}  // namespace hotglass::inspect
