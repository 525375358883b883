// The abstract state of the tape on one control-flow path: the pointer, cached cells and nonzero
// ranges.
//
// Pointer updates and stores are deferred, even across branches, which eliminates most of them.
// Only the low bits of a cell's IR value are significant.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/jit/idioms/nonzero_range.h"
#include "support/function_ref.h"

namespace hotglass::brainfuck {

inline constexpr ir::Alias kTapeAlias{0};

class AbstractState;
using AbstractStates = std::vector<AbstractState>;

class AbstractState {
 public:
  // Starts in the builder's current block, with no cached cells.
  AbstractState(ir::Builder& b, const Dialect& dialect, ir::Value pointer);

  // Switches the builder to this state's block. The other members do so themselves.
  ir::Builder& getBuilder() const;
  const Dialect& dialect() const { return *dialect_; }
  ir::Width getWidth() const;

  ir::Value emitPointer(std::int32_t offset = 0) const;
  ir::Value emitAddress(Address address) const;
  Address getAddress() const { return {base_, shift_}; }
  void move(std::int32_t cells);

  // The ranges describe memory; the second function also accounts for deferred stores.
  NonzeroRanges& getRanges() { return ranges_; }
  NonzeroRanges getRangesAfterStores() const;

  // Emits all deferred stores and empties the cache, before the tape or the pointer changes.
  void flushCells();

  // Drops all cells, without storing them, except the constants that `keeps` accepts.
  void keepConstantsIf(FunctionRef<bool(std::int32_t offset)> keeps);
  void setPointer(ir::Value pointer);  // The cache must be empty.

  // Emits the deferred stores, except at the offsets in `except`.
  void storeAll(std::span<const std::int32_t> except = {});

  ir::Value get(std::int32_t offset);
  ir::Value constant(std::uint32_t value) const;
  ir::Value zeroExtend(ir::Value value) const;  // Clears the bits above the cell width.
  std::optional<std::uint32_t> getKnownValue(std::int32_t offset) const;
  void set(std::int32_t offset, ir::Value value);
  void add(std::int32_t offset, ir::Value amount);
  void run(const Op& op);  // `op` must be arithmetic.
  void assumeValue(std::int32_t offset, std::uint32_t value);

  // These consume the state, and append a successor to either list or to both.
  void branch(ir::Value condition, ir::BranchProbability probability, AbstractStates& ifTrue,
              AbstractStates& ifFalse) &&;
  void testCell(ir::BranchProbability nonzero, AbstractStates& ifNonzero,
                AbstractStates& ifZero) &&;

  // Continues in `block`, after a jump to it has been emitted.
  void continueIn(ir::BlockId block) { block_ = block; }

  // `states` must not be empty. `next` are the operations that follow the merge; the cells that
  // they use become block parameters.
  static AbstractState merge(AbstractStates states, std::span<const Op> next = {});

 private:
  struct Cell {
    std::int64_t index;  // Relative to base_.
    ir::Value value;
    ir::Value stored;  // The value in memory, or kInvalid if it is unknown.
    bool isDelta;      // `value` has yet to be added to the value in memory.

    bool operator==(const Cell&) const = default;
  };

  void keepCommonCells(AbstractStates& states, bool sharePointer);
  void discard(std::int32_t offset);

  Cell& getOrInsertCell(std::int32_t offset);
  const Cell* find(std::int64_t index) const;
  bool isDirty(const Cell& cell) const;
  bool isConstant(const Cell& cell) const { return b_->function().isConstant(cell.value); }
  bool mayStoreZero(const Cell& cell) const;
  ir::Value normalizeConstant(ir::Value value) const;
  ir::Value load(const Cell& cell) const;
  void store(Cell& cell);

  ir::Builder* b_;
  const Dialect* dialect_;
  ir::BlockId block_;
  ir::Value base_;
  std::int64_t shift_ = 0;  // The pointer is this many cells past the base.
  std::vector<Cell> cells_;
  NonzeroRanges ranges_;
};

}  // namespace hotglass::brainfuck
