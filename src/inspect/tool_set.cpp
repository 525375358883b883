#include "inspect/tool_set.h"

namespace hotglass::inspect {

ToolSet::ToolSet(Options options) {
  if (options.writesPerfMap) observers_.add(perfMap_.emplace());
  if (options.registersWithGdb) observers_.add(debugger_.emplace());
  isRecording_ = options.recorder.samples || options.recorder.onEvent;
  if (isRecording_) observers_.add(recorder_.emplace(std::move(options.recorder)));
}

void ToolSet::attach(runtime::Options& options) {
  if (options.observer != nullptr) observers_.add(*options.observer);
  options.observer = &observers_;
  options.codegen.recordUnwindInfo = debugger_.has_value();
  if (perfMap_ || debugger_) options.packing = runtime::Packing::OwnPages;
  if (Recorder* recorder = getRecorder()) recorder->prepare(options);
}

Recording ToolSet::finishRecording() {
  Recorder& recorder = *getRecorder();
  isRecording_ = false;
  observers_.remove(recorder);
  recorder.switchedTo(nullptr);
  return recorder.finish();
}

}  // namespace hotglass::inspect
