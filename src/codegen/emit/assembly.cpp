#include "codegen/emit/assembly.h"

#include <algorithm>
#include <cstring>

#include "support/mapping.h"

namespace hotglass::codegen {
namespace {

constexpr std::size_t kLoopAlignment = 32;
constexpr int kMaxRelaxations = 8;

}  // namespace

std::uint32_t Assembly::poolConstant(std::int64_t bits, std::size_t bytes) {
  PooledConstant& constant = constants_[bits];
  if (constant.bytes < bytes) {
    const std::size_t lanes = bytes / sizeof bits;
    pool_.resize(roundUp(pool_.size(), lanes));
    constant = {static_cast<std::uint32_t>(pool_.size() * sizeof bits), bytes};
    pool_.insert(pool_.end(), lanes, bits);
    poolAlignment_ = std::max(poolAlignment_, bytes);
  }
  return constant.offset;
}

std::uint32_t Assembly::poolJumpTable(std::span<const Label> targets) {
  const std::uint32_t table = pool_.size() * sizeof pool_[0];
  for (const Label target : targets) {
    tableEntries_.push_back({table, static_cast<std::uint32_t>(pool_.size()), target});
    pool_.push_back(0);
  }
  poolAlignment_ = std::max(poolAlignment_, sizeof pool_[0]);
  return table;
}

void Assembly::measureStretches() {
  stretchedBytes_.resize(stretches_.size() + 1);
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    const Stretch& stretch = stretches_[i];
    const std::size_t start = stretch.fixedBytes + stretchedBytes_[i];
    std::size_t size = stretch.isLong ? stretch.longBytes : stretch.shortBytes;
    if (stretch.target == kPadding) size = roundUp(start, kLoopAlignment) - start;
    stretchedBytes_[i + 1] = stretchedBytes_[i] + size;
  }
  poolStart_ = roundUp(offsetOf(mark()), poolAlignment_);
}

std::int32_t Assembly::distanceOf(std::size_t index) const {
  const Stretch& stretch = stretches_[index];
  const std::uint32_t target =
      stretch.target == kPool ? poolStart_ + stretch.poolOffset : offsetOf(labels_[stretch.target]);
  return static_cast<std::int32_t>(target - (stretch.fixedBytes + stretchedBytes_[index + 1]));
}

// Returns whether any grew, which may push others out of range.
bool Assembly::lengthenStretches(bool all) {
  bool hasGrown = false;
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    Stretch& stretch = stretches_[i];
    if (stretch.isLong || stretch.target == kPadding) continue;
    const std::int32_t distance = distanceOf(i);
    stretch.isLong = all || distance < -stretch.reach || distance >= stretch.reach;
    hasGrown = hasGrown || stretch.isLong;
  }
  return hasGrown;
}

std::vector<std::uint8_t> Assembly::link(const std::uint8_t* fixedCode, std::uint8_t filler) {
  int rounds = 0;
  do {
    measureStretches();
  } while (lengthenStretches(++rounds > kMaxRelaxations));

  std::vector<std::uint8_t> code(poolStart_ + pool_.size() * sizeof pool_[0], filler);
  std::uint8_t* out = code.data();
  std::uint32_t copied = 0;
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    const Stretch& stretch = stretches_[i];
    out = std::copy(fixedCode + copied, fixedCode + stretch.fixedBytes, out);
    copied = stretch.fixedBytes;
    const std::span gap(out, stretchedBytes_[i + 1] - stretchedBytes_[i]);
    stretch.target == kPadding ? encodePadding(gap) : encodeStretch(stretch, distanceOf(i), gap);
    out += gap.size();
  }
  std::copy(fixedCode + copied, fixedCode + fixedSize(), out);

  for (const TableEntry& entry : tableEntries_) {
    pool_[entry.index] = std::int64_t{offsetOf(labels_[entry.target])} - (poolStart_ + entry.table);
  }
  const auto pool = std::as_bytes(std::span(pool_));
  if (!pool.empty()) std::memcpy(&code[poolStart_], pool.data(), pool.size());
  return code;
}

}  // namespace hotglass::codegen
