// Selects the compilations that an xray shows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/recording/recording.h"

namespace hotglass::inspect {

struct UnitQuery {
  std::optional<std::string> word;  // A function's or a loop's name.
  std::optional<std::uint32_t> maxCount;

  // Cold code is selected only from the source with this name, unless that is empty.
  std::string path;
};

// Returns the hottest compilation of each function that matches, the hottest first. A word without
// code of its own selects a function that it is inlined into.
std::vector<const Unit*> selectUnits(const Recording& recording, const UnitQuery& query);

}  // namespace hotglass::inspect
