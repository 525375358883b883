#include "cli/host.h"

#include "cli/args/engine_options.h"
#include "runtime/context.h"

namespace hotglass::cli {

Host::Host(const Arguments& arguments, Streams streams)
    : arguments(arguments),
      streams(streams),
      options(readEngineOptions(arguments, streams.errors)) {
  if (arguments.has("--stats")) options.observer = &statistics_;
}

Supervision::Supervision(Host& host, Interrupter interrupt, std::function<runtime::Stats()> stats,
                         CompileWord compile)
    : host_(host), stats_(std::move(stats)), compile_(std::move(compile)) {
  runtime::installFaultHandler();
  signals_.emplace(std::move(interrupt));
}

Supervision::~Supervision() {
  signals_.reset();
  if (host_.arguments.has("--stats")) {
    host_.streams.errors.write(host_.statistics_.report(stats_()));
  }
  if (host_.beforeInstanceEnds) host_.beforeInstanceEnds(compile_);
}

}  // namespace hotglass::cli
