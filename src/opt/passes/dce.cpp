// Dead code: removes the instructions and parameters that no effect depends on.
//
// Assumes nothing. Guarantees that every value left is needed, even if dead ones formed a cycle;
// the entry keeps its parameters. Marks from the effects and then sweeps, in linear time.
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

bool hasEffect(const Inst& inst) {
  if (inst.op == Opcode::Load) {
    return inst.flags == MemoryFlags::MayFault || inst.alias == Alias::Volatile;
  }
  return !has(inst.op, Pure) && inst.op != Opcode::Result;
}

class DeadCode {
 public:
  explicit DeadCode(Editor& editor)
      : editor_(editor), function_(editor.function()), isLive_(function_.valueCount()) {}

  void run() {
    const std::span<const BlockId> blocks = editor_.blocks();
    for (std::size_t i = blocks.size(); i-- > 0;) markBlock(blocks[i]);
    markThroughBackEdges();
    for (const BlockId block : blocks) sweepInstructions(function_[block]);
    for (const BlockId block : blocks.subspan(1)) {
      std::erase_if(function_[block].params, [&](Value param) { return !isLive_[param]; });
    }
  }

 private:
  struct Slot {
    BlockId block;
    std::uint32_t index;
  };

  // Going backward meets every use before its definition, except for arguments on back edges.
  void markBlock(BlockId id) {
    const Block& block = function_[id];
    for (std::size_t i = block.insts.size(); i-- > 0;) {
      const Value value = block.insts[i];
      if (!isLive_[value] && !hasEffect(function_[value])) continue;
      isLive_[value] = true;
      if (function_[value].op == Opcode::Jump) continue;
      for (const Value input : function_.inputs(value)) isLive_[input] = true;
    }
    if (id == kEntry) return;
    for (std::uint32_t i = 0; i < block.params.size(); ++i) {
      if (slots_.size() == 0) slots_.resize(function_.valueCount(), {kEntry, 0});
      slots_[block.params[i]] = {id, i};
      if (isLive_[block.params[i]]) markArguments({id, i});
    }
  }

  void markArguments(Slot slot) {
    const Cfg& cfg = editor_.cfg();
    for (const BlockId from : cfg.predecessors(slot.block)) {
      const Value argument = function_.input(function_[from].terminator(), slot.index);
      if (isDraining_ || cfg.isBackEdge(from, slot.block)) {
        pending_.push_back(argument);
      } else {
        isLive_[argument] = true;
      }
    }
  }

  void markThroughBackEdges() {
    isDraining_ = true;
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      if (std::exchange(isLive_[value], true)) continue;
      if (slots_[value].block != kEntry) markArguments(slots_[value]);
      for (const Value input : function_.inputs(value)) pending_.push_back(input);
    }
  }

  void sweepInstructions(Block& block) {
    std::erase_if(block.insts, [&](Value value) { return !isLive_[value]; });
    if (function_[block.terminator()].op != Opcode::Jump) return;
    const std::vector<Value>& params = function_[block.successors[0]].params;
    const std::span<Value> arguments = function_.inputs(block.terminator());
    std::uint16_t kept = 0;
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (isLive_[params[i]]) arguments[kept++] = arguments[i];
    }
    function_[block.terminator()].inputCount = kept;
  }

  Editor& editor_;
  Function& function_;
  IndexVector<Value, std::uint8_t> isLive_;
  IndexVector<Value, Slot> slots_;  // Of the parameters outside the entry.
  std::vector<Value> pending_;
  bool isDraining_ = false;
};

}  // namespace

void removeDeadCode(Editor& editor) { DeadCode(editor).run(); }

}  // namespace hotglass::opt
