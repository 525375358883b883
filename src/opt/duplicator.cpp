#include "opt/duplicator.h"

namespace hotglass::opt {
namespace {

constexpr std::size_t kMaxGates = 16;
constexpr std::size_t kMaxExitSize = 12;

}  // namespace

Duplicator::Duplicator(Editor& editor)
    : editor_(editor),
      function_(editor.function()),
      cfg_(editor.cfg()),
      regionOfBlock_(function_.blockCount(), kInvalid<RegionId>) {
  Groups<BlockId, BlockId>::Entries entries;
  entries.reserve(cfg_.order().size());
  for (const BlockId block : cfg_.order().subspan(1)) {
    entries.emplace_back(cfg_.dominator(block), block);
  }
  children_ = {function_.blockCount(), entries};
}

// Such a block is copied too, so that the branch to it is still seen to be cold.
bool Duplicator::isOnlyAnExit(BlockId block) const {
  return function_[function_[block].terminator()].op == Opcode::Deopt &&
         cfg_.predecessors(block).size() == 1 && function_[block].insts.size() <= kMaxExitSize;
}

std::optional<RegionId> Duplicator::select(std::span<const BlockId> blocks) {
  if (regionOfBlock_[cfg_.dominator(blocks[0])] != kInvalid<RegionId>) return std::nullopt;
  Region region{{blocks.begin(), blocks.end()}};
  for (const BlockId block : blocks) {
    for (const BlockId child : children_[block]) {
      if (cfg_.rank(child) <= cfg_.rank(blocks.back())) continue;
      isOnlyAnExit(child) ? region.blocks.push_back(child) : region.gates.push_back({child});
    }
  }
  if (region.gates.size() > kMaxGates) return std::nullopt;

  const RegionId id{regions_.size()};
  for (const BlockId block : region.blocks) regionOfBlock_[block] = id;
  for (Gate& gate : region.gates) {
    if (cfg_.predecessors(gate.block).size() > 1) continue;
    const BlockId from = cfg_.dominator(gate.block);
    gate.edge = editor_.addJumpBlock(from, gate.block);
    std::ranges::replace(function_[from].successors, gate.block, gate.edge);
    region.blocks.push_back(gate.edge);
  }
  return regions_.add(std::move(region));
}

RegionId Duplicator::regionOf(Value value) const {
  return indexOf(value) < regionOfValue_.size() ? regionOfValue_[value] : kInvalid<RegionId>;
}

void Duplicator::close() {
  if (regions_.size() == 0) return;
  regionOfValue_.resize(function_.valueCount(), kInvalid<RegionId>);
  for (std::uint32_t i = 0; i < regions_.size(); ++i) {
    for (const BlockId block : regions_[RegionId{i}].blocks) {
      for (const Value param : function_[block].params) regionOfValue_[param] = RegionId{i};
      for (const Value value : function_[block].insts) regionOfValue_[value] = RegionId{i};
    }
  }
  for (const BlockId block : cfg_.order()) {
    editor_.rewrite(block, [&](Value value) {
      for (std::size_t i = 0; i < function_[value].inputCount; ++i) {
        const Value input = function_.input(value, i);
        if (!isForeign(input, block)) continue;
        const Value renamed = function_[input].op == Opcode::FrameState ? rebuildState(input, block)
                                                                        : rename(input, block);
        function_.inputs(value)[i] = renamed;
      }
      return value;
    });
  }
  for (Region& region : regions_) passArguments(region);
  blockCopies_.resize(function_.blockCount());
  valueCopies_.resize(function_.valueCount(), kInvalid<Value>);
}

// The parameter that stands for the value in the gate above `user`.
Value Duplicator::rename(Value value, BlockId user) {
  Gate& gate = *std::ranges::find_if(regions_[regionOf(value)].gates, [&](const Gate& candidate) {
    return cfg_.dominates(candidate.block, user);
  });
  const std::size_t fromEnd = gate.values.end() - std::ranges::find(gate.values, value);
  const std::vector<Value>& params = function_[gate.block].params;
  if (fromEnd > 0) return params[params.size() - fromEnd];
  gate.values.push_back(value);
  return function_.addParam(gate.block, function_[value].type);
}

// A state cannot be a parameter, so its user gets one of its own.
Value Duplicator::rebuildState(Value state, BlockId user) {
  std::vector<Value> frames{state};  // Innermost first.
  while (function_[frames.back()].inputCount > 0) {
    const Value caller = function_.input(frames.back(), 0);
    if (function_[caller].op != Opcode::FrameState || !isForeign(caller, user)) break;
    frames.push_back(caller);
  }
  Value rebuilt = kInvalid<Value>;
  for (std::size_t i = frames.size(); i-- > 0;) {
    std::vector<Value> inputs(function_.inputs(frames[i]).begin(),
                              function_.inputs(frames[i]).end());
    for (Value& input : inputs) {
      if (isForeign(input, user))
        input = function_[input].op == Opcode::FrameState ? rebuilt : rename(input, user);
    }
    rebuilt = editor_.builder().append(function_[frames[i]], inputs);
  }
  return rebuilt;
}

// A merge's predecessors are below earlier gates, or below itself, so going backward settles each
// gate's parameters before its own turn.
void Duplicator::passArguments(Region& region) {
  std::ranges::sort(region.gates, {}, [&](const Gate& gate) { return cfg_.rank(gate.block); });
  std::vector<Value> arguments;
  for (std::size_t i = region.gates.size(); i-- > 0;) {
    const Gate& gate = region.gates[i];
    if (gate.values.empty()) continue;
    if (gate.edge != kInvalid<BlockId>) {
      editor_.addArguments(gate.edge, gate.values);
      continue;
    }
    for (const BlockId from : cfg_.predecessors(gate.block)) {
      arguments.clear();
      for (const Value value : gate.values) arguments.push_back(rename(value, from));
      editor_.addArguments(from, arguments);
    }
  }
}

// What a region's copy made is looked at only by that region, since all of them are closed.
Value Duplicator::copyOf(Value value) const {
  const bool isCopied =
      indexOf(value) < valueCopies_.size() && valueCopies_[value] != kInvalid<Value>;
  return isCopied ? valueCopies_[value] : value;
}

BlockId Duplicator::copy(RegionId region) {
  const std::vector<BlockId>& blocks = regions_[region].blocks;
  for (const BlockId block : blocks) blockCopies_[block] = editor_.addBlockLike(block);
  for (const BlockId id : blocks) {
    const Block& block = function_[id];
    Block& copy = function_[copyOf(id)];
    for (std::size_t i = 0; i < block.params.size(); ++i) {
      valueCopies_[block.params[i]] = copy.params[i];
    }
    copy.insts.reserve(block.insts.size());
    for (const Value value : block.insts) {
      copy.insts.push_back(valueCopies_[value] =
                               function_.add(function_[value], function_.inputs(value)));
      for (Value& input : function_.inputs(copy.insts.back())) input = copyOf(input);
    }
    copy.successors = block.successors;
    for (BlockId& successor : copy.successors) {
      const bool isInside =
          indexOf(successor) >= regionOfBlock_.size() || regionOfBlock_[successor] == region;
      if (isInside) successor = copyOf(successor);
    }
  }
  editor_.note(ValuesChanged);
  return copyOf(blocks[0]);
}

}  // namespace hotglass::opt
