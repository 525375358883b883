#include "inspect/recording/provenance.h"

#include <algorithm>
#include <optional>

namespace hotglass::inspect {
namespace {

// Longer stretches of source are no longer one piece.
constexpr std::uint32_t kMaxPieceBytes = 160;

// The text from the first of the two to the end of the other, if that is a short part of one line.
std::optional<Span> joined(const Span& a, const Span& b) {
  const std::uint32_t start = std::min(a.offset, b.offset);
  const Span both{a.source, start, std::max(a.offset + a.length, b.offset + b.length) - start};
  const bool isPiece = a.source == b.source && both.length <= kMaxPieceBytes &&
                       textOf(both).find('\n') == std::string_view::npos;
  return isPiece ? std::optional(both) : std::nullopt;
}

}  // namespace

Provenance::Provenance(const IndexVector<ir::OriginId, ir::Origin>& origins,
                       std::vector<codegen::CodeOrigin> ranges, const runtime::SourceMap& sourceMap)
    : ranges_(std::move(ranges)) {
  std::vector<std::uint64_t> positions;
  for (const ir::Origin& origin : origins) positions.push_back(origin.position);
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

  for (const std::uint64_t position : positions) steps_.add({sourceMap.describe(position)});
  for (const ir::Origin& origin : origins) {
    const auto step = std::ranges::lower_bound(positions, origin.position) - positions.begin();
    origins_.add({static_cast<StepId>(step), origin.inlinedAt});
  }
  findPieces();
}

void Provenance::findPieces() {
  IndexVector<StepId, bool> hasCode(steps_.size());
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    if (i + 1 < ranges_.size() && ranges_[i + 1].offset == ranges_[i].offset) continue;
    for (ir::OriginId id = ranges_[i].origin; id != kInvalid<ir::OriginId>;
         id = origins_[id].inlinedAt) {
      hasCode[origins_[id].step] = true;
    }
  }

  const Step* idle = nullptr;  // The step before, if it has no code.
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    Step& step = steps_[StepId{i}];
    const bool follows = idle != nullptr && idle->definition == step.definition;
    step.piece = follows ? joined(idle->piece, step.span).value_or(step.span) : step.span;
    idle = hasCode[StepId{i}] ? nullptr : &step;
  }
}

codegen::CodeOrigin Provenance::rangeAt(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(ranges_, offset, {}, &codegen::CodeOrigin::offset);
  if (after == ranges_.begin()) return {0, kInvalid<ir::OriginId>, kInvalid<ir::Value>};
  return *std::prev(after);
}

const Step& Provenance::stepOf(ir::OriginId origin) const {
  if (origins_.size() == 0) return nowhere_;
  return steps_[origins_[origin == kInvalid<ir::OriginId> ? ir::OriginId{0} : origin].step];
}

int Provenance::depthOf(ir::OriginId origin) const {
  int depth = 0;
  while (origin != kInvalid<ir::OriginId> &&
         (origin = origins_[origin].inlinedAt) != kInvalid<ir::OriginId>) {
    ++depth;
  }
  return depth;
}

std::string_view textOf(const Span& span) {
  if (!span.source || span.offset > span.source->text.size()) return {};
  return std::string_view(span.source->text).substr(span.offset, span.length);
}

}  // namespace hotglass::inspect
