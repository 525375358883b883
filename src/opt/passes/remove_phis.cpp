// Parameters: removes those that always get one value, or the same values as another.
//
// Assumes nothing. A loop's header is decided after its body, whose merges have then been seen
// through, so one linear sweep finds nearly all that iteration would. Follows Aycock and Horspool,
// "Simple Generation of Static Single-Assignment Form".
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

// How many earlier parameters each one is compared with.
constexpr std::size_t kTwinWindow = 16;

class Params {
 public:
  explicit Params(Editor& editor)
      : editor_(editor), function_(editor.function()), cfg_(editor.cfg()) {}

  void run() {
    for (const BlockId block : cfg_.order().subspan(1)) {
      if (!cfg_.isHeader(block)) prune(block);
      const LoopId loop = cfg_.loopOf(block);
      if (loop != kInvalid<LoopId> && cfg_.loops()[loop].end == cfg_.rank(block) + 1) {
        prune(cfg_.loops()[loop].header);
      }
    }
  }

 private:
  void prune(BlockId block) {
    std::vector<Value>& params = function_[block].params;
    if (params.empty()) return;
    arguments_.clear();
    for (const BlockId from : cfg_.predecessors(block)) {
      editor_.resolveInputs(function_[from].terminator());
      arguments_.push_back(editor_.arguments(from).data());
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (editor_.isReplaced(params[i])) continue;
      if (const Value same = equivalentOf(params, i, kept); same != kInvalid<Value>) {
        editor_.replace(params[i], same);
        continue;
      }
      for (Value* const edge : arguments_) edge[kept] = edge[i];
      params[kept++] = params[i];
    }
    if (kept == params.size()) return;
    params.resize(kept);
    for (const BlockId from : cfg_.predecessors(block)) {
      function_[function_[from].terminator()].inputCount = kept;
    }
  }

  Value equivalentOf(std::span<const Value> params, std::size_t index, std::size_t kept) {
    const Value first = arguments_[0][index];
    const auto repeatsFirst = [&](const Value* edge) {
      return edge[index] == first || edge[index] == params[index];
    };
    if (std::ranges::all_of(arguments_, repeatsFirst)) return first;

    for (std::size_t other = kept - std::min(kept, kTwinWindow); other < kept; ++other) {
      const auto keepsInStep = [&](const Value* edge) {
        return areAlike(edge[index], edge[other], params[index], params[other]);
      };
      if (arguments_[0][other] == first && std::ranges::all_of(arguments_, keepsInStep)) {
        return params[other];
      }
    }
    return kInvalid<Value>;
  }

  // Whether a equals b, supposing that p equals q. This finds counters that keep in step.
  bool areAlike(Value a, Value b, Value p, Value q) {
    if (a == b || (a == p && b == q)) return true;
    const auto input = [&](Value value, int i) {
      return editor_.resolve(function_.input(value, i));
    };
    return function_[a].op == Opcode::Add && function_[b].op == Opcode::Add && input(a, 0) == p &&
           input(b, 0) == q && input(a, 1) == input(b, 1);
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  std::vector<Value*> arguments_;  // Of each edge into the current block.
};

}  // namespace

void removeRedundantPhis(Editor& editor) { Params(editor).run(); }

}  // namespace hotglass::opt
