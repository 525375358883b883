#include "cli/inspection.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cli/output_file.h"
#include "inspect/html/page.h"
#include "inspect/reports/event_log.h"
#include "inspect/reports/profile.h"
#include "inspect/reports/unit_selection.h"
#include "inspect/reports/xray.h"
#include "inspect/tool_set.h"
#include "opt/pipeline.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

using inspect::Recording;
using inspect::Unit;

void checkPass(const std::optional<std::string>& pass) {
  if (!pass || pass == inspect::kLastPass || pass == inspect::kEveryPass) return;
  std::string names;
  for (const std::string_view name : opt::stageNames()) {
    if (name == pass) return;
    names += formatted("{}, ", name);
  }
  throw UsageError(formatted("--ir: '{}' is none of {}{} and {}", *pass, names, inspect::kLastPass,
                             inspect::kEveryPass));
}

// Events come on any thread, so they go around the program's own streams.
class Log {
 public:
  explicit Log(const Arguments& arguments)
      : isJson_(arguments.has("--log-json")), path_(arguments.value("--log-file")) {
    if (path_) file_ = openOutputFile(*path_);
    colour_ = wantsColour(file_);
  }
  Log(const Log&) = delete;
  ~Log() {
    if (path_) close(file_);
  }

  void write(const inspect::Event& event) {
    if (error_ != 0) return;
    error_ = descriptorSink(file_)(isJson_ ? jsonLineOf(event) : textLineOf(event, colour_));
  }

  void check() const {
    if (error_ != 0 && error_ != EPIPE) throw failure(error_);
  }

 private:
  std::system_error failure(int code) const {
    return {code, std::generic_category(), "cannot write " + path_.value_or("the log")};
  }

  bool isJson_;
  std::optional<std::string> path_;
  int file_ = STDERR_FILENO;
  bool colour_ = false;
  int error_ = 0;
};

class Inspection {
 public:
  Inspection(Host& host, XrayRequest* xray)
      : host_(host), arguments_(host.arguments), xray_(xray != nullptr ? *xray : ownXray_) {
    checkIsNoSource(arguments_, "--html");
    checkIsNoSource(arguments_, "--log-file");
    checkPass(arguments_.value("--ir"));
    top_ = arguments_.number("--top");
    showsCode_ = hasAny({"--xray", "--bytecode", "--ir", "--registers", "--top"}) ||
                 (xray != nullptr && !arguments_.has("--html"));
    tools_.emplace(readToolOptions());
    tools_->attach(host.options);
    host.beforeInstanceEnds = [this](const CompileWord& compile) { endRun(compile); };
  }

  Inspection(const Inspection&) = delete;

  void report(bool hasSucceeded) {
    if (tools_->getRecorder() == nullptr) return;
    const Recording recording = tools_->finishRecording();
    const std::vector<const Unit*> chosen =
        inspect::selectUnits(recording, {xray_.word, top_, xray_.path});
    if (xray_.mayRunAgain && hasSucceeded && chosen.empty() && !canCompileOnDemand_) {
      xray_.wantsEagerRun = true;
      return;
    }
    if (const std::optional<std::string> path = arguments_.value("--html")) {
      host_.streams.output.flush();  // `path` may name the same stream.
      replaceFile(*path, inspect::pageOf(recording, chosen.empty() ? nullptr : chosen.front()),
                  FileKind::Data);
    }
    if (showsCode_ && !host_.showsOwnXray) showCode(recording, chosen);
    if (arguments_.has("--profile")) {
      host_.streams.errors.write(inspect::Profile(recording).text(wantsColour(STDERR_FILENO)));
    }
    if (log_) log_->check();
    if (xray_.word && chosen.empty() && hasSucceeded)
      throw std::runtime_error(whyNotFound(recording));
  }

 private:
  bool hasAny(std::initializer_list<std::string_view> options) const {
    return std::ranges::any_of(options, [&](auto option) { return arguments_.has(option); });
  }

  inspect::ToolSet::Options readToolOptions() {
    inspect::ToolSet::Options options{.writesPerfMap = arguments_.has("--perf"),
                                      .registersWithGdb = arguments_.has("--gdb")};
    inspect::Recorder::Options& recorder = options.recorder;
    recorder.assembly = showsCode_ || arguments_.has("--html");
    recorder.stages = hasAny({"--html", "--ir", "--registers"});
    recorder.samples = recorder.assembly || arguments_.has("--profile");
    if (hasAny({"--log", "--log-json", "--log-file"})) {
      recorder.onEvent = [log = &log_.emplace(arguments_)](const inspect::Event& event) {
        log->write(event);
      };
    }
    return options;
  }

  void endRun(const CompileWord& compile) {
    inspect::Recorder* recorder = tools_->getRecorder();
    if (recorder == nullptr) return;
    recorder->endProgram();
    canCompileOnDemand_ = compile != nullptr;
    const auto isWanted = [&](const Unit& unit) { return isCalled(unit, *xray_.word); };
    const bool mayCompile = compile && host_.options.mode != runtime::JitMode::Off;
    if (mayCompile && xray_.word && !recorder->hasCompiled(isWanted)) compile(*xray_.word);
  }

  void showCode(const Recording& recording, const std::vector<const Unit*>& chosen) {
    const inspect::XrayOptions options{
        .colour = wantsColour(STDOUT_FILENO),
        .bytecodeColumn = xray_.showsBytecode || arguments_.has("--bytecode"),
        .allBytecode = arguments_.has("--bytecode"),
        .registers = arguments_.has("--registers"),
        .pass = arguments_.value("--ir")};
    Output& output = xray_.output != nullptr ? *xray_.output : host_.streams.output;
    for (const Unit* unit : chosen) {
      const bool followsText = unit != chosen.front() || xray_.output == nullptr;
      output.write((followsText ? "\n" : "") + xrayOf(*unit, recording, options));
    }
    if (xray_.word && !chosen.empty()) mentionHotterCaller(recording, *chosen.front());
    if (chosen.empty() && !xray_.word) {
      host_.streams.errors.write(formatted("hotglass: {}\n", whyNotFound(recording)));
    }
  }

  // A word's own code may hardly run, once its callers have inlined it.
  void mentionHotterCaller(const Recording& recording, const Unit& shown) const {
    for (const std::shared_ptr<Unit>& unit : recording.units) {
      if (unit->time <= shown.time) return;
      if (!contains(*unit, *xray_.word)) continue;
      return host_.streams.errors.write(
          formatted("hotglass: it is also inlined into '{}', which took {} of the time\n",
                    inspect::printable(unit->name),
                    inspect::describeShare(unit->time, recording.sampledTime)));
    }
  }

  std::string whyNotFound(const Recording& recording) const {
    if (!codegen::hasBackend()) return "there is no back end for this processor";
    if (host_.options.mode == runtime::JitMode::Off) return "nothing is compiled with --jit=off";
    if (!xray_.word) return "nothing got hot; name a WORD to xray, or give --jit=eager";
    for (const inspect::Event& event : recording.events) {
      if (event.kind == inspect::Event::Kind::Declined && event.name == *xray_.word) {
        return formatted("'{}' {}", event.name, detailsOf(event));
      }
    }
    std::error_code missing;
    return formatted(
        "found no code for '{}' in {}{}", *xray_.word, xray_.path,
        std::filesystem::exists(*xray_.word, missing) ? "; the program's arguments follow --" : "");
  }

  Host& host_;
  const Arguments& arguments_;
  XrayRequest ownXray_;
  XrayRequest& xray_;
  std::optional<std::uint32_t> top_;
  bool showsCode_ = false;
  bool canCompileOnDemand_ = false;

  std::optional<Log> log_;
  std::optional<inspect::ToolSet> tools_;
};

}  // namespace

OptionList inspectionOptions() {
  OptionList options{{"--xray", "", "Afterwards, show the hottest code beside its source"},
                     {"--top", "N", "Show that many functions"},
                     {"--bytecode", "", "Show the bytecode too"},
                     {"--ir", "PASS", "Show the IR after that pass too; or give last, or all"},
                     {"--registers", "", "Show the register allocation too"},
                     {"--html", "OUT", "Write a page for exploring all of this, with a timeline"},
                     {"--profile", "", "Print the time by word or loop, and by tier"},
                     {"--log", "", "Tell each event of the JIT's on standard error"},
                     {"--log-json", "", "The same, as JSON lines"},
                     {"--log-file", "OUT", "Write the log there instead"},
                     {"--perf", "", "Name compiled code for perf, in /tmp/perf-PID.map"},
                     {"--gdb", "", "Describe compiled code to gdb"}};
  for (Option& option : options) option.group = kInspectionGroup;
  return options;
}

int runInspected(Host& host, FunctionRef<int()> run, XrayRequest* xray) {
  const auto isGiven = [&](const Option& option) { return host.arguments.has(option.name); };
  if (xray == nullptr && std::ranges::none_of(inspectionOptions(), isGiven)) return run();

  Inspection inspection(host, xray);
  int status = kFailure;
  try {
    status = run();
  } catch (const ProgramError& error) {
    host.streams.errors.write(reportOf(error));
  }
  inspection.report(status == kSuccess);
  return status;
}

bool wantsColour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace hotglass::cli
