// Blocks: joins straight lines, bypasses blocks that only jump, and gives loops a preheader.
//
// Assumes nothing. Guarantees that each loop is entered by one edge. Linear, and needs no Cfg.
#include <algorithm>

#include "opt/passes.h"

namespace hotglass::opt {
namespace {

constexpr std::size_t kMaxBypassedParams = 64;

class Blocks {
 public:
  explicit Blocks(Editor& editor)
      : editor_(editor), function_(editor.function()), nodes_(function_.blockCount()) {}

  void run() {
    search();
    for (const BlockId block : postorder_) {
      if (nodes_[block].isHeader && nodes_[block].entries > 1) addPreheader(block);
    }
    for (const BlockId block : postorder_) bypassSuccessor(block);
    for (std::size_t i = postorder_.size(); i-- > 0;) joinSuccessors(postorder_[i]);
  }

 private:
  struct Node {
    std::uint32_t entries = 0;  // Edges that come in, other than back edges.
    BlockId preheader = kInvalid<BlockId>;
    bool isOpen = false;
    bool isHeader = false;
    bool isLatch = false;
  };

  void search() {
    std::vector<std::pair<BlockId, std::size_t>> path;  // With the successors visited so far.
    path.reserve(function_.blockCount());
    postorder_.reserve(function_.blockCount());
    for (path.emplace_back(kEntry, 0); !path.empty();) {
      auto& [block, visited] = path.back();
      nodes_[block].isOpen = visited < function_[block].successors.size();
      if (!nodes_[block].isOpen) {
        postorder_.push_back(block);
        path.pop_back();
      } else if (const BlockId next = function_[block].successors[visited++]; nodes_[next].isOpen) {
        nodes_[next].isHeader = nodes_[block].isLatch = true;
      } else if (nodes_[next].entries++ == 0) {
        path.emplace_back(next, 0);
      }
    }
  }

  bool endsInJump(BlockId block) const { return function_[block].successors.size() == 1; }

  void addPreheader(BlockId header) {
    const BlockId preheader = editor_.addBlockLike(header);
    Builder& b = editor_.builder();
    b.switchToBlock(preheader);
    b.setOrigin(function_[function_[header].insts.front()].origin);
    b.jump(header, function_[preheader].params);
    nodes_[header].preheader = preheader;
  }

  // A merge that only jumps to another merge dominates nothing, so only its jump uses its
  // parameters. Postorder has dealt with the later merge already.
  void bypassSuccessor(BlockId block) {
    if (!endsInJump(block) || nodes_[block].isLatch) return;
    BlockId& successor = function_[block].successors[0];
    if (nodes_[successor].preheader != kInvalid<BlockId>) {
      successor = nodes_[successor].preheader;
      return;
    }
    const Block& via = function_[successor];
    if (via.insts.size() > 1 || !endsInJump(successor) || nodes_[successor].entries < 2) return;
    const BlockId target = via.successors[0];
    if (nodes_[successor].isHeader || !isPlain(target) || nodes_[target].entries < 2) return;
    if (via.params.size() > kMaxBypassedParams) return;

    arguments_.clear();
    editor_.resolveInputs(via.terminator());
    for (const Value argument : editor_.arguments(successor)) {
      const std::size_t index = std::ranges::find(via.params, argument) - via.params.begin();
      arguments_.push_back(index < via.params.size() ? editor_.arguments(block)[index] : argument);
    }
    editor_.makeJump(block, function_[block].terminator(), target, arguments_);
  }

  bool isPlain(BlockId block) const {
    return indexOf(block) < nodes_.size() && !nodes_[block].isHeader;
  }

  void joinSuccessors(BlockId id) {
    Block& block = function_[id];
    while (endsInJump(id) && isPlain(block.successors[0]) &&
           nodes_[block.successors[0]].entries == 1) {
      Block& next = function_[block.successors[0]];
      for (std::size_t i = 0; i < next.params.size(); ++i) {
        if (!editor_.isReplaced(next.params[i])) {
          editor_.replace(next.params[i], editor_.arguments(id)[i]);
        }
      }
      block.insts.pop_back();
      block.insts.insert(block.insts.end(), next.insts.begin(), next.insts.end());
      block.successors = std::move(next.successors);
      next = {};
      editor_.note(EdgesChanged);
    }
  }

  Editor& editor_;
  Function& function_;
  IndexVector<BlockId, Node> nodes_;
  std::vector<BlockId> postorder_;
  std::vector<Value> arguments_;
};

}  // namespace

void simplifyCfg(Editor& editor) { Blocks(editor).run(); }

}  // namespace hotglass::opt
