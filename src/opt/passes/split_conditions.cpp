// Branch splitting: a loop that goes on while `a and b` leaves by two branches.
//
// Such branches predict well, each fuses with its comparison, and one of them may then be seen to
// test a counter. Assumes folded code. One sweep.
#include "ir/fold/fold.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxSplits = 3;

// The successor that one operand alone can choose: the second for And, and the first for Or.
std::optional<int> decidedSide(const Function& function, Value tested) {
  if (function[tested].op == Or && possibleBits(function, tested) <= 1) return 0;
  if (function[tested].op == And && possibleBits(function, function.input(tested, 0)) <= 1 &&
      possibleBits(function, function.input(tested, 1)) <= 1) {
    return 1;
  }
  return std::nullopt;
}

// `block` goes on to test the first operand, and a new block the second.
void split(Editor& editor, BlockId block, int side) {
  Function& function = editor.function();
  const Value branch = function[block].terminator();
  const Value tested = function.input(branch, 0);
  const BlockId exit = function[block].successors[side];
  const BlockId rest = function.addBlock();
  function[rest].insts = {function.add(function[branch], Values{function.input(tested, 1)})};
  function[rest].successors = function[block].successors;
  function.inputs(branch)[0] = function.input(tested, 0);
  function[block].successors[1 - side] = rest;
  for (const BlockId from : {block, rest}) {
    const BlockId edge = editor.addJumpBlock(from, exit);
    function[from].successors[side] = edge;
  }
}

}  // namespace

void splitConditions(Editor& editor) {
  const Function& function = editor.function();
  const Cfg& cfg = editor.cfg();
  for (const BlockId block : cfg.order()) {
    const Value branch = function[block].terminator();
    if (function[branch].op != Branch || cfg.loopOf(block) == kInvalid<LoopId>) continue;
    const std::optional<int> side = decidedSide(function, function.input(branch, 0));
    if (!side || cfg.contains(cfg.loops()[cfg.loopOf(block)], function[block].successors[*side])) {
      continue;
    }
    for (int i = 0; i < kMaxSplits && decidedSide(function, function.input(branch, 0)) == side;
         ++i) {
      split(editor, block, *side);
    }
  }
}

}  // namespace hotglass::opt
