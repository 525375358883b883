#include "inspect/reports/unit_selection.h"

#include <set>

#include "inspect/reports/xray.h"
#include "support/function_ref.h"

namespace hotglass::inspect {
namespace {

constexpr std::uint32_t kDefaultCount = 3;
constexpr double kMinHotShare = 0.02;

std::vector<const Unit*> selectIf(const Recording& recording,
                                  FunctionRef<bool(const Unit&)> matches, std::size_t maxCount) {
  std::vector<const Unit*> selected;
  std::set<std::pair<std::string_view, std::uint32_t>> seen;
  for (const std::shared_ptr<Unit>& unit : recording.units) {
    if (selected.size() == maxCount || !matches(*unit)) continue;
    if (seen.emplace(unit->name, unit->provenance.firstStep().span.offset).second) {
      selected.push_back(unit.get());
    }
  }
  return selected;
}

}  // namespace

std::vector<const Unit*> selectUnits(const Recording& recording, const UnitQuery& query) {
  if (query.word) {
    const std::string& word = *query.word;
    const auto isNamed = [&](const Unit& unit) { return isCalled(unit, word); };
    const auto containsWord = [&](const Unit& unit) { return contains(unit, word); };
    const auto named = selectIf(recording, isNamed, query.maxCount.value_or(UINT32_MAX));
    return named.empty() ? selectIf(recording, containsWord, query.maxCount.value_or(1)) : named;
  }

  const auto isHot = [&](const Unit& unit) {
    return unit.time > kMinHotShare * recording.sampledTime;
  };
  const auto isInSource = [&](const Unit& unit) {
    const Source* source = unit.provenance.firstStep().span.source.get();
    return query.path.empty() || (source != nullptr && source->name == query.path);
  };
  if (query.maxCount) {
    const auto isEither = [&](const Unit& unit) { return isHot(unit) || isInSource(unit); };
    return selectIf(recording, isEither, *query.maxCount);
  }
  const std::vector<const Unit*> hot = selectIf(recording, isHot, kDefaultCount);
  return hot.empty() ? selectIf(recording, isInSource, kDefaultCount) : hot;
}

}  // namespace hotglass::inspect
