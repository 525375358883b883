#include "codegen/regalloc/liveness.h"

#include <algorithm>
#include <stdexcept>

#include "support/bailout.h"

namespace hotglass::codegen {

namespace {

using ir::BlockId;
using ir::Value;

// Many values that live through many blocks would take quadratic time and memory.
constexpr std::size_t kFreeLiveIns = 1 << 20;
constexpr std::size_t kLiveInsPerInstruction = 16;

}  // namespace

Liveness::Liveness(MachineFunction& function)
    : intervals_(function.ir.valueCount()), pressures_(function.ir.blockCount()) {
  findLiveIns(function, findUses(function));
  findLastUses(function);
}

std::span<const Liveness::Use> Liveness::usesFrom(Value value, std::uint32_t position) const {
  const std::span<const Use> all = uses_[value];
  return {std::ranges::lower_bound(all, position, {}, &Use::position), all.end()};
}

// Returns the blocks, other than its own, that use each value.
Groups<Value, BlockId> Liveness::findUses(MachineFunction& function) {
  Groups<Value, Use>::Entries uses;
  Groups<Value, BlockId>::Entries farUses;
  uses.reserve(2 * function.insts.size());
  for (const BlockId block : function.cfg.order()) {
    const auto [begin, end] = function.blocks[block];
    const bool isCold = function.cfg.isCold(block);
    for (const Value param : function.paramsOf(block)) intervals_[param] = {block, begin, begin};

    for (std::uint32_t position = begin; position < end; ++position) {
      const MachineInst& inst = function.insts[position];
      const std::span<Operand> reads = function.operandsOf(inst).subspan(inst.defCount);
      for (std::size_t i = 0; i < reads.size(); ++i) {
        if (reads[i].isFloating) continue;
        const Value value = reads[i].value;
        Interval& interval = intervals_[value];
        if (interval.block != block && (interval.end < begin || !interval.isUsed)) {
          farUses.emplace_back(value, block);
        }
        interval.end = position;
        interval.isUsed = true;
        if (i < inst.useCount && !isCold) {
          uses.emplace_back(value, Use{position, function.cfg.frequency(block)});
        }
      }
      for (const Operand& def : function.defsOf(inst)) {
        intervals_[def.value] = {block, position, position};
      }
    }
  }
  uses_ = {function.ir.valueCount(), uses};
  return {function.ir.valueCount(), farUses};
}

void Liveness::findLiveIns(const MachineFunction& function, const Groups<Value, BlockId>& farUses) {
  Groups<BlockId, Value>::Entries liveIn;
  IndexVector<BlockId, Value> latestLiveIn(function.ir.blockCount(), kInvalid<Value>);
  std::vector<BlockId> pending;
  for (std::uint32_t i = 0; i < function.ir.valueCount(); ++i) {
    const Value value{i};
    if (farUses[value].empty()) continue;
    const std::size_t limit = kFreeLiveIns + kLiveInsPerInstruction * function.insts.size();
    if (liveIn.size() > limit) {
      throw BailoutError(
          BailoutReason::exceedLimit("function", liveIn.size(), "or more live-in values", limit));
    }
    Interval& interval = intervals_[value];
    pending.assign(farUses[value].begin(), farUses[value].end());
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (block == interval.block || std::exchange(latestLiveIn[block], value) == value) continue;
      liveIn.emplace_back(block, value);
      for (const BlockId from : function.cfg.predecessors(block)) {
        interval.end = std::max(interval.end, function.blocks[from].end - 1);
        pending.push_back(from);
      }
    }
  }
  liveIn_ = {function.ir.blockCount(), liveIn};
}

void Liveness::findLastUses(MachineFunction& function) {
  IndexVector<Value, BlockId> liveInBlock(function.ir.valueCount(), kInvalid<BlockId>);
  for (const BlockId block : function.cfg.order()) {
    Pressure live{};
    Pressure& peak = pressures_[block];
    const auto becomesLive = [&](Value value) {
      if (std::exchange(liveInBlock[value], block) == block) return false;
      ++live[classIndexOf(function.typeOf(value))];
      return true;
    };
    const auto notePressure = [&](const Pressure& extra) {
      for (const int i : {0, 1}) peak[i] = std::max(peak[i], live[i] + extra[i]);
    };
    for (const BlockId successor : function.ir[block].successors) {
      for (const Value value : liveInto(successor)) becomesLive(value);
    }

    const auto [begin, end] = function.blocks[block];
    for (std::uint32_t position = end; position-- > begin;) {
      const MachineInst& inst = function.insts[position];
      for (Operand& def : function.defsOf(inst)) {
        def.isLast = liveInBlock[def.value] != block;
        if (!def.isLast) --live[classIndexOf(function.typeOf(def.value))];
      }
      Pressure constants{};
      const std::span<Operand> operands = function.operandsOf(inst);
      for (std::size_t i = operands.size(); i-- > inst.defCount;) {
        Operand& use = operands[i];
        if (!use.isFloating) {
          use.isLast = becomesLive(use.value);
        } else if (use.constraint == Constraint::Register) {
          ++constants[classIndexOf(function.typeOf(use.value))];
        }
      }
      notePressure(constants);
    }
  }
}

}  // namespace hotglass::codegen
