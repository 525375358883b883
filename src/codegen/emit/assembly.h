// What assembling needs the whole function in view for: the shortest form of each jump, loop
// alignment, and a pool of constants and jump tables after the code.
//
// A library encodes the instructions whose size is fixed. Each of the others is a stretch, noted
// between them and encoded at the end. Stretches start short, and grow until all of them reach.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "hotglass/engine/index.hpp"

namespace hotglass::codegen {

enum class Label : std::uint32_t {};

class Assembly {
 public:
  // A place in the code, before the sizes of the stretches ahead of it are known.
  struct Mark {
    std::uint32_t fixedBytes;
    std::uint32_t stretches;
  };

  Mark mark() const {
    return {static_cast<std::uint32_t>(fixedSize()), static_cast<std::uint32_t>(stretches_.size())};
  }
  Label newLabel() { return labels_.add({}); }
  void bind(Label label) { labels_[label] = mark(); }
  void alignLoop() { stretch({.target = kPadding}); }

  // These return offsets in the pool. A table's entries are 64-bit distances from its start.
  std::uint32_t poolConstant(std::int64_t bits, std::size_t bytes);
  std::uint32_t poolJumpTable(std::span<const Label> targets);

  // Returns the code and the pool. Marks have offsets from then on.
  virtual std::vector<std::uint8_t> finish() = 0;
  std::uint32_t offsetOf(Mark mark) const {
    return mark.fixedBytes + stretchedBytes_[mark.stretches];
  }

 protected:
  static constexpr Label kPadding = kInvalid<Label>;
  static constexpr Label kPool{UINT32_MAX - 1};

  struct Stretch {
    Label target;
    std::uint32_t poolOffset = 0;
    std::uint32_t detail = 0;  // The back end's own note of what to encode.
    std::int32_t reach = 0;    // Of the short form: from -reach up to reach, counted from its end.
    std::uint8_t shortBytes = 0;
    std::uint8_t longBytes = 0;
    bool isLong = false;
    std::uint32_t fixedBytes = 0;
  };

  ~Assembly() = default;

  virtual std::size_t fixedSize() const = 0;
  virtual void encodePadding(std::span<std::uint8_t> out) = 0;

  // `distance` is from the end of the stretch to its target.
  virtual void encodeStretch(const Stretch& stretch, std::int32_t distance,
                             std::span<std::uint8_t> out) = 0;

  void stretch(Stretch stretch) {
    stretch.fixedBytes = fixedSize();
    stretches_.push_back(stretch);
  }

  // Puts the stretches among the fixed instructions, and the pool after a gap of `filler`.
  std::vector<std::uint8_t> link(const std::uint8_t* fixedCode, std::uint8_t filler);
  std::uint32_t poolStart() const { return poolStart_; }

 private:
  struct TableEntry {
    std::uint32_t table;
    std::uint32_t index;  // In pool_.
    Label target;
  };

  struct PooledConstant {
    std::uint32_t offset = 0;
    std::size_t bytes = 0;
  };

  void measureStretches();
  bool lengthenStretches(bool all);
  std::int32_t distanceOf(std::size_t index) const;

  IndexVector<Label, Mark> labels_;
  std::vector<Stretch> stretches_;
  std::vector<std::uint32_t> stretchedBytes_;  // Of the first n stretches together.
  std::vector<std::int64_t> pool_;
  std::size_t poolAlignment_ = 1;
  std::uint32_t poolStart_ = 0;
  std::unordered_map<std::int64_t, PooledConstant> constants_;
  std::vector<TableEntry> tableEntries_;
};

}  // namespace hotglass::codegen
