// If-conversion: where both sides of a branch only compute a little and then meet, computes both
// and selects.
//
// A branch that its profile shows to be predictable is left alone, unless its sides do nothing.
// Assumes that dead code has been removed. One backward sweep, so inner branches go first.
#include "ir/float_environment.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxCost = 7;
constexpr int kTooCostly = kMaxCost + 1;
constexpr int kPredictablePercent = 5;  // Or less, for the rarer side.

int costOf(const Inst& inst) {
  switch (inst.op) {
    case Jump: return 0;
    case Load:
      return inst.flags == MemoryFlags::Always && inst.alias != Alias::Volatile ? 2 : kTooCostly;
    case Mul:
    case MulHigh:
    case MulHighU:
    case FAdd:
    case FSub:
    case FMul:
    case FMulAdd: return 2;
    case FDiv:
    case FSqrt:
    case CallPure: return kTooCostly;
    default: return has(inst.op, Pure) && !has(inst.op, Partial) ? 1 : kTooCostly;
  }
}

bool isPredictable(const Inst& branch) {
  return branch.getProbability() != BranchProbability::Unknown &&
         std::min<int>(branch.detail, 100 - branch.detail) <= kPredictablePercent;
}

void convert(Editor& editor, BlockId block) {
  Function& function = editor.function();
  const Value branch = function[block].terminator();
  if (function[branch].op != Branch) return;
  const BlockId first = function[block].successors[0];
  const BlockId second = function[block].successors[1];
  if (function[first].successors.size() != 1 ||
      function[first].successors != function[second].successors) {
    return;
  }

  int cost = 0;
  for (const BlockId side : {first, second}) {
    if (function[side].insts.size() > kTooCostly) return;
    for (const Value value : function[side].insts) {
      if (mayTrapOnFloats(function, function[value].op)) return;
      cost += costOf(function[value]);
    }
  }
  for (std::size_t i = 0; i < editor.arguments(first).size(); ++i) {
    const Value argument = editor.arguments(first)[i];
    if (argument != editor.arguments(second)[i])
      cost += function[argument].type == Type::Int ? 1 : 2;
  }
  if (cost > (isPredictable(function[branch]) ? 0 : kMaxCost)) return;

  std::vector<Value>& insts = function[block].insts;
  for (const BlockId side : {first, second}) {
    insts.insert(insts.end() - 1, function[side].insts.begin(), function[side].insts.end() - 1);
  }
  std::vector<Value> arguments(editor.arguments(first).size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = editor.buildAtEnd(block, function[branch].origin, [&](Builder& b) {
      return b.select(function.input(branch, 0), editor.arguments(first)[i],
                      editor.arguments(second)[i]);
    });
  }
  editor.makeJump(block, branch, function[first].successors[0], arguments);
}

}  // namespace

void convertToSelects(Editor& editor) {
  const std::span<const BlockId> blocks = editor.blocks();
  for (std::size_t i = blocks.size(); i-- > 0;) convert(editor, blocks[i]);
}

}  // namespace hotglass::opt
