// Instantiates vm/primitives.h with a machine that emits IR. vm/executor.h documents its interface.
#include "lang/forth/jit/builtins.h"
#include "lang/forth/vm/primitives.h"

namespace hotglass::forth {
namespace {

using ir::Opcode;

// An SSA value whose operators emit IR.
template <Opcode add, Opcode subtract, Opcode multiply, Opcode negate>
struct Number {
  ir::Builder* b = nullptr;
  Value value{};

  Number emit(Opcode op, Number other) const { return {b, b->emit(op, {value, other.value})}; }
  Number operator+(Number other) const { return emit(add, other); }
  Number operator-(Number other) const { return emit(subtract, other); }
  Number operator*(Number other) const { return emit(multiply, other); }
  Number operator/(Number other) const { return emit(Opcode::FDiv, other); }
  Number operator&(Number other) const { return emit(Opcode::And, other); }
  Number operator|(Number other) const { return emit(Opcode::Or, other); }
  Number operator^(Number other) const { return emit(Opcode::Xor, other); }
  Number operator-() const { return {b, b->emit(negate, {value})}; }
};

// Buffers a primitive's pops and pushes, so that its guards resume with the operands in place.
class StackTransaction {
 public:
  explicit StackTransaction(frontend::VirtualStack& stack) : stack_(stack) {}

  Value pop() { return stack_.peek(popCount_++)[0]; }
  void push(Value value) { results_[pushCount_++] = value; }

  // Replaces items in place, so that one whose value is unchanged is not stored again.
  void commit() {
    for (; popCount_ > pushCount_; --popCount_) stack_.pop();
    for (int i = 0; i < pushCount_; ++i) {
      const frontend::Item item{results_[i], kInvalid<Value>};
      i < popCount_ ? stack_.replace(popCount_ - 1 - i, item) : stack_.push(item);
    }
  }

 private:
  static constexpr int kMaxResults = 6;

  frontend::VirtualStack& stack_;
  int popCount_ = 0;
  int pushCount_ = 0;
  std::array<Value, kMaxResults> results_{};
};

class PrimitiveEmitter {
 public:
  using Cell = Number<Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Neg>;
  using Float = Number<Opcode::FAdd, Opcode::FSub, Opcode::FMul, Opcode::FNeg>;

  PrimitiveEmitter(IrBuilder& b, const Instruction& instruction)
      : b_(b), instruction_(instruction), data_(b.getState().data), floats_(b.getState().floats) {}

  void commit() {
    data_.commit();
    floats_.commit();
    if (mayHaveStoredToStack_) evictItems(b_);
  }

  Cell pop() { return {&b_, data_.pop()}; }
  void push(Cell item) { data_.push(item.value); }
  Float popFloat() { return {&b_, floats_.pop()}; }
  void pushFloat(Float item) { floats_.push(item.value); }
  Cell returnItem(int depth) const { return {&b_, getReturnItem(b_, depth)}; }
  void pushReturn(Cell item) { pushReturnItem(b_, item.value); }
  Cell popReturn() {
    const Cell item = returnItem(0);
    b_.getState().slots.returnItems.pop_back();
    return item;
  }

  bool require(Cell flag, std::int64_t code) {
    b_.emitGuard(flag.value,
                 {code == kDivisionByZero ? "the divisor is not zero" : "the quotient fits"});
    return true;
  }
  bool speculate(Cell flag) {
    if (const auto constant = b_.function().constantOf(flag.value)) return *constant != 0;
    const bool hasFeedback = b_.getFrame().pendingWord == kInvalid<WordId>;
    if (!hasFeedback || instruction_.feedback.division.hasFailedSpeculation) return false;
    b_.emitGuard(flag.value,
                 {"the operands are in the profiled range", ir::DeoptKind::Speculation});
    return true;
  }
  Cell speculateConstant(Cell item) {
    const std::int64_t divisor = instruction_.feedback.division.divisor.getOnlyValue().value_or(0);
    if (divisor == 0 || b_.function().isConstant(item.value)) return item;
    b_.emitGuard(b_.compare(Condition::Equal, item.value, divisor),
                 {"the divisor has the profiled value", ir::DeoptKind::Speculation});
    return constant(divisor);
  }

  Cell constant(std::int64_t value) const { return {&b_, b_.constant(value)}; }
  Cell select(Cell flag, Cell ifTrue, Cell ifFalse) const {
    return {&b_, b_.select(flag.value, ifTrue.value, ifFalse.value)};
  }
  static Cell shiftLeft(Cell a, Cell count) { return a.emit(Opcode::Shl, count); }
  static Cell shiftRight(Cell a, Cell count) { return a.emit(Opcode::Shr, count); }
  static Cell shiftRightUnsigned(Cell a, Cell count) { return a.emit(Opcode::ShrU, count); }
  static Cell mulHigh(Cell a, Cell b) { return a.emit(Opcode::MulHigh, b); }
  static Cell mulHighUnsigned(Cell a, Cell b) { return a.emit(Opcode::MulHighU, b); }
  static Cell quotient(Division division, Cell a, Cell b) {
    if (division == Division::Unsigned) return a.emit(Opcode::DivU, b);
    return a.emit(division == Division::Floored ? Opcode::DivFloor : Opcode::Div, b);
  }
  static Cell remainder(Division division, Cell a, Cell b) {
    if (division == Division::Unsigned) return a.emit(Opcode::RemU, b);
    return a.emit(division == Division::Floored ? Opcode::RemFloor : Opcode::Rem, b);
  }
  Cell wideQuotient(Cell low, Cell high, Cell divisor) const {
    return {&b_, b_.emit(Opcode::DivWideU, {low.value, high.value, divisor.value})};
  }
  Cell compare(Condition condition, Cell a, Cell b) const {
    return -Cell{&b_, b_.compare(condition, a.value, b.value)};
  }
  Cell compareFloats(Condition condition, Float a, Float b) const {
    return -Cell{&b_, b_.emit(Opcode::FCompare, condition, {a.value, b.value})};
  }

  Cell load(ir::Width width, Cell address) const {
    return {&b_, b_.load(Type::Int, b_.classifyAccess(address.value, width), address.value)};
  }
  Float loadFloat(Cell address) const {
    return {&b_, b_.load(Type::Float, b_.classifyAccess(address.value), address.value)};
  }
  void store(ir::Width width, Cell address, auto item) {
    const ir::Access access = b_.classifyAccess(address.value, width);
    b_.store(access, item.value, address.value);
    mayHaveStoredToStack_ = b_.isDataStackExposed && access.flags == ir::MemoryFlags::MayFault;
  }
  void storeFloat(Cell address, Float item) { store(ir::Width::Whole, address, item); }

  Float toFloat(Cell a) const { return {&b_, b_.emit(Opcode::IntToFloat, {a.value})}; }
  Cell toCell(Float a) const { return {&b_, b_.emit(Opcode::FloatToInt, {a.value})}; }
  Float absolute(Float a) const { return {&b_, b_.emit(Opcode::FAbs, {a.value})}; }
  Float squareRoot(Float a) const { return {&b_, b_.emit(Opcode::FSqrt, {a.value})}; }
  Float round(ir::Rounding rounding, Float a) const {
    if (codegen::capabilitiesOf(b_.vm.jit().options().codegen.cpu).rounds)
      return {&b_, b_.round(rounding, a.value)};
    if (rounding == ir::Rounding::Down) return apply(::floor, a);
    return rounding == ir::Rounding::TowardZero ? apply(::trunc, a) : apply(::nearbyint, a);
  }
  Float apply(UnaryMaths function, Float a) const {
    return callPure(b_.address(function), {a.value});
  }
  Float apply(BinaryMaths function, Float a, Float b) const {
    return callPure(b_.address(function), {a.value, b.value});
  }

 private:
  Float callPure(Value target, ir::Values arguments) const {
    return {&b_, b_.callPure(infoOf(instruction_.op).name, Type::Float, target, arguments)};
  }

  IrBuilder& b_;
  const Instruction& instruction_;
  StackTransaction data_;
  StackTransaction floats_;
  bool mayHaveStoredToStack_ = false;
};

}  // namespace

void translatePrimitive(IrBuilder& b, const Instruction& instruction) {
  PrimitiveEmitter emitter(b, instruction);
  performInline(emitter, instruction.op);
  emitter.commit();
}

}  // namespace hotglass::forth
