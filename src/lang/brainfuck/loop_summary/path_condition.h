// The constraints on one path through a loop: polynomials that are zero, and others that are not.
#pragma once

#include <optional>
#include <vector>

#include "lang/brainfuck/loop_summary/polynomial.h"

namespace hotglass::brainfuck {

class PathCondition {
 public:
  explicit PathCondition(std::uint32_t cellMask) : mask_(cellMask) {}

  // False if the constraints are contradictory, or one of them is unknown.
  bool isUsable() const { return isUsable_; }

  // Returns `value` with the solved cells substituted.
  Polynomial reduce(const Polynomial& value) const { return value.substitute(solved_); }

  // Returns nullopt if the constraints do not decide it.
  std::optional<bool> isZero(const Polynomial& value) const;

  void assumeZero(const Polynomial& value);
  void assumeNonzero(const Polynomial& value);

  std::vector<Polynomial> getZeroValues() const;
  const std::vector<Polynomial>& getNonzeroValues() const { return nonzero_; }

 private:
  std::uint32_t mask_;
  Substitution solved_;  // The equations that could be solved for a cell.
  std::vector<Polynomial> unsolved_;
  std::vector<Polynomial> nonzero_;
  bool isUsable_ = true;
};

}  // namespace hotglass::brainfuck
