// Writes the data that page/model.js reads. Times are in microseconds, and -1 is no index.
#include "inspect/html/page.h"

#include <algorithm>

#include "inspect/html/page_template.h"
#include "inspect/reports/event_log.h"
#include "inspect/reports/profile.h"
#include "support/format.h"

namespace hotglass::inspect {
namespace {

constexpr std::size_t kMaxUnits = 3000;
constexpr std::size_t kMaxSlices = 400;
constexpr std::size_t kTicksPerSlice = 3;

// In the order of AssemblyLine::Role.
constexpr std::string_view kRoles[] = {"plain", "jump", "call", "guard", "exit", "padding", "data"};

// A JSON array.
class List {
 public:
  void add(const std::string& item) { (items_ += items_.empty() ? "" : ",") += item; }
  std::string text() const { return '[' + items_ + ']'; }

 private:
  std::string items_;
};

template <class Items, class Write>
std::string listOf(const Items& items, Write write) {
  List list;
  for (const auto& item : items) list.add(write(item));
  return list.text();
}

std::string timeOf(Duration time) {
  return formatted("{}", std::chrono::duration<double, std::micro>(time).count());
}

template <class Id>
std::string idOf(Id id) {
  return formatted("{}", static_cast<std::int32_t>(id));
}

std::string dataElement(std::string_view id, const std::string& json) {
  return formatted("<script type=\"application/json\" id=\"{}\">{}</script>\n", id, json);
}

class PageWriter {
 public:
  explicit PageWriter(const Recording& recording)
      : recording_(recording),
        units_(std::span(recording.units).first(std::min(recording.units.size(), kMaxUnits))) {}

  // Each function has an element of its own, which is parsed only when the function is shown.
  std::string data(const Unit* first) {
    std::string elements;
    for (const std::shared_ptr<Unit>& unit : units_) {
      elements += dataElement(formatted("unit-{}", unit->number), detailsOf(*unit));
    }
    return elements + dataElement("run", overview(first));
  }

 private:
  std::string spanOf(const Span& span) {
    if (!span.source) return "null";
    const auto [entry, isNew] = sourceIndexes_.try_emplace(span.source.get(), sources_.size());
    if (isNew) sources_.push_back(span.source.get());
    return formatted("[{},{},{}]", entry->second, span.offset, span.offset + span.length);
  }

  // One function

  std::string detailsOf(const Unit& unit) {
    const auto step = [&](const Step& each) {
      return formatted("[{},{},{},{}]", spanOf(each.span), spanOf(each.piece),
                       jsonString(each.definition), jsonString(each.bytecode));
    };
    const auto origin = [](const Origin& each) {
      return formatted("[{},{}]", idOf(each.step), idOf(each.inlinedAt));
    };
    const auto irLine = [](const IrLine& line) {
      return formatted("[{},{},{},{},{},{}]", jsonString(line.text), jsonString(line.note),
                       idOf(line.origin), idOf(line.value), idOf(line.block),
                       listOf(line.successors, idOf<ir::BlockId>));
    };
    const auto stage = [](const Stage& each) {
      return formatted("[{},{}]", jsonString(each.name), listOf(each.lines, idOf<IrLineId>));
    };
    return formatted(R"({{"steps":{},"origins":{},"irLines":{},"stages":{},"assembly":{}}})",
                     listOf(unit.provenance.steps(), step),
                     listOf(unit.provenance.origins(), origin), listOf(unit.stages.lines(), irLine),
                     listOf(unit.stages.all(), stage), assemblyOf(unit));
  }

  static std::string assemblyOf(const Unit& unit) {
    List lines;
    for (std::size_t i = 0; i < unit.assembly.size(); ++i) {
      const AssemblyLine& line = unit.assembly[i];
      lines.add(formatted(R"([{},"{}",{},{},"{}","{}",{},{},{}])", line.offset,
                          kRoles[static_cast<int>(line.role)], idOf(line.origin), idOf(line.value),
                          line.label, line.mnemonic, jsonString(line.operands),
                          jsonString(unit.commentOn(line)), timeOf(unit.timeOfLine(i))));
    }
    return lines.text();
  }

  // The run

  std::string overview(const Unit* first) {
    const auto summary = [&](const std::shared_ptr<Unit>& unit) {
      return formatted("[{},{},{},{},{},{},{},{}]", unit->number, jsonString(unit->name),
                       spanOf(unit->provenance.firstStep().span), unit->bytes, timeOf(unit->time),
                       timeOf(unit->compileTime), unit->count, jsonString(unit->whyRetired));
    };
    const auto event = [](const Event& each) {
      return formatted(R"(["{}",{},{},{},{}])", kEventNames[static_cast<int>(each.kind)],
                       timeOf(each.at), each.unit, jsonString(each.name),
                       jsonString(inspect::detailsOf(each)));
    };
    const auto source = [](const Source* each) {
      return formatted("[{},{}]", jsonString(each->name), jsonString(each->text));
    };
    std::string json = formatted(
        R"({{"first":{},"elapsed":{},"compilations":{},"compileTime":{},"eventCount":{},)"
        R"("exitCount":{},"tiers":{},"tierTimes":{},"slices":{},"units":{},"events":{},)",
        first != nullptr ? first->number : 0, timeOf(recording_.elapsed), recording_.compilations,
        timeOf(recording_.compileTime), recording_.eventCount, recording_.exitCount,
        listOf(kTierNames, jsonString), listOf(Profile(recording_).whole.byTier, timeOf), slices(),
        listOf(units_, summary), listOf(recording_.events, event));
    json += formatted(R"("heat":{},)", heat());
    return json + formatted(R"("sources":{}}})", listOf(sources_, source));
  }

  // The time by tier in each of a row of stretches, as [end, [time...]].
  std::string slices() const {
    const std::span<const Tick> ticks = recording_.ticks;
    List slices;
    for (std::size_t next = 0; next < ticks.size();) {
      // They start short, because that is when most happens.
      const std::size_t size = std::clamp(next / kTicksPerSlice, std::size_t{1},
                                          std::max(ticks.size() / kMaxSlices, kTicksPerSlice));
      std::array<Duration, kTierCount> times{};
      for (const Tick& tick : ticks.subspan(next, std::min(size, ticks.size() - next))) {
        times[static_cast<std::size_t>(tick.tier)] += tick.weight;
        ++next;
      }
      slices.add(formatted("[{},{}]", timeOf(ticks[next - 1].at), listOf(times, timeOf)));
    }
    return slices.text();
  }

  // The time of each piece of source, in any tier.
  std::string heat() {
    std::map<std::string, Duration> bySpan;
    for (const Tick& tick : recording_.ticks) {
      if (tick.place != nullptr && tick.place->piece.source && tick.tier != Tier::Compiler) {
        bySpan[spanOf(tick.place->piece)] += tick.weight;
      }
    }
    return listOf(bySpan, [](const auto& each) {
      return formatted("[{},{}]", each.first, timeOf(each.second));
    });
  }

  const Recording& recording_;
  const std::span<const std::shared_ptr<Unit>> units_;
  std::vector<const Source*> sources_;
  std::map<const Source*, std::size_t> sourceIndexes_;
};

}  // namespace

std::string pageOf(const Recording& recording, const Unit* first) {
  return fillPageTemplate(PageWriter(recording).data(first));
}

}  // namespace hotglass::inspect
