#include "inspect/reports/profile.h"

#include <algorithm>

#include "inspect/reports/columns.h"
#include "support/format.h"

namespace hotglass::inspect {
namespace {

constexpr std::size_t kMaxRows = 25;
constexpr std::size_t kMaxNameWidth = 40;
constexpr std::size_t kEnoughSamples = 50;

void add(TimeSpent& sum, Tier tier, Duration time) {
  sum.total += time;
  sum.byTier[static_cast<std::size_t>(tier)] += time;
}

std::vector<Cell> rowOf(const TimeSpent& spent, Duration whole, Style style) {
  std::vector<Cell> row{{clipped(printable(spent.definition), kMaxNameWidth), style},
                        {describeTime(spent.total), style, Align::Right},
                        {describeShare(spent.total, whole), style, Align::Right}};
  for (const Duration time : spent.byTier) {
    row.push_back({describeShare(time, whole), style, Align::Right});
  }
  row.push_back({printable(whereIs(spent.span)), Style::Faint});
  return row;
}

}  // namespace

Profile::Profile(const Recording& recording) : whole{"total"}, samples(recording.ticks.size()) {
  std::map<std::pair<std::string_view, const Source*>, TimeSpent> byDefinition;
  for (const Tick& tick : recording.ticks) {
    add(whole, tick.tier, tick.weight);
    if (tick.place == nullptr) continue;
    const Span& span = tick.place->span;
    const std::string& definition = tick.place->definition;
    TimeSpent& spent = byDefinition[{definition, span.source.get()}];
    if (spent.total == Duration::zero() || span.offset < spent.span.offset) {
      spent.definition = definition.empty() ? "(no source)" : definition;
      spent.span = span;
    }
    add(spent, tick.tier, tick.weight);
  }
  for (auto& [key, spent] : byDefinition) definitions.push_back(std::move(spent));
  std::ranges::stable_sort(definitions, std::greater(), &TimeSpent::total);
}

std::string Profile::text(bool colour) const {
  if (samples == 0) return "profile: the run was too short to sample\n";
  Columns columns(2);
  std::vector<Cell> heading{{"word or loop", Style::Faint},
                            {"time", Style::Faint, Align::Right},
                            {"share", Style::Faint, Align::Right}};
  for (const std::string_view tier : kTierNames) {
    heading.push_back({std::string(tier), Style::Faint, Align::Right});
  }
  columns.add(heading);

  TimeSpent rest{formatted("{} more", definitions.size() - std::min(definitions.size(), kMaxRows))};
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    if (i < kMaxRows) columns.add(rowOf(definitions[i], whole.total, Style::Plain));
    for (std::size_t tier = 0; tier < kTierCount && i >= kMaxRows; ++tier) {
      add(rest, static_cast<Tier>(tier), definitions[i].byTier[tier]);
    }
  }
  if (definitions.size() > kMaxRows) columns.add(rowOf(rest, whole.total, Style::Faint));
  columns.add(rowOf(whole, whole.total, Style::Strong));
  return formatted("profile: {} of processor time, from {}{}\n{}", describeTime(whole.total),
                   counted(samples, "sample"),
                   samples < kEnoughSamples ? "; so few give only a rough idea" : "",
                   columns.text(colour));
}

}  // namespace hotglass::inspect
