// The options that look inside a run, which every subcommand that runs code takes.
#pragma once

#include <memory>
#include <optional>

#include "cli/host.h"
#include "support/function_ref.h"

namespace hotglass::cli {

inline constexpr std::string_view kInspectionGroup = "Looking inside";

OptionList inspectionOptions();

// What `xray` asks for, beyond the options.
struct XrayRequest {
  std::string path;
  std::optional<std::string> word;
  bool showsBytecode = false;
  Output* output = nullptr;

  // If nothing that was asked for gets compiled, and the language cannot compile it on demand,
  // shows nothing and sets `wantsEagerRun`.
  bool mayRunAgain = false;
  bool wantsEagerRun = false;
};

// Calls `run` with whatever the host's arguments ask for watching it, and then reports, even if the
// program failed. Returns the exit status.
int runInspected(Host& host, FunctionRef<int()> run, XrayRequest* xray = nullptr);

// Whether what is written to this descriptor should be in colour.
bool wantsColour(int descriptor);

}  // namespace hotglass::cli
