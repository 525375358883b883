// Switches: turns a chain of tests of one value for equality with dense constants into a Switch.
//
// A test that nearly always succeeds stays in front. Assumes merged blocks without dead code.
// Linear: each block belongs to at most one chain.
#include "ir/arithmetic.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr std::size_t kLeastCases = 5;
constexpr std::uint64_t kMaxSlotsPerCase = 6;
constexpr int kUsualPercent = 70;

struct Test {
  Value tested;
  std::int64_t constant;
  BlockId ifEqual;
  BlockId otherwise;
  bool usuallySucceeds;
};

std::optional<Test> testOf(const Function& function, BlockId block) {
  const Inst& branch = function[function[block].terminator()];
  if (branch.op != Branch) return std::nullopt;
  Value tested = function.input(function[block].terminator(), 0);
  std::optional<std::int64_t> constant = 0;
  int side = 1;
  if (function[tested].op == Compare) {
    const Condition condition = function[tested].condition();
    if (condition != Condition::Equal && condition != Condition::NotEqual) return std::nullopt;
    side = condition == Condition::Equal ? 0 : 1;
    constant = function.constantOf(function.input(tested, 1));
    tested = function.input(tested, 0);
  }
  if (!constant) return std::nullopt;
  const int percent = side == 0 ? branch.detail : 100 - branch.detail;
  const std::vector<BlockId>& successors = function[block].successors;
  return Test{tested, *constant, successors[side], successors[1 - side],
              branch.getProbability() != BranchProbability::Unknown && percent >= kUsualPercent};
}

bool onlyTests(const Function& function, BlockId block) {
  const std::vector<Value>& insts = function[block].insts;
  return insts.size() == 1 || (insts.size() == 2 && function[insts[0]].op == Compare);
}

void formSwitch(Editor& editor, BlockId block, const std::vector<Test>& chain) {
  Range span = Range::empty();
  for (const Test& test : chain) span = span | Range{test.constant, test.constant};
  if (static_cast<std::uint64_t>(wrappingSub(span.high, span.low)) >=
      kMaxSlotsPerCase * chain.size()) {
    return;
  }
  if (span.low > 0 && span.low <= std::ssize(chain)) span.low = 0;  // Saves a subtraction.

  std::vector<BlockId> targets(span.high - span.low + 2, kInvalid<BlockId>);
  for (std::size_t i = chain.size(); i-- > 0;)
    targets[chain[i].constant - span.low] = chain[i].ifEqual;
  for (BlockId& target : targets) {
    if (target == kInvalid<BlockId>) target = editor.addJumpBlock(block, chain.back().otherwise);
  }

  // The cases may use the comparisons too.
  Function& function = editor.function();
  for (std::size_t i = 0; i + 1 < chain.size(); ++i) {
    const std::vector<Value>& moved = function[chain[i].otherwise].insts;
    function[block].insts.insert(function[block].insts.end() - 1, moved.begin(), moved.end() - 1);
  }
  const Value last = function[block].terminator();
  const Value index = editor.buildAtEnd(block, function[last].origin, [&](Builder& b) {
    return b.sub(chain[0].tested, b.constant(span.low));
  });
  function[last].op = Switch;
  function[last].detail = 0;
  function.inputs(last)[0] = index;
  function[block].successors = std::move(targets);
}

}  // namespace

void formSwitches(Editor& editor) {
  const Function& function = editor.function();
  IndexVector<BlockId, std::uint8_t> isChained(function.blockCount());
  std::vector<Test> chain;
  for (const BlockId block : editor.blocks()) {
    std::optional<Test> test = isChained[block] ? std::nullopt : testOf(function, block);
    if (!test || test->usuallySucceeds) continue;
    for (chain = {*test}; onlyTests(function, chain.back().otherwise); chain.push_back(*test)) {
      test = testOf(function, chain.back().otherwise);
      if (!test || test->tested != chain[0].tested) break;
      isChained[chain.back().otherwise] = true;
    }
    if (chain.size() >= kLeastCases) formSwitch(editor, block, chain);
  }
}

}  // namespace hotglass::opt
