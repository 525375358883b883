// Strength reduction: turns a multiple of an induction variable, with the invariants that are added
// to it, into an induction variable of its own.
//
// Wrapping arithmetic is a ring, so no overflow matters. Assumes that invariants have been hoisted.
// Applies to innermost loops, in one sweep of each.
#include "ir/fold/fold.h"
#include "opt/analysis/loops.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxNewVariables = 4;  // Each takes a register.
constexpr std::size_t kMaxTerms = 32;

class Strength {
 public:
  Strength(Editor& editor, const LoopView& loop)
      : editor_(editor), function_(editor.function()), loop_(loop) {}

  void run() {
    const std::vector<Value>& params = function_[loop_.header].params;
    for (std::size_t i = 0; i < params.size() && terms_.size() < kMaxTerms; ++i) {
      const Value step = loop_.stepOf(i);
      if (step != kInvalid<Value>) terms_.push_back({params[i], {loop_.startOf(i), step}});
    }
    if (terms_.empty()) return;
    for (const BlockId block : loop_.blocks()) {
      const bool isRegular = loop_.runsEveryRound(block);
      for (const Value value : function_[block].insts) {
        if (!isRegular || !derive(value)) noteUses(value);
      }
    }
    int added = 0;
    for (const Term& term : terms_) {
      if (term.hasMultiply && term.isUsed && added++ < kMaxNewVariables) reduce(term);
    }
  }

 private:
  struct Progression {
    Value start;
    Value step;
  };

  // A linear function of one induction variable.
  struct Term {
    Value value;
    Progression variable;
    int source = -1;  // The term that this one applies `operand` to, unless it is the variable.
    Value operand = kInvalid<Value>;
    bool hasMultiply = false;
    bool isUsed = false;  // By anything but another term.
  };

  int find(Value value) const {
    const auto found = std::ranges::find(terms_, value, &Term::value);
    return found == terms_.end() ? -1 : static_cast<int>(found - terms_.begin());
  }

  bool derive(Value value) {
    const Opcode op = function_[value].op;
    if ((op != Add && op != Mul && op != Shl) || terms_.size() >= kMaxTerms) return false;
    for (int side = 0; side < (op == Shl ? 1 : 2); ++side) {
      const int source = find(function_.input(value, side));
      const Value operand = function_.input(value, 1 - side);
      if (source < 0 || !loop_.isInvariant(operand)) continue;
      // Neighbours can share one variable.
      const bool isNeighbour =
          op == Add && isOffset(function_.constantOf(operand).value_or(INT64_MAX));
      if (isNeighbour && terms_[source].hasMultiply) return false;
      terms_.push_back({value, {}, source, operand, op == Mul || terms_[source].hasMultiply});
      return true;
    }
    return false;
  }

  void noteUses(Value user) {
    for (const Value input : function_.inputs(user)) {
      const Opcode op = function_[input].op;
      if (op != Add && op != Mul && op != Shl) continue;
      if (const int term = find(input); term >= 0) terms_[term].isUsed = true;
    }
  }

  Progression build(Builder& b, const Term& term) const {
    if (term.source < 0) return term.variable;
    const Progression source = build(b, terms_[term.source]);
    const Opcode op = function_[term.value].op;
    const Value start = b.emit(op, {source.start, term.operand});
    return {start, op == Add ? source.step : b.emit(op, {source.step, term.operand})};
  }

  void reduce(const Term& term) {
    const OriginId origin = function_[term.value].origin;
    Progression progression{};
    editor_.buildAtEnd(loop_.preheader, origin,
                       [&](Builder& b) { return (progression = build(b, term)).start; });
    const Value param = function_.addParam(loop_.header, Type::Int);
    const Value next = editor_.buildAtEnd(
        loop_.latch, origin, [&](Builder& b) { return b.add(param, progression.step); });
    editor_.addArguments(loop_.preheader, {progression.start});
    editor_.addArguments(loop_.latch, {next});
    editor_.replace(term.value, param);
  }

  Editor& editor_;
  Function& function_;
  const LoopView& loop_;
  std::vector<Term> terms_;
};

}  // namespace

void reduceStrength(Editor& editor) {
  const IndexVector<Value, BlockId> homes = editor.findHomes();
  for (const Loop& loop : editor.cfg().loops()) {
    if (!loop.isInnermost) continue;
    const LoopView view(editor, homes, loop);
    if (view.isSimple() && !hasCalls(editor.function(), view.blocks()))
      Strength(editor, view).run();
  }
}

}  // namespace hotglass::opt
