// What the command line lends to a language while it runs a program.
#pragma once

#include <functional>

#include "cli/args/command.h"
#include "cli/statistics.h"
#include "cli/terminal/signals.h"
#include "runtime/options.h"
#include "support/streams.h"

namespace hotglass::cli {

// Compiles the word of this name now, hot or not, if there is one.
using CompileWord = std::function<void(std::string_view name)>;

class Host {
 public:
  // Throws UsageError.
  Host(const Arguments& arguments, Streams streams);
  Host(const Host&) = delete;

  const Arguments& arguments;

  // A program should stop once its output has an error(). The host reports that.
  Streams streams;

  // As the engine's options ask.
  runtime::Options options;

  // Set by a subcommand that answers --xray in a way of its own.
  bool showsOwnXray = false;

  // The last chance to look at the instance, if anything is set here.
  std::function<void(const CompileWord&)> beforeInstanceEnds;

 private:
  friend class Supervision;

  Statistics statistics_;
};

// Declare one just after making an instance. Until its end, signals go to `interrupt`, and
// Context::runWithFaultRecovery() catches bad addresses.
// At its end it prints what --stats asks for, and lets `xray` compile a word that never got hot.
class Supervision {
 public:
  Supervision(Host& host, Interrupter interrupt, std::function<runtime::Stats()> stats,
              CompileWord compile = {});
  Supervision(const Supervision&) = delete;
  ~Supervision();

 private:
  Host& host_;
  std::function<runtime::Stats()> stats_;
  CompileWord compile_;
  std::optional<SignalRoute> signals_;
};

}  // namespace hotglass::cli
