// Symbolic execution of one path through a loop's body.
#pragma once

#include <optional>

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/loop_summary/path_condition.h"
#include "support/function_ref.h"

namespace hotglass::brainfuck {

// Decides the branches that the path condition does not.
class BranchOracle {
 public:
  virtual ~BranchOracle() = default;

  // Returns whether to assume that `value` is zero, or nullopt to abandon the path. `iterations` is
  // the number of earlier decisions for the same inner loop.
  virtual std::optional<bool> chooseZero(const Polynomial& value, int iterations) = 0;

  // Called for each operation. Returns false to abandon the path.
  virtual bool consumeBudget() = 0;

  // Called before the summaries of `inner` are read.
  virtual void prepareInnerLoop(Loop& inner) = 0;
};

// Variables are the initial cell values, and offsets are relative to the initial pointer.
class SymbolicState {
 public:
  explicit SymbolicState(std::uint32_t cellMask) : condition(cellMask), mask_(cellMask) {}

  // Executes the body once. Returns false if the path was abandoned or performs I/O.
  bool runIteration(const Loop& loop, BranchOracle& oracle);

  // Applies `count` iterations of `summary`, whose preconditions must hold.
  void applySummary(const LoopSummary& summary, const Polynomial& count);

  Polynomial getCell(std::int32_t offsetFromPointer) const;

  PathCondition condition;
  Substitution cells;  // Only the cells that were written.
  std::int32_t pointer = 0;
  std::int32_t minOffset = 0;
  std::int32_t maxOffset = 0;

 private:
  bool runOp(const Op& op, BranchOracle& oracle);
  bool runLoop(Loop& loop, BranchOracle& oracle);
  void applySummaryIfProven(const LoopSummary& candidate);
  void extendPointerRange(std::int32_t offsetFromPointer);
  Polynomial substituteCells(const Polynomial& value) const;

  std::uint32_t mask_;
};

}  // namespace hotglass::brainfuck
