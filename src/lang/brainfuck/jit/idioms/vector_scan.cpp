#include "lang/brainfuck/jit/idioms/vector_scan.h"

#include <algorithm>
#include <array>

namespace hotglass::brainfuck {
namespace {

using ir::Opcode;
using ir::Value;

constexpr ir::Access kVectorAccess{kTapeAlias};
constexpr ir::BranchProbability kEndsInThisVector{20};
constexpr int kMinRecordsPerVector = 3;
constexpr int kMaxVectorBytes = 32;

}  // namespace

VectorScan::VectorScan(const Loop& loop, const Target& target)
    : loop_(&loop),
      vector_(std::min(codegen::capabilitiesOf(target.cpu).widestVector, ir::Type::Vec256)),
      vectorBytes_(sizeOf(vector_)),
      cellBytes_(target.dialect.cellBytes()) {}

std::optional<VectorScan> VectorScan::match(const Loop& loop, const Target& target) {
  if (loop.motion != Motion::ConstantStride || std::abs(loop.stride) > kMaxVectorBytes)
    return std::nullopt;
  VectorScan vectorScan(loop, target);
  if (vectorScan.getRecordsPerVector() < kMinRecordsPerVector) return std::nullopt;
  const std::int32_t length = std::abs(loop.stride);
  std::array<std::uint32_t, kMaxVectorBytes> columnSums{};
  for (const Op& op : std::span(loop.body).first(loop.body.size() - 1)) {
    const std::int32_t ahead = vectorScan.getDistanceAhead(op.offset);
    if (op.kind != Op::Kind::Add || ahead < -length || ahead >= 2 * length) return std::nullopt;
    columnSums[(ahead + length) % length] += op.value;
    if (ahead < 0) vectorScan.boundaryAddends_.push_back({op.offset, op.value});
    if (ahead >= length)
      vectorScan.boundaryAddends_.push_back({op.offset - loop.stride, -op.value});
    if (ahead == length) vectorScan.sentinel_ -= op.value;
  }
  if (columnSums != decltype(columnSums){}) return std::nullopt;
  return vectorScan;
}

// Returns the byte index of the cell at distance `ahead`, in a vector that starts or ends at the
// pointer.
int VectorScan::getByteIndex(std::int32_t ahead) const {
  return movesRight() ? ahead * cellBytes_ : vectorBytes_ - (ahead + 1) * cellBytes_;
}

std::int64_t VectorScan::getTestedByteMask() const {
  std::int64_t bits = 0;
  for (int record = 0; record < getRecordsPerVector(); ++record) {
    bits |= std::int64_t{1} << getByteIndex(record * std::abs(loop_->stride));
  }
  return bits;
}

AbstractState VectorScan::lower(AbstractState state, const BoundsChecks& checks) const {
  for (const Addend& addend : boundaryAddends_)
    state.add(addend.offset, state.constant(addend.value));
  state.flushCells();
  ir::Builder& b = state.getBuilder();
  const ir::BlockId header = b.createBlock();
  b.jump(header, {state.emitPointer()});
  state.continueIn(header);
  state.setPointer(b.appendBlockParam(header));

  const Value records =
      state.getBuilder().load(vector_, kVectorAccess, state.emitPointer(), -getByteIndex(0));
  const std::uint64_t cellMask = state.dialect().cellMask();
  const std::uint64_t repeatedSentinel = (sentinel_ & cellMask) * (UINT64_MAX / cellMask);
  const Value sentinel = b.constant(static_cast<std::int64_t>(repeatedSentinel), vector_);
  const Value equal = b.emit(Opcode::VEqual, state.getWidth(), {records, sentinel});
  const Value found =
      b.bitAnd(b.emit(Opcode::VByteSigns, {equal}), b.constant(getTestedByteMask()));
  const ir::BranchTargets fork = b.branch(found, kEndsInThisVector);

  AbstractState next = state;
  next.continueIn(fork.ifFalse);
  next.move(getRecordsPerVector() * loop_->stride);
  next.setPointer(next.emitPointer());
  checks.emitBackEdgeCheck(next, *loop_);
  next.getBuilder().jump(header, {next.emitPointer()});

  state.continueIn(fork.ifTrue);
  const Value foundByte =
      state.getBuilder().emit(movesRight() ? Opcode::LowestBit : Opcode::HighestBit, {found});
  state.setPointer(b.add(b.add(state.emitPointer(), foundByte), -getByteIndex(0)));
  state.assumeValue(0, sentinel_);
  for (const Addend& addend : boundaryAddends_)
    state.add(addend.offset, state.constant(-addend.value));
  return state;
}

}  // namespace hotglass::brainfuck
