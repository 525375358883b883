#include "codegen/emit/emitter.h"

#include <algorithm>

#include "codegen/isel/states.h"

namespace hotglass::codegen {

using ir::BlockId;
using ir::Opcode;

Emitter::Emitter(MachineFunction& function, const BlockLayout& layout, Assembly& assembly,
                 const Options& options)
    : function_(function),
      layout_(layout),
      assembly_(assembly),
      options_(options),
      labels_(function.ir.blockCount()) {
  for (const BlockId block : layout.order) labels_[block] = assembly.newLabel();
  code_.origins.reserve(function.insts.size() + 1);
  originMarks_.reserve(function.insts.size() + 1);
  for (const MachineInst& inst : function.insts) {
    widestType_ = std::max(widestType_, inst.type);
    if (inst.op != Opcode::Call && inst.op != Opcode::CallPure) continue;
    makesCalls_ = true;
    callsClobberAll_ = callsClobberAll_ || inst.clobbers == kEveryRegister;
  }
}

MachineCode Emitter::run() {
  if (options_.emitLandingPads) {
    findIndirectBranchTargets();
    emitLandingPad();
  }
  for (std::size_t i = 0; i < layout_.order.size(); ++i) {
    next_ = i + 1 < layout_.order.size() ? layout_.order[i + 1] : kInvalid<BlockId>;
    emitBlock(layout_.order[i]);
  }
  for (const auto& [label, inst] : exits_) {
    assembly_.bind(label);
    noteOrigin(inst->origin, inst->value);
    begin(*inst);
    leave(*inst);
  }

  const Assembly::Mark end = assembly_.mark();
  code_.bytes = assembly_.finish();
  code_.instructionBytes = assembly_.offsetOf(end);
  code_.frameBytes = frameBytes_;
  setOffsets(code_.safepoints, siteMarks_);
  setOffsets(code_.origins, originMarks_);
  setOffsets(code_.relocations, relocationMarks_);
  setOffsets(code_.unwindInfo, unwindMarks_);
  return std::move(code_);
}

RegisterSet Emitter::registersToSave(RegisterSet preservedByC) const {
  if (function_.ir.convention != ir::Convention::C) return 0;
  return callsClobberAll_ ? preservedByC : preservedByC & function_.usedRegisters;
}

bool Emitter::publishesFrame(const MachineInst& call) const {
  return function_.ir.convention == ir::Convention::Native &&
         function_.ir.calleeOf(call.value).convention == ir::Convention::C;
}

// Tables

template <class Entry>
void Emitter::setOffsets(std::vector<Entry>& entries,
                         const std::vector<Assembly::Mark>& marks) const {
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].offset = assembly_.offsetOf(marks[i]);
}

void Emitter::noteOrigin(ir::OriginId origin, ir::Value value) {
  code_.origins.push_back({0, origin, value});
  originMarks_.push_back(assembly_.mark());
}

void Emitter::addSafepoint(const MachineInst& inst) {
  code_.safepoints.push_back(describeSafepoint(function_, inst, code_));
  siteMarks_.push_back(assembly_.mark());
}

void Emitter::noteRelocation(const std::string& symbol, Relocation::Kind kind) {
  code_.relocations.push_back({0, symbol, kind});
  relocationMarks_.push_back(assembly_.mark());
  relocationMarks_.back().fixedBytes -= sizeof(std::uint32_t);
}

void Emitter::addUnwindDirective(UnwindDirective::Kind kind, std::uint8_t dwarfRegister,
                                 std::uint32_t distance) {
  if (!options_.recordUnwindInfo) return;
  code_.unwindInfo.push_back({0, kind, dwarfRegister, distance});
  unwindMarks_.push_back(assembly_.mark());
}

// Control flow

void Emitter::findIndirectBranchTargets() {
  needsLandingPad_ = IndexVector<BlockId, std::uint8_t>(function_.ir.blockCount());
  for (const BlockId block : layout_.order) {
    if (function_.insts[function_.blocks[block].end - 1].op != Opcode::Switch) continue;
    for (const BlockId successor : function_.ir[block].successors) {
      needsLandingPad_[layout_.destination[successor]] = 1;
    }
  }
}

Label Emitter::getDeoptLabel(const MachineInst& inst) {
  return exits_.emplace_back(assembly_.newLabel(), &inst).first;
}

void Emitter::leave(const MachineInst& inst) {
  emitDeopt();
  addSafepoint(inst);
}

void Emitter::goTo(BlockId block) {
  if (!isNext(block)) emitJump(labelOf(block));
}

void Emitter::branchTo(BlockId ifTrue, BlockId ifFalse) {
  const ir::Cfg& cfg = function_.cfg;
  const bool isReversed =
      isNext(ifTrue) || (!isNext(ifFalse) && cfg.frequency(ifFalse) > cfg.frequency(ifTrue));
  emitBranch(!isReversed, labelOf(isReversed ? ifFalse : ifTrue));
  goTo(isReversed ? ifTrue : ifFalse);
}

void Emitter::switchTo(std::span<const BlockId> successors) {
  std::vector<Label> cases;
  for (const BlockId block : successors.first(successors.size() - 1)) {
    cases.push_back(labelOf(block));
  }
  emitSwitch(cases, labelOf(successors.back()));
}

void Emitter::dispatch(const MachineInst& inst, std::span<const BlockId> successors) {
  switch (inst.op) {
    case Opcode::Jump: return goTo(successors[0]);
    case Opcode::Branch: return branchTo(successors[0], successors[1]);
    case Opcode::Switch: return switchTo(successors);
    case Opcode::Guard: return emitBranch(false, getDeoptLabel(inst));
    case Opcode::Deopt: return leave(inst);
    default: return emitInst(inst);
  }
}

void Emitter::emitBlock(BlockId block) {
  if (layout_.startsHotLoop[block]) assembly_.alignLoop();
  assembly_.bind(labels_[block]);
  if (options_.emitLandingPads && needsLandingPad_[block] != 0) emitLandingPad();
  for (std::uint32_t i = function_.blocks[block].begin; i < function_.blocks[block].end; ++i) {
    const MachineInst& inst = function_.insts[i];
    const std::span<const Move> moves = function_.moves[Position{i}];
    if (!moves.empty()) noteOrigin(inst.origin, kInvalid<ir::Value>);
    for (const Move& move : moves) emitMove(move);

    noteOrigin(inst.origin, inst.value);
    begin(inst);
    dispatch(inst, function_.ir[block].successors);
  }
}

}  // namespace hotglass::codegen
