#include "lang/brainfuck/bytecode/simplify_blocks.h"

#include <algorithm>
#include <span>

namespace hotglass::brainfuck {
namespace {

using Kind = Op::Kind;

// Longer runs are split, since one polynomial with too many terms fails the whole run.
constexpr std::size_t kMaxRun = 24;

class BlockSimplifier {
 public:
  explicit BlockSimplifier(const Dialect& dialect) : dialect_(dialect) {}

  std::vector<Op> rewrite(std::span<const Op> body) {
    ops_.reserve(body.size());
    while (!body.empty()) {
      std::size_t length = 0;
      while (length < kMaxRun && body[length].isArithmetic()) ++length;
      length == 0 ? copyOp(body.front()) : rewriteRun(body.first(length));
      body = body.subspan(std::max<std::size_t>(length, 1));
    }
    return std::move(ops_);
  }

 private:
  // A cell's value after a run, in terms of the cell values before it.
  struct Result {
    std::int32_t offset;
    const Polynomial* value;
    const Op* origin;
  };

  struct Constant {
    std::int32_t offset;
    std::uint32_t value;
  };

  void invalidateIf(FunctionRef<bool(std::int32_t offset)> isInvalid) {
    std::erase_if(known_, [&](const Constant& each) { return isInvalid(each.offset); });
  }

  void copyOp(const Op& op) {
    ops_.push_back(op);
    if (op.kind == Kind::Read)
      invalidateIf([&](std::int32_t offset) { return offset == op.offset; });
    if (op.kind != Kind::Enter) return;
    for (Constant& each : known_) each.offset -= op.offset;
    invalidateIf(
        [&](std::int32_t offset) { return offset == 0 || !op.loop->preservesCell(offset); });
    known_.push_back({0, 0});
  }

  void rewriteRun(std::span<const Op> run) {
    const std::uint32_t mask = dialect_.cellMask();
    cells_.clear();
    for (const auto& [offset, value] : known_)
      cells_.set(offset, Polynomial::constant(value, mask));
    for (const Op& op : run) executeSymbolically(op, cells_, 0, mask);

    const std::size_t start = ops_.size();
    if (!emitResults(run, start) || ops_.size() - start >= run.size()) {
      ops_.resize(start);
      ops_.insert(ops_.end(), run.begin(), run.end());
    }

    known_.clear();
    for (const auto& [offset, value] : cells_) {
      const std::optional<std::uint32_t> constant = value.asConstant();
      if (constant && known_.size() < kMaxRun) known_.push_back({offset, *constant});
    }
  }

  bool isUnchanged(std::int32_t offset, const Polynomial& value) const {
    const auto before = std::ranges::find(known_, offset, &Constant::offset);
    return before != known_.end() ? value.asConstant() == before->value
                                  : value == Polynomial::cell(offset, dialect_.cellMask());
  }

  // Writes each cell after all of its readers. Returns false on a dependency cycle, as in a swap.
  bool emitResults(std::span<const Op> run, std::size_t start) {
    pending_.clear();
    for (const auto& [offset, value] : cells_) {
      if (!value.isKnown()) return false;
      if (isUnchanged(offset, value)) continue;
      const auto origin = std::ranges::find(run, offset, &Op::offset);
      pending_.push_back({offset, &value, origin == run.end() ? &run.back() : &*origin});
    }
    while (!pending_.empty()) {
      const auto next = std::ranges::find_if(pending_, [&](const Result& result) {
        return std::ranges::none_of(pending_, [&](const Result& other) {
          return &other != &result && other.value->dependsOn(result.offset);
        });
      });
      if (next == pending_.end()) return false;
      if (!joinLastReader(*next, start)) emit(*next);
      pending_.erase(next);
    }
    return true;
  }

  // A constant can be stored by the last operation that reads the cell.
  bool joinLastReader(const Result& result, std::size_t start) {
    const std::optional<std::uint32_t> constant = result.value->asConstant();
    for (std::size_t i = ops_.size(); constant && i-- > start;) {
      Op& op = ops_[i];
      if (!op.hasSource() || op.product.source != result.offset) continue;
      op.kind = op.overwrites() ? Kind::Move : Kind::Drain;
      op.sourceValue = dialect_.signExtend(*constant);
      return true;
    }
    return false;
  }

  void emit(const Result& result) {
    Op op{Kind::Set, result.origin->length, result.origin->position, result.offset};
    std::uint32_t ownFactor = 0;
    for (const Polynomial::Term& term : result.value->terms()) {
      const std::uint32_t coefficient = dialect_.signExtend(term.coefficient);
      if (!term.isLinear()) op.value = coefficient;
      if (term.isLinear() && term.getFirstCell() == result.offset) ownFactor = coefficient;
    }

    // The first operation keeps or overwrites the old value, and adds the constant term.
    const std::size_t first = ops_.size();
    const auto emitProduct = [&](std::int32_t source, std::uint32_t factor) {
      op.kind = ops_.size() == first && ownFactor != 1 ? Kind::Copy : Kind::AddProduct;
      op.product = {source, factor};
      ops_.push_back(op);
      op.value = 0;
    };
    if (ownFactor > 1) emitProduct(result.offset, ownFactor);
    for (const Polynomial::Term& term : result.value->terms()) {
      if (!term.isLinear() || term.getFirstCell() == result.offset) continue;
      emitProduct(term.getFirstCell(), dialect_.signExtend(term.coefficient));
    }
    if (ops_.size() > first) return;
    op.kind = ownFactor == 1 ? Kind::Add : Kind::Set;
    ops_.push_back(op);
  }

  const Dialect& dialect_;
  std::vector<Op> ops_;
  std::vector<Constant> known_;  // Before the run.
  Substitution cells_;
  std::vector<Result> pending_;
};

}  // namespace

void simplifyBlocks(Loop& loop, Program& program) {
  if (std::exchange(loop.wasSimplified, true) || loop.body.size() <= 2) return;
  if (!program.getIdioms().isEnabled(Idiom::BlockSimplification)) return;
  std::vector<Op> body = BlockSimplifier(program.dialect()).rewrite(loop.body);
  if (body.size() == loop.body.size()) return;
  program.getIdioms().recordHit(Idiom::BlockSimplification);
  loop.size -= loop.body.size() - body.size();
  loop.originalBody = std::exchange(loop.body, std::move(body));
  loop.linkInnerLoops();
}

}  // namespace hotglass::brainfuck
