// Lets several observers watch one instance.
#pragma once

#include <vector>

#include "runtime/observer.h"

namespace hotglass::inspect {

class Observers : public runtime::Observer {
 public:
  void add(runtime::Observer& observer) { all_.push_back(&observer); }
  void remove(runtime::Observer& observer) { std::erase(all_, &observer); }

  void becameHot(std::string_view name, std::uint32_t count) override {
    for (Observer* each : all_) each->becameHot(name, count);
  }
  void compiled(const runtime::Compilation& compilation) override {
    for (Observer* each : all_) each->compiled(compilation);
  }
  void bailedOut(std::string_view name, std::string_view why) override {
    for (Observer* each : all_) each->bailedOut(name, why);
  }
  void deoptimized(const runtime::Code& code, const codegen::Safepoint& site) override {
    for (Observer* each : all_) each->deoptimized(code, site);
  }
  void retired(const runtime::Code& code, std::string_view why) override {
    for (Observer* each : all_) each->retired(code, why);
  }
  void switchedTo(runtime::Context* context) override {
    for (Observer* each : all_) each->switchedTo(context);
  }
  void interpreting(const runtime::SourceMap& sourceMap, std::uint64_t position) override {
    for (Observer* each : all_) each->interpreting(sourceMap, position);
  }

 private:
  std::vector<Observer*> all_;
};

}  // namespace hotglass::inspect
