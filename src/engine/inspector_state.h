// What an Inspector shares with the code that it watches.
#pragma once

#include <optional>

#include "hotglass/engine/inspector.hpp"
#include "inspect/tool_set.h"

namespace hotglass::engine {

struct Inspector::State {
  explicit State(inspect::ToolSet::Options options)
      : recordsRun(options.recorder.assembly), tools(std::move(options)) {}

  // Ends the recording, the first time.
  const inspect::Recording& getRecording();

  bool recordsRun;
  inspect::ToolSet tools;
  std::optional<inspect::Recording> recording;
};

}  // namespace hotglass::engine
