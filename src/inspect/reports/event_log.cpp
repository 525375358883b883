#include "inspect/reports/event_log.h"

#include "hotglass/engine/builder.hpp"
#include "inspect/reports/columns.h"
#include "support/format.h"

namespace hotglass::inspect {
namespace {

using Kind = Event::Kind;
using Microseconds = std::chrono::duration<double, std::micro>;
using Milliseconds = std::chrono::duration<double, std::milli>;

// In the order of Event::Kind.
constexpr Style kStyles[] = {Style::Faint, Style::Source, Style::Inlined, Style::Guard, Style::Hot};

std::string_view nameOf(Kind kind) { return kEventNames[static_cast<int>(kind)]; }

std::string describeExit(const Event& exit) {
  const std::string where = exit.where.empty() ? "" : " at " + exit.where;
  const std::string count = exit.count > 1 ? formatted(" ({} times)", exit.count) : "";
  if (exit.why == ir::kPollReason.text) return formatted("asked to stop{}{}", where, count);
  return formatted("guard failed{}: {}{}", where, exit.why, count);
}

}  // namespace

std::string detailsOf(const Event& event) {
  switch (event.kind) {
    case Kind::Hot:
      return event.count == 0 ? "it is needed now" : formatted("its count reached {}", event.count);
    case Kind::Compiled:
      return formatted("{} in {}{}{}", counted(event.bytes, "byte"),
                       describeTime(event.compileTime), event.where.empty() ? "" : ", from ",
                       event.where);
    case Kind::Declined: return "stays interpreted: " + event.why;
    case Kind::Exited: return describeExit(event);
    case Kind::Retired: return event.why;
  }
  return {};
}

std::string textLineOf(const Event& event, bool colour) {
  return formatted(
      "{} {} {}: {}\n",
      painted(formatted("[{:9.3f} ms]", Milliseconds(event.at).count()), Style::Faint, colour),
      painted(formatted("{:7}", nameOf(event.kind)), kStyles[static_cast<int>(event.kind)], colour),
      painted(printable(event.name), Style::Strong, colour), printable(detailsOf(event)));
}

std::string jsonLineOf(const Event& event) {
  std::string line = formatted(R"({{"event":"{}","time_us":{:.1f},"name":{})", nameOf(event.kind),
                               Microseconds(event.at).count(), jsonString(event.name));
  if (event.unit != 0) line += formatted(R"(,"code":{})", event.unit);
  if (!event.where.empty()) line += R"(,"where":)" + jsonString(event.where);
  if (event.kind == Kind::Compiled) {
    line += formatted(R"(,"bytes":{},"compile_us":{:.1f})", event.bytes,
                      Microseconds(event.compileTime).count());
  } else if (event.kind != Kind::Hot) {
    line += (event.kind == Kind::Exited ? R"(,"guard":)" : R"(,"why":)") + jsonString(event.why);
  }
  if (event.kind == Kind::Hot || event.kind == Kind::Exited) {
    line += formatted(R"(,"count":{})", event.count);
  }
  return line + "}\n";
}

}  // namespace hotglass::inspect
