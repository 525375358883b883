// What is known about integers at one point of a walk down the dominator tree: each one's range,
// and how pairs of them compare.
#pragma once

#include <optional>
#include <vector>

#include "opt/editor.h"

namespace hotglass::opt {

class Knowledge {
 public:
  explicit Knowledge(Function& function);

  Range rangeOf(Value value) const {
    if (const auto constant = function_.constantOf(value)) return {*constant, *constant};
    return cells_[value].range;
  }

  // For a value's definition, which needs no undoing.
  void define(Value value, Range range) { cells_[value].range = range; }

  void assume(Value tested, bool isTrue, int depth = 3);
  void assume(Value a, Condition condition, Value b);
  void restrict(Value value, Range range, int depth = 2);

  std::optional<bool> decide(Value a, Condition condition, Value b) const;
  std::optional<bool> decide(Value tested) const {
    return decide(tested, Condition::NotEqual, zero_);
  }

  // Forgets what was assumed since mark() returned this.
  std::size_t mark() const { return undo_.size(); }
  void backtrack(std::size_t mark);

 private:
  enum class FactId : std::uint32_t {};
  using Orders = std::uint8_t;

  struct Cell {
    Range range;
    FactId latest = kInvalid<FactId>;
  };

  // How a value may compare with `other`.
  struct Fact {
    Value other;
    Orders orders;
    FactId earlier;
  };

  Cell& change(Value value);
  Orders ordersByFacts(Value a, Value b, bool isMirrored) const;

  const Function& function_;
  Value zero_;
  IndexVector<Value, Cell> cells_;
  IndexVector<FactId, Fact> facts_;
  std::vector<std::pair<Value, Cell>> undo_;
};

}  // namespace hotglass::opt
