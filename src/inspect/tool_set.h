// The observers that watch one run: the recorder, and the interfaces to perf and gdb.
#pragma once

#include <optional>

#include "inspect/debugger/debugger.h"
#include "inspect/debugger/perf_map.h"
#include "inspect/recording/observers.h"
#include "inspect/recording/recorder.h"

namespace hotglass::inspect {

class ToolSet {
 public:
  struct Options {
    Recorder::Options recorder;
    bool writesPerfMap = false;
    bool registersWithGdb = false;
  };

  explicit ToolSet(Options options);
  ToolSet(const ToolSet&) = delete;

  // Makes an instance with these options report to the tools, and to the observer that it had.
  void attach(runtime::Options& options);

  // Null if there is nothing to record, or after finishRecording().
  Recorder* getRecorder() { return isRecording_ ? &*recorder_ : nullptr; }

  // getRecorder() must not be null. Later events reach only the other tools.
  Recording finishRecording();

 private:
  std::optional<PerfMap> perfMap_;
  std::optional<Debugger> debugger_;
  std::optional<Recorder> recorder_;
  Observers observers_;
  bool isRecording_ = false;
};

}  // namespace hotglass::inspect
