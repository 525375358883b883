// Store sinking: moves a store that each round repeats at one address to the loop's exits.
//
// Assumes that loads have been forwarded. Applies to innermost loops in which nothing may exit,
// fault or call, and which have a bounded number of accesses, so it is linear.
#include "opt/analysis/loops.h"
#include "opt/analysis/memory.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

constexpr std::size_t kMaxAccesses = 32;
constexpr std::size_t kMaxExits = 4;

class StoreSinking {
 public:
  StoreSinking(Editor& editor, const LoopView& loop)
      : editor_(editor), function_(editor.function()), cfg_(editor.cfg()), loop_(loop) {}

  void run() {
    if (!survey()) return;
    for (const Access& access : accesses_) {
      if (function_[access.inst].op == Opcode::Store && canSink(access)) sink(access);
    }
  }

 private:
  struct Access {
    Value inst;
    BlockId block;
    Place place;
  };

  bool survey() {
    for (const BlockId block : loop_.blocks()) {
      for (const Value value : function_[block].insts) {
        const Opcode op = function_[value].op;
        if (op == Opcode::Call || observesAllMemory(function_, value)) return false;
        if (op == Opcode::Load || op == Opcode::Store) {
          accesses_.push_back({value, block, placeOf(editor_, value)});
        }
      }
      for (const BlockId successor : function_[block].successors) {
        if (!loop_.contains(successor)) exits_.push_back(successor);
      }
    }
    return accesses_.size() <= kMaxAccesses && !exits_.empty() && exits_.size() <= kMaxExits;
  }

  bool precedesEveryExit(const Access& store) const {
    return std::ranges::all_of(exits_,
                               [&](BlockId exit) { return cfg_.dominates(store.block, exit); });
  }

  // An exit before the first store writes back what was there, which must then be valid.
  bool isValidOnEntry(const Access& store) const {
    if (function_[store.inst].flags == MemoryFlags::Always) return true;
    const std::vector<Value>& insts = function_[loop_.preheader].insts;
    for (std::size_t i = insts.size(); i-- > 0;) {
      const Opcode op = function_[insts[i]].op;
      if (op == Opcode::Store && placeOf(editor_, insts[i]).covers(store.place)) return true;
      if (op == Opcode::Call || insts.size() - i > 4 * kMaxAccesses) break;
    }
    return false;
  }

  bool canSink(const Access& store) const {
    const Place& place = store.place;
    return place.alias != Alias::Volatile && loop_.runsEveryRound(store.block) &&
           (place.base == kInvalid<Value> || loop_.isInvariant(place.base)) &&
           std::ranges::none_of(accesses_,
                                [&](const Access& other) {
                                  return &other != &store &&
                                         mayOverlap(editor_, other.place, place);
                                }) &&
           (precedesEveryExit(store) || isValidOnEntry(store));
  }

  // The parameter that holds what the previous round stored.
  Value carry(const Access& store, Value stored) {
    Inst load = function_[store.inst];
    load.op = Opcode::Load;
    load.type = function_[stored].type;
    const Value first = editor_.buildAtEnd(loop_.preheader, load.origin, [&](Builder& b) {
      return buildAccess(b, load, store.place);
    });
    editor_.addArguments(loop_.preheader, {first});
    editor_.addArguments(loop_.latch, {stored});
    return function_.addParam(loop_.header, load.type);
  }

  void sink(const Access& store) {
    const Inst model = function_[store.inst];
    const Value stored = function_.input(store.inst, 1);
    const Value carried = precedesEveryExit(store) ? kInvalid<Value> : carry(store, stored);
    for (const BlockId exit : exits_) {
      const std::vector<Value> rest = std::exchange(function_[exit].insts, {});
      Builder& b = editor_.builder();
      b.switchToBlock(exit);
      b.setOrigin(model.origin);
      buildAccess(b, model, store.place, cfg_.dominates(store.block, exit) ? stored : carried);
      function_[exit].insts.insert(function_[exit].insts.end(), rest.begin(), rest.end());
    }
    editor_.remove(store.inst);
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  const LoopView& loop_;
  std::vector<Access> accesses_;
  std::vector<BlockId> exits_;
};

}  // namespace

void sinkStores(Editor& editor) {
  const IndexVector<Value, BlockId> homes = editor.findHomes();
  for (const Loop& loop : editor.cfg().loops()) {
    if (!loop.isInnermost) continue;
    const LoopView view(editor, homes, loop);
    if (view.isSimple()) StoreSinking(editor, view).run();
  }
}

}  // namespace hotglass::opt
