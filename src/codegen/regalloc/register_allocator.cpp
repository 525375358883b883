#include "codegen/regalloc/register_allocator.h"

#include <algorithm>
#include <bit>

#include "codegen/regalloc/moves.h"
#include "codegen/regalloc/register_hints.h"

namespace hotglass::codegen {
namespace {

using ir::BlockId;
using ir::Value;

constexpr std::uint64_t kAfterTheLoop = std::uint64_t{1} << 32;
constexpr std::uint64_t kNeverUsed = std::uint64_t{1} << 40;
constexpr std::size_t kUsesWeighed = 8;

Register lowestOf(RegisterSet set) { return std::countr_zero(set); }

template <class Visit>
void forEachIn(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(lowestOf(set));
}

// What the registers hold at one point. A live value that is in no register is in its slot.
struct Assignment {
  RegisterSet occupied = 0;
  RegisterSet saved = 0;  // Those whose value is in its slot too.
  std::array<Value, kRegisterCount> values;

  Register find(Value value) const {
    for (RegisterSet set = occupied; set != 0; set &= set - 1) {
      if (values[lowestOf(set)] == value) return lowestOf(set);
    }
    return kNoRegister;
  }
  bool isSameAs(const Assignment& other) const {
    bool isSame = occupied == other.occupied && saved == other.saved;
    forEachIn(isSame ? occupied : 0,
              [&](Register reg) { isSame &= values[reg] == other.values[reg]; });
    return isSame;
  }
  bool isInSlot(Value value) const {
    const Register reg = find(value);
    return reg == kNoRegister || (saved & bitOf(reg)) != 0;
  }
};

class Allocator {
 public:
  Allocator(MachineFunction& function, const RegisterFile& registers)
      : function_(function),
        cfg_(function.cfg),
        registers_(registers),
        liveness_(function),
        hints_(findHints(function, liveness_)),
        loops_(findLoopDemands(function, liveness_)),
        places_(function.ir.valueCount()),
        entries_(function.ir.blockCount(), kInvalid<Snapshot>),
        exits_(function.ir.blockCount(), kInvalid<Snapshot>) {
    function.paramLocations.resize(function.ir.valueCount());
    moves_.reserve(function.insts.size());
    snapshots_.reserve(function.ir.blockCount());
  }

  void run() {
    for (const BlockId block : cfg_.order()) {
      block_ = block;
      position_ = function_.blocks[block].begin;
      if (block != ir::kEntry) enterBlock();
      for (; position_ < function_.blocks[block].end; ++position_)
        allocate(function_.insts[position_]);
      leaveBlock();
    }
    resolveMoves(function_, liveness_, registers_, moves_);
  }

 private:
  enum class Snapshot : std::uint32_t {};

  struct Place {
    Register now = kNoRegister;
    Register latest = kNoRegister;  // Going back to it saves moves where paths meet.
    BlockId liveInto = kInvalid<BlockId>;
  };

  // Registers

  RegisterSet registersFor(Value value) const {
    return registers_.allocatable & classOf(function_.typeOf(value));
  }
  Location locationOf(Value value) const {
    const Register reg = places_[value].now;
    return reg == kNoRegister ? slotOf(value) : Location::inRegister(reg);
  }
  Location sourceOf(const Operand& use) const {
    return use.isFloating ? use.location : locationOf(use.value);
  }

  void occupy(Register reg, Value value, bool isSaved) {
    now_.values[reg] = value;
    now_.occupied |= bitOf(reg);
    if (isSaved) now_.saved |= bitOf(reg);
    places_[value].now = places_[value].latest = reg;
    function_.usedRegisters |= bitOf(reg);
  }

  void release(Value value) {
    const Register reg = std::exchange(places_[value].now, kNoRegister);
    if (reg == kNoRegister) return;
    now_.occupied &= ~bitOf(reg);
    now_.saved &= ~bitOf(reg);
  }

  // The best of the `free` registers for the value. `inputs` are those its instruction has freed.
  Register choose(Value value, RegisterSet free,
                  std::array<Register, 2> inputs = {kNoRegister, kNoRegister}) const {
    const Hint& hint = hints_[value];
    const auto narrowTo = [&](RegisterSet preferred) {
      if ((free & preferred) != 0) free &= preferred;
    };
    const ir::Type type = function_.typeOf(value);
    const bool wantsPreserved =
        hint.crossesCall && !isVector(type) && (registers_.preservedByC & classOf(type)) != 0;
    const Register param = hint.param == kInvalid<Value> ? kNoRegister : places_[hint.param].latest;
    const Register fixed = wantsPreserved ? kNoRegister : hint.fixed;
    for (const Register reg : {places_[value].latest, param, fixed, inputs[0], inputs[1]}) {
      if (reg != kNoRegister && (free & bitOf(reg)) != 0) return reg;
    }
    narrowTo(~loopRegisters_);
    narrowTo(wantsPreserved ? registers_.preservedByC : ~registers_.preservedByC);
    return lowestOf(free);
  }

  std::uint64_t distanceToNextUse(Value value) const {
    const auto later = liveness_.usesFrom(value, position_);
    const std::uint64_t ahead = later.empty() ? kNeverUsed : later[0].position - position_;
    if (cfg_.loopOf(block_) == kInvalid<ir::LoopId>) return ahead;

    const LoopDemand& loop = loops_[cfg_.loopOf(block_)];
    if (position_ + ahead < loop.end) return ahead;
    const auto nextRound = liveness_.usesFrom(value, loop.begin);
    const bool isInvariant = liveness_.intervalOf(value).start < loop.begin;
    if (!isInvariant || nextRound.empty() || nextRound[0].position >= loop.end) {
      return kAfterTheLoop + ahead;
    }
    return (loop.end - position_) + (nextRound[0].position - loop.begin);
  }

  // Returns the free registers among `candidates`, after evicting a value if there was none.
  RegisterSet makeRoom(RegisterSet candidates) {
    if ((candidates & ~now_.occupied) != 0) return candidates & ~now_.occupied;
    assert(candidates != 0);
    Register victim = kNoRegister;
    std::uint64_t furthest = 0;
    forEachIn(candidates, [&](Register reg) {
      const bool needsNoStore = (now_.saved & bitOf(reg)) != 0;
      const std::uint64_t distance = distanceToNextUse(now_.values[reg]) * (needsNoStore ? 2 : 1);
      if (distance < furthest) return;
      furthest = distance;
      victim = reg;
    });
    evict(victim);
    return bitOf(victim);
  }

  // Instructions. All of the moves before one happen in parallel.

  void addMove(std::uint32_t position, Location from, Location to, Value value,
               bool isSpill = false) {
    if (from != to) moves_.push_back({Position{position}, {from, to, value}, isSpill, block_});
  }

  // Where the value was before this instruction's moves.
  Location locationBeforeMoves(Value value) const {
    for (std::size_t i = firstMove_; i < moves_.size(); ++i) {
      if (moves_[i].move.value == value) return moves_[i].move.from;
    }
    return locationOf(value);
  }

  void evict(Register reg) {
    const Value value = now_.values[reg];
    if ((now_.saved & bitOf(reg)) == 0) {
      addMove(position_, locationBeforeMoves(value), slotOf(value), value, true);
    }
    release(value);
  }

  // Moves the values that outlive the instruction out of the registers that it clobbers.
  void vacate(RegisterSet clobbers, std::ptrdiff_t registersNeeded) {
    forEachIn(clobbers & now_.occupied, [&](Register reg) {
      const Value value = now_.values[reg];
      const RegisterSet free = registersFor(value) & ~clobbers & ~now_.occupied;
      // A value that is moved here must not have to make way for an operand as well.
      const bool hasRoom = std::popcount(free) > registersNeeded;
      if (!hasRoom || distanceToNextUse(value) >= kNeverUsed) return evict(reg);

      const bool isSaved = (now_.saved & bitOf(reg)) != 0;
      const Register shelter = choose(value, free);
      addMove(position_, Location::inRegister(reg), Location::inRegister(shelter), value);
      release(value);
      occupy(shelter, value, isSaved);
    });
  }

  void placeUses(std::span<Operand> uses, RegisterSet clobbers) {
    RegisterSet taken = 0;
    for (const Operand& use : uses) {
      if (use.constraint != Constraint::Fixed && !use.isFloating &&
          places_[use.value].now != kNoRegister) {
        taken |= bitOf(places_[use.value].now);
      }
    }
    for (Operand& use : uses) {
      if (use.constraint == Constraint::Fixed) continue;
      if (use.constraint == Constraint::Any || sourceOf(use).isRegister()) {
        use.location = sourceOf(use);
        continue;
      }
      const Register reg =
          choose(use.value, makeRoom(registersFor(use.value) & ~clobbers & ~taken));
      const Location from = use.isFloating ? use.location : locationBeforeMoves(use.value);
      use.location = Location::inRegister(reg);
      addMove(position_, from, use.location, use.value);
      taken |= bitOf(reg);
      function_.usedRegisters |= bitOf(reg);
      if (!use.isFloating) occupy(reg, use.value, true);
    }
  }

  void placeDefs(std::span<Operand> defs, std::span<const Operand> uses) {
    RegisterSet late = 0;
    std::array<Register, 2> inputs{kNoRegister, kNoRegister};
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (!uses[i].location.isRegister()) continue;
      if (uses[i].isLate) late |= bitOf(uses[i].location.index);
      if (i < inputs.size()) inputs[i] = uses[i].location.index;
    }
    for (const Operand& def : defs) {
      if (def.constraint == Constraint::Fixed) occupy(def.fixed, def.value, false);
    }
    for (Operand& def : defs) {
      if (def.constraint != Constraint::Fixed) {
        occupy(choose(def.value, makeRoom(registersFor(def.value) & ~late), inputs), def.value,
               false);
      }
      def.location = locationOf(def.value);
    }
  }

  void allocate(const MachineInst& inst) {
    const std::span<Operand> uses = function_.usesOf(inst);
    if (inst.op == ir::Opcode::Jump) {
      for (Operand& argument : uses) argument.location = sourceOf(argument);
      return;
    }

    firstMove_ = moves_.size();
    if (inst.clobbers != 0) {
      for (Operand& use : uses) {
        if (use.constraint != Constraint::Fixed) continue;
        addMove(position_, sourceOf(use), Location::inRegister(use.fixed), use.value);
        use.location = Location::inRegister(use.fixed);
        if (use.isLast) release(use.value);
      }
      vacate(inst.clobbers, std::ranges::count(uses, Constraint::Register, &Operand::constraint));
    }
    placeUses(uses, inst.clobbers);
    for (const Operand& use : uses) {
      if (use.isLast && !use.isLate) release(use.value);
    }
    placeDefs(function_.defsOf(inst), uses);
    for (Operand& use : function_.stateOf(inst)) use.location = sourceOf(use);
    for (const Operand& operand : function_.operandsOf(inst)) {
      if (operand.isLast) release(operand.value);
    }
  }

  // Blocks

  std::span<const Operand> argumentsFrom(BlockId from) const {
    return function_.usesOf(function_.insts[function_.blocks[from].end - 1]);
  }

  // Most small blocks change nothing, and a snapshot is large.
  Snapshot takeSnapshot() {
    if (latest_ == kInvalid<Snapshot> || !snapshots_[latest_].isSameAs(now_))
      latest_ = snapshots_.add(now_);
    return latest_;
  }

  // Starts from what `from` left in the registers, less the values that are dead here.
  void inherit(BlockId from) {
    for (const Value value : liveness_.liveInto(block_)) places_[value].liveInto = block_;
    forEachIn(now_.occupied, [&](Register reg) { release(now_.values[reg]); });
    const Assignment& exit = snapshots_[exits_[from]];
    forEachIn(exit.occupied, [&](Register reg) {
      const Value value = exit.values[reg];
      if (places_[value].liveInto == block_) occupy(reg, value, (exit.saved & bitOf(reg)) != 0);
    });
  }

  void enterBlock() {
    const std::span<const BlockId> predecessors = cfg_.predecessors(block_);
    BlockId likeliest = predecessors[0];
    for (const BlockId from : predecessors) {
      if (!cfg_.isBackEdge(from, block_) && cfg_.frequency(from) >= cfg_.frequency(likeliest)) {
        likeliest = from;
      }
    }
    inherit(likeliest);

    const ir::LoopId loop = cfg_.loopOf(block_);
    const bool isHeader = cfg_.isHeader(block_);
    loopRegisters_ = loop == kInvalid<ir::LoopId> || isHeader
                         ? 0
                         : snapshots_[entries_[cfg_.loops()[loop].header]].occupied;
    if (function_.ir[function_.ir[likeliest].terminator()].op != ir::Opcode::Jump) return;

    std::vector<Value> wanted;
    for (const Value param : function_.paramsOf(block_)) {
      if (liveness_.intervalOf(param).isUsed) wanted.push_back(param);
    }
    if (isHeader) planLoop(loops_[loop], wanted);
    placeAtEntry(wanted, likeliest, isHeader ? loops_[loop].clobbers : 0);
    if (isHeader) loopRegisters_ = now_.occupied;
    joinForwardEdges();
  }

  float weightIn(const LoopDemand& loop, Value value) const {
    float weight = 0;
    const auto uses = liveness_.usesFrom(value, loop.begin);
    for (const Liveness::Use& use : uses.first(std::min(uses.size(), kUsesWeighed))) {
      if (use.position < loop.end) weight += use.frequency;
    }
    return weight;
  }

  // Decides which values go round the loop in registers. A value that the loop would have to evict
  // is better left in its slot, or it would be reloaded on every back edge. `wanted` comes in as
  // the parameters, and goes out as the values that need a register, most deserving first.
  void planLoop(const LoopDemand& loop, std::vector<Value>& wanted) {
    std::vector<std::pair<float, Value>> candidates;
    candidates.reserve(wanted.size());
    // A parameter in a slot costs a store as well as its loads.
    for (const Value param : wanted) {
      candidates.emplace_back(weightIn(loop, param) + 2 * cfg_.frequency(block_), param);
    }
    for (const Value value : liveness_.liveInto(block_)) {
      candidates.emplace_back(weightIn(loop, value), value);
    }
    std::ranges::sort(candidates);

    wanted.clear();
    Liveness::Pressure pressure = loop.pressure;
    for (const auto& [weight, value] : candidates) {
      int& live = pressure[Liveness::classIndexOf(function_.typeOf(value))];
      const bool isParam = liveness_.intervalOf(value).block == block_;
      const Register reg = places_[value].now;
      const bool isClobbered = reg != kNoRegister && (loop.clobbers & bitOf(reg)) != 0;
      const RegisterSet usable = registersFor(value) & ~(isParam ? 0 : loop.clobbers);
      const bool isCrowded = live > std::popcount(registersFor(value));
      if (isCrowded || usable == 0 || (weight == 0 && (reg == kNoRegister || isClobbered))) {
        release(value);
        --live;
      } else if (reg == kNoRegister || isClobbered) {
        release(value);
        wanted.push_back(value);
      }
    }
    std::ranges::reverse(wanted);
  }

  // Gives the values free registers while there are any. A parameter keeps its argument's if it
  // can.
  void placeAtEntry(std::span<const Value> wanted, BlockId from, RegisterSet clobbers) {
    const std::span<const Value> params = function_.paramsOf(block_);
    for (std::size_t i = 0; i < params.size(); ++i) {
      const Location argument = argumentsFrom(from)[i].location;
      if (argument.isRegister()) places_[params[i]].latest = argument.index;
    }
    for (const bool keepingOnly : {true, false}) {
      for (const Value value : wanted) {
        if (places_[value].now != kNoRegister) continue;
        const bool isParam = liveness_.intervalOf(value).block == block_;
        RegisterSet free = registersFor(value) & ~now_.occupied;
        if (!isParam || (hints_[value].crossesCall && (free & ~clobbers) != 0)) free &= ~clobbers;
        if (free == 0) continue;
        const Register reg = choose(value, free);
        if (!keepingOnly || reg == places_[value].latest) occupy(reg, value, !isParam);
      }
    }
    for (const Value param : params) {
      if (liveness_.intervalOf(param).isUsed) function_.paramLocations[param] = locationOf(param);
    }
  }

  void joinForwardEdges() {
    const auto forEachForwardEdge = [&](auto visit) {
      for (const BlockId from : cfg_.predecessors(block_)) {
        if (!cfg_.isBackEdge(from, block_)) visit(from);
      }
    };
    forEachForwardEdge([&](BlockId from) {
      forEachIn(now_.saved, [&](Register reg) {
        if (!snapshots_[exits_[from]].isInSlot(now_.values[reg])) now_.saved &= ~bitOf(reg);
      });
    });
    entries_[block_] = takeSnapshot();
    forEachForwardEdge([&](BlockId from) { joinEdge(from, block_); });
  }

  // Adds the moves that turn what `from` leaves into what `to` expects.
  void joinEdge(BlockId from, BlockId to) {
    const Assignment& exit = snapshots_[exits_[from]];
    const Assignment& entry = snapshots_[entries_[to]];
    const std::uint32_t jump = function_.blocks[from].end - 1;
    const BlockId current = std::exchange(block_, from);

    for (const Value value : liveness_.liveInto(to)) {
      const Register had = exit.find(value);
      const Register wants = entry.find(value);
      const Location source = had == kNoRegister ? slotOf(value) : Location::inRegister(had);
      if (wants != kNoRegister) addMove(jump, source, Location::inRegister(wants), value);
      const bool isDirty = had != kNoRegister && (exit.saved & bitOf(had)) == 0;
      if (isDirty && (wants == kNoRegister || (entry.saved & bitOf(wants)) != 0)) {
        addMove(jump, source, slotOf(value), value, true);
      }
    }
    const std::span<const Value> params = function_.paramsOf(to);
    for (std::size_t i = 0; i < params.size(); ++i) {
      const Operand& argument = argumentsFrom(from)[i];
      const Location target = function_.paramLocations[params[i]];
      if (target != Location{}) addMove(jump, argument.location, target, argument.value);
    }
    block_ = current;
  }

  void leaveBlock() {
    const std::vector<BlockId>& successors = function_.ir[block_].successors;
    if (successors.empty()) return;
    exits_[block_] = takeSnapshot();
    if (cfg_.isBackEdge(block_, successors[0])) return joinEdge(block_, successors[0]);

    // Later paths to the same block aim for the registers that this one used.
    const std::span<const Value> params = function_.paramsOf(successors[0]);
    for (std::size_t i = 0; i < params.size(); ++i) {
      const Location argument = argumentsFrom(block_)[i].location;
      Register& latest = places_[params[i]].latest;
      if (argument.isRegister() && latest == kNoRegister) latest = argument.index;
    }
  }

  MachineFunction& function_;
  const ir::Cfg& cfg_;
  const RegisterFile& registers_;
  const Liveness liveness_;
  const IndexVector<Value, Hint> hints_;
  const IndexVector<ir::LoopId, LoopDemand> loops_;

  BlockId block_{};
  std::uint32_t position_ = 0;
  Assignment now_;
  IndexVector<Value, Place> places_;
  RegisterSet loopRegisters_ = 0;  // Those that the innermost loop's header expects to be filled.

  IndexVector<Snapshot, Assignment> snapshots_;
  Snapshot latest_ = kInvalid<Snapshot>;
  IndexVector<BlockId, Snapshot> entries_;
  IndexVector<BlockId, Snapshot> exits_;
  std::vector<ParallelMove> moves_;
  std::size_t firstMove_ = 0;  // Of the current instruction.
};

}  // namespace

void allocateRegisters(MachineFunction& function, const RegisterFile& registers) {
  Allocator(function, registers).run();
}

}  // namespace hotglass::codegen
