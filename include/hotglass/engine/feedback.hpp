// What an interpreter records for the compiler. Each profile is trivially copyable, starts as all
// zero bits, and is small enough to live in a bytecode instruction.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "function.hpp"

namespace hotglass::frontend {

// Counts both directions of a branch. The counts saturate.
template <std::unsigned_integral Count>
class BranchProfile {
 public:
  void record(bool isTaken) {
    Count& count = isTaken ? takenCount_ : notTakenCount_;
    count += count != std::numeric_limits<Count>::max() ? 1 : 0;
  }

  ir::BranchProbability getProbability() const {
    return ir::computeProbability(takenCount_, notTakenCount_);
  }

 private:
  Count takenCount_ = 0;
  Count notTakenCount_ = 0;
};

// Records whether a site has seen only one value. The two largest values of `Bits` cannot be
// represented, and count as several.
template <std::unsigned_integral Bits>
class ValueProfile {
 public:
  void record(std::uint64_t value) {
    const Bits encoded = value < kPolymorphic - 1U ? value + 1 : kPolymorphic;
    encoded_ = encoded_ == 0 || encoded_ == encoded ? encoded : kPolymorphic;
  }
  void markPolymorphic() { encoded_ = kPolymorphic; }

  bool isPolymorphic() const { return encoded_ == kPolymorphic; }
  std::optional<Bits> getOnlyValue() const {
    if (encoded_ == 0 || isPolymorphic()) return std::nullopt;
    return encoded_ - 1;
  }

  bool operator==(const ValueProfile&) const = default;

 private:
  static constexpr Bits kPolymorphic = std::numeric_limits<Bits>::max();

  Bits encoded_ = 0;  // The value plus one.
};

// The set of types that a site has seen. `Type` is an enumeration with values from 0 to 15.
template <class Type>
class TypeProfile {
 public:
  void record(Type type) { types_ |= 1U << static_cast<unsigned>(type); }

  std::optional<Type> getOnlyType() const {
    if (!std::has_single_bit(types_)) return std::nullopt;
    return static_cast<Type>(std::countr_zero(types_));
  }

  bool operator==(const TypeProfile&) const = default;

 private:
  std::uint16_t types_ = 0;
};

// The targets of an indirect call site. The site holds its latest target, so a monomorphic one
// needs nothing else. A polymorphic site's targets are in a TargetTable.
#pragma pack(push, 2)
class TargetProfile {
 public:
  bool isMegamorphic() const { return state_ == State::Megamorphic; }

 private:
  template <class Target>
  friend class TargetTable;

  enum class State : std::uint16_t { Monomorphic, Polymorphic, Megamorphic };

  std::uint32_t latest_ = 0;  // The target plus one.
  State state_ = State::Monomorphic;
};
#pragma pack(pop)

// `Target` is a 32-bit index type. A site is known by its address, so it must not move.
template <class Target>
class TargetTable {
 public:
  // A site with more targets than this is megamorphic.
  static constexpr std::size_t kMaxTargets = 48;

  void record(TargetProfile& site, Target target) {
    if (site.latest_ != indexOf(target) + 1 && !site.isMegamorphic()) recordChange(site, target);
  }

  // Returns them in order of first use, or none if the site is megamorphic.
  std::vector<Target> getTargets(const TargetProfile& site) const {
    if (site.state_ == State::Polymorphic) return targets_.at(&site);
    if (site.isMegamorphic() || site.latest_ == 0) return {};
    return {Target{site.latest_ - 1}};
  }

 private:
  using State = TargetProfile::State;

  [[gnu::noinline]] void recordChange(TargetProfile& site, Target target) {
    const std::uint32_t previous = site.latest_;
    site.latest_ = indexOf(target) + 1;
    if (previous == 0) return;

    std::vector<Target>& targets = targets_[&site];
    if (site.state_ == State::Monomorphic) targets = {Target{previous - 1}};
    if (std::ranges::find(targets, target) == targets.end()) targets.push_back(target);
    site.state_ = targets.size() > kMaxTargets ? State::Megamorphic : State::Polymorphic;
  }

  std::unordered_map<const TargetProfile*, std::vector<Target>> targets_;
};

}  // namespace hotglass::frontend
