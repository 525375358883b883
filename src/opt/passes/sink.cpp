// Sinking: moves each pure instruction down to the block that dominates its users, if that runs
// less often, and gives each block that tests a comparison its own, for the back end to fuse.
//
// Value numbering would undo this, so it runs last. Assumes that dead code has been removed. One
// backward sweep, with a bounded climb of the dominator tree for each use.
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxClimb = 16;
constexpr float kRarer = 0.8F;

class Sinking {
 public:
  explicit Sinking(Editor& editor)
      : editor_(editor), function_(editor.function()), cfg_(editor.cfg()) {}

  void run() {
    homes_ = editor_.findHomes();
    for (const BlockId block : cfg_.order().subspan(1)) repeatComparisons(block);
    users_.resize(function_.valueCount(), kInvalid<BlockId>);
    for (std::size_t i = cfg_.order().size(); i-- > 0;) sinkFrom(cfg_.order()[i]);
    placeArrivals();
  }

 private:
  void repeatComparisons(BlockId block) {
    const auto testsAfar = [&](Value user) {
      const Opcode op = function_[user].op;
      if (op != Branch && op != Guard && op != Select) return false;
      const Value tested = function_.input(user, 0);
      const Opcode test = function_[tested].op;
      return (test == Compare || test == FCompare) && homes_[tested] != block;
    };
    if (std::ranges::none_of(function_[block].insts, testsAfar)) return;
    editor_.rewrite(block, [&](Value user) {
      if (!testsAfar(user)) return user;
      const Value tested = function_.input(user, 0);
      const Value copy = function_.add(function_[tested], function_.inputs(tested));
      function_[block].insts.push_back(copy);
      function_.inputs(user)[0] = copy;
      return user;
    });
  }

  void noteUse(Value value, BlockId block) {
    BlockId& common = users_[value];
    if (common == kInvalid<BlockId>) common = block;
    for (int i = 0; !cfg_.dominates(common, block); ++i) {
      common = i < kMaxClimb ? cfg_.dominator(common) : kEntry;
    }
  }

  // Never in a loop that `home` is not in, since the frequencies are only guesses.
  BlockId destinationOf(Value value, BlockId home) const {
    BlockId block = users_[value];
    for (int i = 0; i < kMaxClimb && block != home && cfg_.dominates(home, block); ++i) {
      const LoopId loop = cfg_.loopOf(block);
      if (loop != kInvalid<LoopId> && !cfg_.contains(cfg_.loops()[loop], home)) {
        block = cfg_.dominator(cfg_.loops()[loop].header);
      } else {
        const bool isRarer = cfg_.frequency(block) < kRarer * cfg_.frequency(home);
        return isRarer || function_[value].op == FrameState ? block : home;
      }
    }
    return home;
  }

  void sinkFrom(BlockId block) {
    std::vector<Value>& insts = function_[block].insts;
    for (std::size_t i = insts.size(); i-- > 0;) {
      const Value value = insts[i];
      BlockId destination = block;
      if (has(function_[value].op, Pure)) {
        destination =
            users_[value] == kInvalid<BlockId> ? kInvalid<BlockId> : destinationOf(value, block);
      }
      if (destination != block) insts[i] = kInvalid<Value>;
      if (destination == kInvalid<BlockId>) continue;
      if (destination != block) arrivals_.emplace_back(destination, value);
      for (const Value input : function_.inputs(value)) {
        if (!has(function_[input].op, Floating)) noteUse(input, destination);
      }
    }
    std::erase(insts, kInvalid<Value>);
  }

  void placeArrivals() {
    if (arrivals_.empty()) return;
    std::ranges::reverse(arrivals_);
    const Groups<BlockId, Value> arrivals(function_.blockCount(), arrivals_);
    for (const BlockId block : cfg_.order()) {
      std::vector<Value>& insts = function_[block].insts;
      insts.insert(insts.begin(), arrivals[block].begin(), arrivals[block].end());
    }
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  IndexVector<Value, BlockId> homes_;
  IndexVector<Value, BlockId> users_;  // The block that dominates all uses seen so far.
  Groups<BlockId, Value>::Entries arrivals_;
};

}  // namespace

void sinkInstructions(Editor& editor) { Sinking(editor).run(); }

}  // namespace hotglass::opt
