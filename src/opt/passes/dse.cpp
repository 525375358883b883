// Dead stores: removes those that every path overwrites before anything can see them.
//
// Assumes nothing. One backward sweep, in which a back edge counts as seeing everything. It
// remembers a bounded number of places, so it is linear.
#include "opt/analysis/memory.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

constexpr std::size_t kMaxPlaces = 24;

class DeadStores {
 public:
  explicit DeadStores(Editor& editor)
      : editor_(editor), function_(editor.function()), atStart_(function_.blockCount()) {}

  void run() {
    const std::span<const BlockId> blocks = editor_.blocks();
    for (std::size_t i = blocks.size(); i-- > 0;) {
      const Block& block = function_[blocks[i]];
      intersectSuccessors(block);
      for (std::size_t j = block.insts.size(); j-- > 0;) visit(block.insts[j]);
      atStart_[blocks[i]] = {saved_.size(), doomed_.size()};
      saved_.insert(saved_.end(), doomed_.begin(), doomed_.end());
    }
  }

 private:
  std::span<const Place> doomedAt(BlockId block) const {
    return std::span(saved_).subspan(atStart_[block].first, atStart_[block].second);
  }

  static bool isAmong(std::span<const Place> places, const Place& place) {
    return std::ranges::any_of(places, [&](const Place& other) { return other.covers(place); });
  }

  void intersectSuccessors(const Block& block) {
    doomed_.clear();
    if (block.successors.empty()) return;
    const std::span<const Place> first = doomedAt(block.successors[0]);
    doomed_.assign(first.begin(), first.end());
    for (const BlockId other : std::span(block.successors).subspan(1)) {
      std::erase_if(doomed_, [&](const Place& place) { return !isAmong(doomedAt(other), place); });
    }
  }

  void visit(Value value) {
    const Inst& inst = function_[value];
    if (has(inst.op, Pure)) return;
    if (observesAllMemory(function_, value)) doomed_.clear();
    if (inst.op == Opcode::Store && inst.alias != Alias::Volatile) return visitStore(value);
    if (doomed_.empty()) return;
    if (inst.op == Opcode::Load) {
      const Place read = placeOf(editor_, value);
      std::erase_if(doomed_, [&](const Place& place) { return mayOverlap(editor_, read, place); });
    } else if (inst.op == Opcode::Call) {
      const AliasSet reads = function_.calleeOf(value).reads;
      std::erase_if(doomed_, [&](const Place& place) { return (reads & setOf(place.alias)) != 0; });
    }
  }

  void visitStore(Value store) {
    const Place place = placeOf(editor_, store);
    if (isAmong(doomed_, place)) return editor_.remove(store);
    if (doomed_.size() == kMaxPlaces) doomed_.erase(doomed_.begin());
    doomed_.push_back(place);
  }

  Editor& editor_;
  Function& function_;
  std::vector<Place> doomed_;  // The places that will be overwritten unseen.
  std::vector<Place> saved_;
  IndexVector<BlockId, std::pair<std::uint32_t, std::uint32_t>> atStart_;  // A part of saved_.
};

}  // namespace

void removeDeadStores(Editor& editor) { DeadStores(editor).run(); }

}  // namespace hotglass::opt
