// Shows what the compiler did: the tools of docs/inspecting.md, for any language. Give it to a Jit
// or to Module::load() in Options::inspector.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace hotglass::engine {

struct InspectorOptions {
  // Records each compilation, and samples the run with SIGPROF, for the render functions. Of
  // several such inspectors, only the latest gets samples.
  bool recordsRun = true;

  // Receives a line, with its newline, for each compilation, deoptimization and retirement. A guard
  // is reported when its failure count is a power of two.
  std::function<void(std::string_view line)> log{};
  bool logsJson = false;

  bool writesPerfMap = false;     // Names compiled code for perf, in /tmp/perf-PID.map.
  bool registersWithGdb = false;  // Gives gdb its names, source lines and unwind information.
};

class Inspector {
 public:
  explicit Inspector(InspectorOptions options = {});

  // The first call of one of these ends the recording. They need InspectorOptions::recordsRun.

  // Returns the source beside the machine code, for the function or loop with this name, or else
  // for the hottest ones. A `pass` adds the IR after that pass, or after "last" or "all".
  std::string renderXray(std::string_view name = {}, std::string_view pass = {}) const;

  // Returns the time by function and by tier.
  std::string renderProfile() const;

  // Returns a self-contained HTML page.
  std::string renderPage() const;

  struct State;
  const std::shared_ptr<State>& getState() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace hotglass::engine
