// Jump threading: where a jump's constant arguments, or a branch just before it, decide the branch
// that ends its target, the jump gets a copy of that block, which branches on a constant.
//
// Assumes merged blocks. Only small blocks that head no loop are copied, so the graph stays
// reducible and grows linearly.
#include <array>

#include "ir/arithmetic.h"
#include "ir/float_environment.h"
#include "opt/analysis/loops.h"
#include "opt/duplicator.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

constexpr std::size_t kMaxSize = 12;
constexpr int kMaxDepth = 3;

// What is known of a block's values when it is entered from one predecessor.
class Edge {
 public:
  Edge(Editor& editor, BlockId from, BlockId to)
      : editor_(editor), function_(editor.function()), from_(from), to_(to) {}

  std::optional<bool> truthOf(Value value) const {
    if (const auto tested = outcomeOfTest(argumentFor(value))) return tested;
    const std::optional<std::int64_t> known = valueOf(value, kMaxDepth);
    return known ? std::optional(*known != 0) : std::nullopt;
  }

 private:
  Value argumentFor(Value value) const {
    const std::vector<Value>& params = function_[to_].params;
    const std::size_t index = std::ranges::find(params, value) - params.begin();
    return index < params.size() ? editor_.arguments(from_)[index] : value;
  }

  // Which way a branch on the value went, just before this edge.
  std::optional<bool> outcomeOfTest(Value value) const {
    BlockId block = from_;
    for (int i = 0; i < kMaxDepth && editor_.cfg().predecessors(block).size() == 1; ++i) {
      const BlockId below = std::exchange(block, editor_.cfg().predecessors(block)[0]);
      const Value last = function_[block].terminator();
      if (function_[last].op == Opcode::Branch && function_.input(last, 0) == value)
        return function_[block].successors[0] == below;
    }
    return std::nullopt;
  }

  std::optional<std::int64_t> valueOf(Value value, int depth) const {
    const Inst& inst = function_[value];
    if (inst.op == Opcode::Param) {
      const Value argument = argumentFor(value);
      return outcomeOfTest(argument) == false ? 0 : function_.constantOf(argument);
    }
    if (depth == 0 || inst.inputCount == 0 || inst.inputCount > 2 || !has(inst.op, Pure)) {
      return function_.constantOf(value);
    }
    std::array<std::optional<std::int64_t>, 2> inputs{0, 0};
    for (std::size_t i = 0; i < inst.inputCount; ++i) {
      inputs[i] = valueOf(function_.input(value, i), depth - 1);
    }
    if (inst.op == Opcode::And && (inputs[0] == 0 || inputs[1] == 0)) return 0;
    if (!inputs[0] || !inputs[1]) return std::nullopt;
    const Type type = function_[function_.input(value, 0)].type;
    if (dependsOnFloatEnvironment(function_, inst, type, *inputs[0], *inputs[1])) return std::nullopt;
    return compute(inst, type, *inputs[0], *inputs[1]);
  }

  Editor& editor_;
  const Function& function_;
  BlockId from_;
  BlockId to_;
};

struct Shortcut {
  BlockId from;
  BlockId to;
  bool isTaken;
  std::optional<RegionId> region;
};

std::vector<Shortcut> findShortcuts(Editor& editor) {
  const Function& function = editor.function();
  const Cfg& cfg = editor.cfg();
  std::vector<Shortcut> shortcuts;
  for (const BlockId& block : cfg.order().subspan(1)) {
    const Value branch = function[block].terminator();
    if (function[branch].op != Opcode::Branch || cfg.predecessors(block).size() < 2 ||
        cfg.isHeader(block) || sizeOf(function, {&block, 1}) > kMaxSize) {
      continue;
    }
    for (const BlockId from : cfg.predecessors(block)) {
      if (const auto isTaken = Edge(editor, from, block).truthOf(function.input(branch, 0)))
        shortcuts.push_back({from, block, *isTaken});
    }
  }
  return shortcuts;
}

}  // namespace

void threadJumps(Editor& editor) {
  std::vector<Shortcut> shortcuts = findShortcuts(editor);
  if (shortcuts.empty()) return;

  Duplicator duplicator(editor);
  for (std::size_t i = 0; i < shortcuts.size(); ++i) {
    Shortcut& shortcut = shortcuts[i];
    const bool isSelected = i > 0 && shortcuts[i - 1].to == shortcut.to;
    shortcut.region = isSelected ? shortcuts[i - 1].region : duplicator.select({&shortcut.to, 1});
  }
  duplicator.close();

  Function& function = editor.function();
  for (const Shortcut& shortcut : shortcuts) {
    if (!shortcut.region) continue;
    const BlockId copy = duplicator.copy(*shortcut.region);
    function[shortcut.from].successors = {copy};
    const Value outcome = editor.builder().constant(shortcut.isTaken ? 1 : 0);
    function.inputs(function[copy].terminator())[0] = outcome;
  }
}

}  // namespace hotglass::opt
