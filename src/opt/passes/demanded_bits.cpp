// Demanded bits: removes masks and extensions whose users never look at the bits that they change,
// and turns the masks that are left into extensions where they can be.
//
// Values change in bits that nobody reads, so no range holds afterward and this must run late. One
// backward sweep, in which a back edge demands everything.
#include "ir/arithmetic.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr std::uint64_t kAllBits = UINT64_MAX;

class DemandedBits {
 public:
  explicit DemandedBits(Editor& editor)
      : editor_(editor), function_(editor.function()), demanded_(function_.valueCount()) {}

  void run() {
    const std::span<const BlockId> blocks = editor_.blocks();
    for (std::size_t i = blocks.size(); i-- > 0;) {
      const std::vector<Value>& insts = function_[blocks[i]].insts;
      for (std::size_t j = insts.size(); j-- > 0;) {
        function_[insts[j]].op == Jump ? visitJump(blocks[i]) : visit(insts[j]);
      }
    }
  }

 private:
  void demand(Value user, int index, std::uint64_t bits) {
    demanded_[function_.input(user, index)] |= bits;
  }

  void visitJump(BlockId block) {
    const BlockId target = function_[block].successors[0];
    const bool isBackEdge = editor_.cfg().isBackEdge(block, target);
    for (std::size_t i = 0; i < function_[target].params.size(); ++i) {
      demanded_[editor_.arguments(block)[i]] |=
          isBackEdge ? kAllBits : demanded_[function_[target].params[i]];
    }
  }

  void visit(Value value) {
    const Inst& inst = function_[value];
    const std::uint64_t bits = demanded_[value];
    const std::uint64_t withCarries = bits == 0 ? 0 : kAllBits >> std::countl_zero(bits);
    switch (inst.op) {
      case And: return visitAnd(value);
      case Extend:
        if (bits <= maskOf(inst.width())) editor_.replace(value, function_.input(value, 0));
        return demand(value, 0, withCarries & maskOf(inst.width()));
      case Add:
      case Sub:
      case Mul:
      case Neg:
      case Or:
      case Xor:
        for (const Value input : function_.inputs(value)) demanded_[input] |= withCarries;
        return;
      case Shl:
      case Store:
        demand(value, 0, inst.op == Shl ? withCarries : kAllBits);
        return demand(value, 1, inst.op == Shl ? kAllBits : maskOf(inst.width()));
      default:
        for (const Value input : function_.inputs(value)) demanded_[input] = kAllBits;
    }
  }

  void visitAnd(Value value) {
    const std::uint64_t bits = demanded_[value];
    const auto mask = function_.constantOf(function_.input(value, 1));
    demand(value, 0, bits & mask.value_or(-1));
    demand(value, 1, bits);
    if (!mask) return;
    if ((bits & ~*mask) == 0) return editor_.replace(value, function_.input(value, 0));
    for (const Width width : {Width::U8, Width::U16, Width::U32}) {
      if (static_cast<std::uint64_t>(*mask) != maskOf(width)) continue;
      function_[value].op = Extend;
      function_[value].detail = static_cast<std::uint8_t>(width);
      function_[value].inputCount = 1;
    }
  }

  Editor& editor_;
  Function& function_;
  IndexVector<Value, std::uint64_t> demanded_;
};

}  // namespace

void narrowToDemandedBits(Editor& editor) { DemandedBits(editor).run(); }

}  // namespace hotglass::opt
