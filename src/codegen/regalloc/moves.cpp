#include "codegen/regalloc/moves.h"

#include <algorithm>
#include <map>
#include <queue>

#include "support/mapping.h"

namespace hotglass::codegen {
namespace {

using ir::Value;

// A value never changes, so one store after its definition can stand for all of its spills. That is
// better unless the spills are on paths that together run less often.
void hoistSpills(MachineFunction& function, const Liveness& liveness,
                 std::vector<ParallelMove>& moves) {
  IndexVector<Value, float> spillCost(function.ir.valueCount());
  for (const ParallelMove& move : moves) {
    if (move.isSpill) spillCost[move.move.value] += function.cfg.frequency(move.block);
  }

  IndexVector<Value, bool> isStored(function.ir.valueCount());
  for (ParallelMove& move : moves) {
    if (!move.isSpill) continue;
    const Value value = move.move.value;
    const Liveness::Interval& interval = liveness.intervalOf(value);
    if (spillCost[value] < function.cfg.frequency(interval.block)) continue;

    move.move.from = function.paramLocations[value];
    move.position = Position{interval.start};
    if (move.move.from == Location{}) {
      const std::span<Operand> defs = function.defsOf(function.insts[interval.start]);
      move.move.from = std::ranges::find(defs, value, &Operand::value)->location;
      move.position = Position{interval.start + 1};
    }
    if (isStored[value]) move.move.from = move.move.to;
    isStored[value] = true;
  }
}

// Values of one type share a slot if their intervals do not overlap.
IndexVector<Value, std::uint32_t> assignSlots(MachineFunction& function, const Liveness& liveness,
                                              std::span<const ParallelMove> moves) {
  std::vector<std::pair<std::uint32_t, Value>> spilled;
  for (const ParallelMove& move : moves) {
    if (!move.move.to.isSlot()) continue;
    const Value owner{move.move.to.index};
    spilled.emplace_back(liveness.intervalOf(owner).start, owner);
  }
  std::ranges::sort(spilled);
  spilled.erase(std::unique(spilled.begin(), spilled.end()), spilled.end());

  using Lease = std::pair<std::uint32_t, std::uint32_t>;  // Its last position, and the offset.
  std::map<ir::Type, std::priority_queue<Lease, std::vector<Lease>, std::greater<>>> leases;
  IndexVector<Value, std::uint32_t> offsets(function.ir.valueCount());
  for (const auto& [start, value] : spilled) {
    const ir::Type type = function.typeOf(value);
    auto& ofType = leases[type];
    if (!ofType.empty() && ofType.top().first < start) {
      offsets[value] = ofType.top().second;
      ofType.pop();
    } else {
      const int bytes = sizeOf(getSpillType(type));
      offsets[value] = roundUp(function.slotBytes, std::min(bytes, 16));
      function.slotBytes = offsets[value] + bytes;
    }
    ofType.emplace(liveness.intervalOf(value).end, offsets[value]);
  }
  return offsets;
}

// Appends the moves in an order in which none overwrites what a later one reads. Each location is
// written once, so they form trees and cycles. The leaves go first.
class Sequencer {
 public:
  Sequencer(const MachineFunction& function, const RegisterFile& registers)
      : function_(function),
        registers_(registers),
        cells_(kRegisterCount + function.slotBytes / 8 + 1) {}

  void sequence(Position position, std::span<const Move> moves) {
    position_ = position;
    for (const Move& move : moves) {
      ++cellAt(move.from).readers;
      cellAt(move.to).writer = &move;
    }
    for (const Move& move : moves) drain(move.to);
    for (const Move& move : moves) {
      if (cellAt(move.to).writer != nullptr) breakCycle(move);
    }
  }

  Groups<Position, Move>::Entries ordered;

 private:
  struct Cell {
    int readers = 0;
    const Move* writer = nullptr;
  };

  Cell& cellAt(Location location) {
    if (location.isConstant()) return cells_.back();
    return cells_[location.isRegister() ? location.index : kRegisterCount + location.index / 8];
  }

  // Writes the location if nothing still reads it, and then likewise its source.
  void drain(Location location) {
    while (cellAt(location).readers == 0 && cellAt(location).writer != nullptr) {
      const Move& move = *std::exchange(cellAt(location).writer, nullptr);
      ordered.emplace_back(position_, move);
      location = move.from;
      --cellAt(location).readers;
    }
  }

  void breakCycle(const Move& move) {
    const bool isInteger = function_.typeOf(move.value) == ir::Type::Int;
    const auto scratch =
        Location::inRegister(isInteger ? registers_.integerScratch : registers_.floatScratch);
    ordered.emplace_back(position_, Move{move.from, scratch, move.value});
    cellAt(move.to).writer = nullptr;
    --cellAt(move.from).readers;
    drain(move.from);
    ordered.emplace_back(position_, Move{scratch, move.to, move.value});
  }

  const MachineFunction& function_;
  const RegisterFile& registers_;
  std::vector<Cell> cells_;
  Position position_{};
};

}  // namespace

void resolveMoves(MachineFunction& function, const Liveness& liveness,
                  const RegisterFile& registers, std::vector<ParallelMove>& moves) {
  function.slotBytes = function.outgoingBytes + function.ir.stackSlotBytes;
  if (std::ranges::any_of(moves, [](const ParallelMove& move) { return move.move.to.isSlot(); })) {
    hoistSpills(function, liveness, moves);
    const IndexVector<Value, std::uint32_t> offsets = assignSlots(function, liveness, moves);
    const auto rename = [&](Location& location) {
      if (location.isSlot()) location.index = offsets[Value{location.index}];
    };
    for (Operand& operand : function.operands) rename(operand.location);
    for (Location& location : function.paramLocations) rename(location);
    for (ParallelMove& move : moves) {
      rename(move.move.from);
      rename(move.move.to);
    }
  }

  Groups<Position, Move>::Entries entries;
  entries.reserve(moves.size());
  for (const ParallelMove& move : moves) {
    if (move.move.from != move.move.to) entries.emplace_back(move.position, move.move);
  }
  const Groups<Position, Move> parallel(function.insts.size(), entries);
  Sequencer sequencer(function, registers);
  sequencer.ordered.reserve(entries.size());
  for (std::uint32_t i = 0; i < function.insts.size(); ++i) {
    if (!parallel[Position{i}].empty()) sequencer.sequence(Position{i}, parallel[Position{i}]);
  }
  function.moves = {function.insts.size(), sequencer.ordered};
}

}  // namespace hotglass::codegen
