// Constants: finds the parameters that only ever get one constant, and the edges never taken.
//
// It is optimistic, so it sees through loops and through branches that depend on the answer, such
// as a test of a type tag. Assumes nothing, and leaves other instructions for value numbering to
// fold. Linear: a value is lowered at most once, and only users of constants wait for that. Follows
// Wegman and Zadeck, "Constant Propagation with Conditional Branches".
#include <array>

#include "ir/arithmetic.h"
#include "ir/float_environment.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

enum class UseId : std::uint32_t {};

class Constants {
 public:
  explicit Constants(Editor& editor)
      : editor_(editor),
        function_(editor.function()),
        cells_(function_.valueCount()),
        isReached_(function_.blockCount()) {
    reached_.reserve(function_.blockCount());
  }

  void run() {
    reach(kEntry);
    for (std::size_t next = 0; next < reached_.size();) {
      const BlockId block = reached_[next++];
      for (const Value value : function_[block].insts) visit(value, block);
      while (!lowered_.empty()) revisitUsers();
    }
    for (const BlockId block : reached_) apply(block);
  }

 private:
  using Known = std::optional<std::int64_t>;

  struct Cell {
    std::int64_t bits = 0;
    UseId firstUse = kInvalid<UseId>;
    bool isConstant = false;  // So far.
  };

  // An input of an instruction that must be visited again if the input turns out to vary.
  struct Use {
    Value user;
    BlockId block;
    std::uint32_t index;
    UseId next;
  };

  Known peek(Value value) const {
    return cells_[value].isConstant ? cells_[value].bits : function_.constantOf(value);
  }

  Known read(Value user, BlockId block, std::uint32_t index) {
    const Value input = function_.input(user, index);
    Cell& cell = cells_[input];
    if (cell.isConstant) cell.firstUse = uses_.add({user, block, index, cell.firstUse});
    return peek(input);
  }

  void reach(BlockId block) {
    if (!std::exchange(isReached_[block], true)) reached_.push_back(block);
  }

  void assume(Value value, Known known) {
    cells_[value].isConstant = known.has_value();
    cells_[value].bits = known.value_or(0);
  }

  void lower(Value value) {
    if (std::exchange(cells_[value].isConstant, false)) lowered_.push_back(value);
  }

  void visit(Value value, BlockId block) {
    const Opcode op = function_[value].op;
    if (op == Jump) return visitJump(value, block);
    if (op == Branch || op == Switch) return follow(block, op, read(value, block, 0));
    if (function_[value].type == Type::Int) assume(value, evaluate(value, block));
  }

  Known evaluate(Value value, BlockId block) {
    const Inst& inst = function_[value];
    if (inst.op == Select) {
      const Known condition = read(value, block, 0);
      if (condition) return read(value, block, *condition != 0 ? 1 : 2);
      const Known first = read(value, block, 1);
      return first == read(value, block, 2) ? first : std::nullopt;
    }
    std::array<std::int64_t, 3> inputs{};
    const std::uint32_t count = inst.inputCount - (has(inst.op, MayDeopt) ? 1 : 0);
    if (count == 0 || count > inputs.size() || inst.op == Load) return std::nullopt;
    for (std::uint32_t i = 0; i < count; ++i) {
      const Known input = read(value, block, i);
      if (!input) return std::nullopt;
      inputs[i] = *input;
    }
    const Type type = function_[function_.input(value, 0)].type;
    if (dependsOnFloatEnvironment(function_, inst, type, inputs[0], inputs[1])) return std::nullopt;
    return compute(inst, type, inputs[0], inputs[1], inputs[2]);
  }

  void visitJump(Value jump, BlockId block) {
    const BlockId target = function_[block].successors[0];
    const std::vector<Value>& params = function_[target].params;
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      if (!isReached_[target]) {
        assume(params[i], read(jump, block, i));
      } else if (cells_[params[i]].isConstant && read(jump, block, i) != peek(params[i])) {
        lower(params[i]);
      }
    }
    reach(target);
  }

  void follow(BlockId block, Opcode op, Known input) {
    if (input) return reach(successorFor(function_, block, op, *input));
    for (const BlockId successor : function_[block].successors) reach(successor);
  }

  void revisitUsers() {
    const Value value = lowered_.back();
    lowered_.pop_back();
    for (UseId id = cells_[value].firstUse; id != kInvalid<UseId>; id = uses_[id].next) {
      const Use use = uses_[id];
      const Opcode op = function_[use.user].op;
      if (op == Jump) {
        lower(function_[function_[use.block].successors[0]].params[use.index]);
      } else if (has(op, Terminator)) {
        follow(use.block, op, std::nullopt);
      } else if (op != Select || evaluate(use.user, use.block) != peek(use.user)) {
        lower(use.user);
      }
    }
  }

  void apply(BlockId block) {
    for (const Value param : function_[block].params) {
      if (!cells_[param].isConstant) continue;
      editor_.replace(param, editor_.builder().constant(cells_[param].bits, function_[param].type));
    }
    const Value last = function_[block].terminator();
    const Opcode op = function_[last].op;
    if (op != Branch && op != Switch) return;
    if (const Known input = peek(function_.input(last, 0))) {
      editor_.makeJump(block, last, successorFor(function_, block, op, *input));
    }
  }

  Editor& editor_;
  Function& function_;
  IndexVector<Value, Cell> cells_;
  IndexVector<UseId, Use> uses_;
  IndexVector<BlockId, std::uint8_t> isReached_;
  std::vector<BlockId> reached_;
  std::vector<Value> lowered_;
};

}  // namespace

void propagateConstants(Editor& editor) { Constants(editor).run(); }

}  // namespace hotglass::opt
