#include "opt/editor.h"

#include <utility>

namespace hotglass::opt {

IndexVector<Value, BlockId> Editor::findHomes() {
  IndexVector<Value, BlockId> homes(function_.valueCount(), kEntry);
  for (const BlockId block : blocks().subspan(1)) {
    for (const Value param : function_[block].params) homes[param] = block;
    for (const Value value : function_[block].insts) homes[value] = block;
  }
  return homes;
}

void Editor::replace(Value old, Value replacement) {
  if (indexOf(old) >= replacements_.size())
    replacements_.resize(function_.valueCount(), kInvalid<Value>);
  replacements_[old] = replacement;
  hasReplacements_ = true;
  note(ValuesChanged);
}

Value Editor::followReplacements(Value value) {
  Value last = value;
  while (isReplaced(last)) last = replacements_[last];
  while (value != last) value = std::exchange(replacements_[value], last);
  return last;
}

void Editor::addArguments(BlockId from, Values more) {
  arguments_.assign(arguments(from).begin(), arguments(from).end());
  arguments_.insert(arguments_.end(), more.begin(), more.end());
  function_.setInputs(function_[from].terminator(), arguments_);
  const auto isConstant = [&](Value value) { return function_.isConstant(value); };
  note(std::ranges::any_of(more, isConstant) ? ConstantsPassed : ValuesChanged);
}

void Editor::makeJump(BlockId block, Value terminator, BlockId target, Values arguments) {
  function_[terminator] = {.op = Opcode::Jump, .origin = function_[terminator].origin};
  function_.setInputs(terminator, arguments);
  function_[block].successors = {target};
  note(EdgesChanged);
}

BlockId Editor::addJumpBlock(BlockId like, BlockId target) {
  builder_.setOrigin(function_[function_[like].terminator()].origin);
  builder_.switchToBlock(builder_.createBlock());
  builder_.jump(target);
  note(EdgesChanged);
  return builder_.block();
}

BlockId Editor::addBlockLike(BlockId model) {
  const BlockId block = function_.addBlock();
  function_[block].params.reserve(function_[model].params.size());
  for (const Value param : function_[model].params)
    function_.addParam(block, function_[param].type);
  note(EdgesChanged);
  return block;
}

void Editor::applyReplacementsTo(Block& block) {
  std::size_t kept = 0;
  for (const Value value : block.insts) {
    if (replacements_[value] != kInvalid<Value>) continue;
    block.insts[kept++] = value;
    for (Value& input : function_.inputs(value)) {
      if (replacements_[input] != kInvalid<Value>) input = followReplacements(input);
    }
  }
  block.insts.resize(kept);
}

void Editor::applyReplacements() {
  if (!std::exchange(hasReplacements_, false)) return;
  replacements_.resize(function_.valueCount(), kInvalid<Value>);
  // Unreachable blocks cost less than a Cfg would.
  for (std::uint32_t i = 0; i < function_.blockCount(); ++i) {
    if (!cfg_ || cfg_->isReachable(BlockId{i})) applyReplacementsTo(function_[BlockId{i}]);
  }
}

std::uint8_t Editor::endPass() {
  if ((changes_ & EdgesChanged) != 0) cfg_.reset();
  return std::exchange(changes_, 0);
}

}  // namespace hotglass::opt
