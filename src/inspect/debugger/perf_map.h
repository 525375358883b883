// Names compiled code for Linux's perf, in the file where it looks: /tmp/perf-PID.map.
//
// perf reads the file only for anonymous memory, so code must be given Packing::OwnPages.
#pragma once

#include "runtime/observer.h"

namespace hotglass::inspect {

class PerfMap : public runtime::Observer {
 public:
  PerfMap();  // Throws std::system_error.
  PerfMap(const PerfMap&) = delete;
  ~PerfMap() override;

  void compiled(const runtime::Compilation& compilation) override;

 private:
  int file_;
};

}  // namespace hotglass::inspect
