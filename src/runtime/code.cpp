#include "runtime/code.h"

#include <algorithm>

namespace hotglass::runtime {

Code::Code(CodeBlock block, codegen::MachineCode tables, ir::Function& function,
           std::shared_ptr<void> payload)
    : name_(function.name),
      block_(std::move(block)),
      tables_(std::move(tables)),
      origins_(std::move(function.origins)),
      payload_(std::move(payload)),
      deoptCounts_(tables_.safepoints.size()) {
  tables_.bytes = std::vector<std::uint8_t>();
}

const codegen::Safepoint* Code::findSafepoint(const std::uint8_t* returnAddress) const {
  const std::uint32_t offset = returnAddress - bytes().data();
  const auto site =
      std::ranges::lower_bound(tables_.safepoints, offset, {}, &codegen::Safepoint::offset);
  return site != tables_.safepoints.end() && site->offset == offset ? &*site : nullptr;
}

void Code::tracePositions(const std::uint8_t* instruction,
                          std::vector<std::uint64_t>& positions) const {
  const std::uint32_t offset = instruction - bytes().data();
  const auto after =
      std::ranges::upper_bound(tables_.origins, offset, {}, &codegen::CodeOrigin::offset);
  if (after == tables_.origins.begin()) return;
  for (ir::OriginId id = std::prev(after)->origin; id != kInvalid<ir::OriginId>;
       id = origins_[id].inlinedAt) {
    positions.push_back(origins_[id].position);
  }
}

std::uint32_t Code::countDeopt(const codegen::Safepoint& site) const {
  return deoptCounts_[&site - tables_.safepoints.data()].fetch_add(1, std::memory_order_relaxed) +
         1;
}

}  // namespace hotglass::runtime
