#include <algorithm>
#include <bit>
#include <stdexcept>

#include "engine/inspector_state.h"
#include "inspect/html/page.h"
#include "inspect/reports/event_log.h"
#include "inspect/reports/profile.h"
#include "inspect/reports/unit_selection.h"
#include "inspect/reports/xray.h"
#include "opt/pipeline.h"
#include "support/format.h"

namespace hotglass::engine {
namespace {

inspect::ToolSet::Options convertOptions(InspectorOptions options) {
  inspect::ToolSet::Options tools{.writesPerfMap = options.writesPerfMap,
                                  .registersWithGdb = options.registersWithGdb};
  tools.recorder.assembly = tools.recorder.stages = tools.recorder.samples = options.recordsRun;
  if (options.log) {
    tools.recorder.onEvent = [log = std::move(options.log),
                              isJson = options.logsJson](const inspect::Event& event) {
      if (event.kind == inspect::Event::Kind::Exited && !std::has_single_bit(event.count)) return;
      log(isJson ? jsonLineOf(event) : textLineOf(event, false));
    };
  }
  return tools;
}

std::optional<std::string> toOptional(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(std::string(text));
}

}  // namespace

const inspect::Recording& Inspector::State::getRecording() {
  if (!recordsRun) throw std::logic_error("rendering needs InspectorOptions::recordsRun");
  if (!recording) recording = tools.finishRecording();
  return *recording;
}

Inspector::Inspector(InspectorOptions options)
    : state_(std::make_shared<State>(convertOptions(std::move(options)))) {}

std::string Inspector::renderXray(std::string_view name, std::string_view pass) const {
  if (!pass.empty() && pass != inspect::kLastPass && pass != inspect::kEveryPass &&
      !std::ranges::contains(opt::stageNames(), pass)) {
    throw std::invalid_argument(formatted("there is no pass '{}'", pass));
  }
  const inspect::Recording& recording = state_->getRecording();
  std::string text;
  for (const inspect::Unit* unit : inspect::selectUnits(recording, {.word = toOptional(name)})) {
    text += (text.empty() ? "" : "\n") + xrayOf(*unit, recording, {.pass = toOptional(pass)});
  }
  return text;
}

std::string Inspector::renderProfile() const {
  return inspect::Profile(state_->getRecording()).text(false);
}

std::string Inspector::renderPage() const { return pageOf(state_->getRecording(), nullptr); }

}  // namespace hotglass::engine
