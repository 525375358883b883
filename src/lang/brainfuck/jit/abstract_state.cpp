#include "lang/brainfuck/jit/abstract_state.h"

#include <algorithm>

namespace hotglass::brainfuck {
namespace {

using ir::Value;

constexpr std::size_t kMaxCells = 32;

// A store that is deferred across a branch may be duplicated in both successors.
constexpr std::ptrdiff_t kMaxStoresPastBranch = 4;

// Limits for merge().
constexpr std::size_t kMaxCellsPassed = 4;
constexpr std::size_t kMaxOpsToLookAhead = 12;

// How a basic block uses a cell.
struct Use {
  std::int32_t offset;
  bool needsValue;
  bool changes;
};

std::vector<Use> collectUses(std::span<const Op> ops) {
  std::vector<Use> uses;
  const auto note = [&](Use use) {
    const auto earlier = std::ranges::find(uses, use.offset, &Use::offset);
    (earlier == uses.end() ? uses.emplace_back(use) : *earlier).changes |= use.changes;
  };
  for (const Op& op : ops.first(std::min(ops.size(), kMaxOpsToLookAhead))) {
    if (op.hasSource()) note({op.product.source, true, op.resetsSource()});
    if (op.kind != Op::Kind::Leave) note({op.offset, !op.overwrites(), op.isArithmetic()});
  }
  return uses;
}

}  // namespace

AbstractState::AbstractState(ir::Builder& b, const Dialect& dialect, Value pointer)
    : b_(&b), dialect_(&dialect), block_(b.block()), base_(pointer) {}

ir::Builder& AbstractState::getBuilder() const {
  b_->switchToBlock(block_);
  return *b_;
}

ir::Width AbstractState::getWidth() const {
  const int bytes = dialect_->cellBytes();
  return bytes == 1 ? ir::Width::U8 : bytes == 2 ? ir::Width::U16 : ir::Width::U32;
}

Value AbstractState::emitAddress(Address address) const {
  const std::int64_t bytes = address.index * dialect_->cellBytes();
  return bytes == 0 ? address.base : getBuilder().add(address.base, bytes);
}

Value AbstractState::emitPointer(std::int32_t offset) const {
  return emitAddress({base_, shift_ + offset});
}

void AbstractState::move(std::int32_t cells) {
  shift_ += cells;
  ranges_.move(cells);
}

void AbstractState::setPointer(Value pointer) {
  base_ = pointer;
  shift_ = 0;
  ranges_.clear();
}

NonzeroRanges AbstractState::getRangesAfterStores() const {
  NonzeroRanges ranges = ranges_;
  for (const Cell& cell : cells_) {
    if (isDirty(cell) && mayStoreZero(cell)) ranges.recordWrite(cell.index - shift_);
  }
  return ranges;
}

// Values

// Sign-extended, so that each value of a cell has one constant, and a short one.
Value AbstractState::constant(std::uint32_t value) const {
  return b_->constant(dialect_->signExtend(value));
}

Value AbstractState::normalizeConstant(Value value) const {
  const std::optional<std::int64_t> bits = b_->function().constantOf(value);
  return bits ? constant(*bits) : value;
}

Value AbstractState::zeroExtend(Value value) const {
  return getBuilder().emit(ir::Opcode::Extend, getWidth(), {value});
}

// Cells

const AbstractState::Cell* AbstractState::find(std::int64_t index) const {
  const auto found = std::ranges::find(cells_, index, &Cell::index);
  return found == cells_.end() ? nullptr : &*found;
}

AbstractState::Cell& AbstractState::getOrInsertCell(std::int32_t offset) {
  const auto found = std::ranges::find(cells_, shift_ + offset, &Cell::index);
  if (found != cells_.end()) return *found;
  if (cells_.size() >= kMaxCells) {
    store(cells_.front());
    cells_.erase(cells_.begin());
  }
  return cells_.emplace_back(Cell{shift_ + offset, constant(0), kInvalid<Value>, true});
}

bool AbstractState::isDirty(const Cell& cell) const {
  return cell.value != (cell.isDelta ? constant(0) : cell.stored);
}

bool AbstractState::mayStoreZero(const Cell& cell) const {
  return cell.isDelta || !isConstant(cell) || cell.value == constant(0);
}

Value AbstractState::load(const Cell& cell) const {
  return getBuilder().load(ir::Type::Int, {kTapeAlias, ir::MemoryFlags::Here, getWidth()}, base_,
                           cell.index * dialect_->cellBytes());
}

void AbstractState::store(Cell& cell) {
  if (!isDirty(cell)) return;
  if (mayStoreZero(cell)) ranges_.recordWrite(cell.index - shift_);
  if (cell.isDelta) cell.value = getBuilder().add(load(cell), cell.value);
  cell.isDelta = false;
  cell.stored = cell.value;
  getBuilder().store({kTapeAlias, ir::MemoryFlags::Here, getWidth()}, cell.value, base_,
                     cell.index * dialect_->cellBytes());
}

Value AbstractState::get(std::int32_t offset) {
  Cell& cell = getOrInsertCell(offset);
  if (std::exchange(cell.isDelta, false)) {
    cell.stored = load(cell);
    cell.value = getBuilder().add(cell.stored, cell.value);
  }
  return cell.value;
}

std::optional<std::uint32_t> AbstractState::getKnownValue(std::int32_t offset) const {
  const Cell* cell = find(shift_ + offset);
  if (cell == nullptr || cell->isDelta || !isConstant(*cell)) return std::nullopt;
  return b_->function()[cell->value].immediate & dialect_->cellMask();
}

void AbstractState::set(std::int32_t offset, Value value) {
  Cell& cell = getOrInsertCell(offset);
  cell.value = normalizeConstant(value);
  cell.isDelta = false;
}

void AbstractState::add(std::int32_t offset, Value amount) {
  Cell& cell = getOrInsertCell(offset);
  cell.value = normalizeConstant(getBuilder().add(cell.value, amount));
}

void AbstractState::run(const Op& op) {
  getBuilder().setPosition(getPosition(op));
  Value amount = constant(op.value);
  if (op.hasSource()) {
    amount = b_->add(b_->mul(get(op.product.source), constant(op.product.factor)), amount);
  }
  op.overwrites() ? set(op.offset, amount) : add(op.offset, amount);
  if (op.resetsSource()) set(op.product.source, constant(op.sourceValue));
}

void AbstractState::assumeValue(std::int32_t offset, std::uint32_t value) {
  Cell& cell = getOrInsertCell(offset);
  if (!isDirty(cell)) cell.stored = constant(value);
  set(offset, constant(value));
}

void AbstractState::storeAll(std::span<const std::int32_t> except) {
  for (Cell& cell : cells_) {
    if (std::ranges::find(except, cell.index - shift_) == except.end()) store(cell);
  }
}

void AbstractState::flushCells() {
  storeAll();
  cells_.clear();
}

void AbstractState::keepConstantsIf(FunctionRef<bool(std::int32_t offset)> keeps) {
  std::erase_if(cells_, [&](const Cell& cell) {
    return cell.isDelta || !isConstant(cell) || !keeps(cell.index - shift_);
  });
}

// Control

void AbstractState::branch(Value condition, ir::BranchProbability probability,
                           AbstractStates& ifTrue, AbstractStates& ifFalse) && {
  if (const std::optional<std::int64_t> decided = b_->function().constantOf(condition)) {
    return (*decided != 0 ? ifTrue : ifFalse).push_back(std::move(*this));
  }
  const auto isDeferred = [&](const Cell& cell) { return isDirty(cell); };
  if (std::ranges::count_if(cells_, isDeferred) > kMaxStoresPastBranch) storeAll();
  const ir::BranchTargets fork = getBuilder().branch(condition, probability);
  ifTrue.emplace_back(*this).block_ = fork.ifTrue;
  ifFalse.emplace_back(std::move(*this)).block_ = fork.ifFalse;
}

void AbstractState::testCell(ir::BranchProbability nonzero, AbstractStates& ifNonzero,
                             AbstractStates& ifZero) && {
  const std::size_t earlier = ifZero.size();
  const Value condition = zeroExtend(get(0));
  std::move(*this).branch(condition, nonzero, ifNonzero, ifZero);
  if (ifZero.size() > earlier) ifZero.back().assumeValue(0, 0);
}

void AbstractState::discard(std::int32_t offset) {
  std::erase_if(cells_, [&](const Cell& cell) { return cell.index == shift_ + offset; });
}

// `*this` is a copy of states.front(). A store that all states have deferred stays deferred, and is
// removed from `states`.
void AbstractState::keepCommonCells(AbstractStates& states, bool sharePointer) {
  for (const Cell& cell : std::exchange(cells_, {})) {
    const auto offset = static_cast<std::int32_t>(cell.index - shift_);
    const std::optional<std::uint32_t> value = states.front().getKnownValue(offset);
    const auto isIdentical = [&](const AbstractState& state) {
      const Cell* other = state.find(cell.index);
      return other != nullptr && *other == cell;
    };
    const auto hasValue = [&](const AbstractState& state) {
      return state.getKnownValue(offset) == value;
    };
    if (sharePointer && std::ranges::all_of(states, isIdentical)) {
      cells_.push_back(cell);
      for (AbstractState& state : states) state.discard(offset);
    } else if (value && std::ranges::all_of(states, hasValue)) {
      cells_.push_back({sharePointer ? cell.index : offset, cell.value, cell.value, false});
    }
  }
}

AbstractState AbstractState::merge(AbstractStates states, std::span<const Op> next) {
  if (states.size() == 1) return std::move(states.front());
  const std::vector<Use> uses = collectUses(next);
  for (const Use& use : uses) {
    if (use.needsValue) continue;
    for (AbstractState& state : states) state.discard(use.offset);
  }

  AbstractState merged = states.front();
  const bool sharePointer = std::ranges::all_of(states, [&](const AbstractState& state) {
    return state.getAddress() == merged.getAddress();
  });
  merged.keepCommonCells(states, sharePointer);
  merged.block_ = merged.b_->createBlock();
  if (!sharePointer) merged.setPointer(merged.b_->appendBlockParam(merged.block_));

  std::vector<Use> passed;
  for (const Use& use : uses) {
    const auto isInRegister = [&](const AbstractState& state) {
      const Cell* cell = state.find(state.shift_ + use.offset);
      return cell != nullptr && !cell->isDelta;
    };
    if (merged.find(merged.shift_ + use.offset) != nullptr ||
        std::ranges::none_of(states, isInRegister) || passed.size() == kMaxCellsPassed) {
      continue;
    }
    passed.push_back(use);
    const Value value = merged.b_->appendBlockParam(merged.block_);
    merged.cells_.push_back(
        {merged.shift_ + use.offset, value, use.changes ? kInvalid<Value> : value, false});
  }

  for (AbstractState& state : states) {
    std::vector<Value> arguments;
    if (!sharePointer) arguments.push_back(state.emitPointer());
    for (const Use& use : passed) {
      arguments.push_back(state.get(use.offset));
      if (use.changes) state.discard(use.offset);
    }
    state.storeAll();
    state.getBuilder().jump(merged.block_, arguments);
    if (&state == &states.front()) {
      merged.ranges_ = state.ranges_;
    } else {
      merged.ranges_.meet(state.ranges_, merged.getAddress());
    }
  }
  return merged;
}

}  // namespace hotglass::brainfuck
