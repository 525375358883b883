// Builds a function in SSA form. Builder appends instructions and folds them as they arrive, and
// SsaBuilder adds mutable variables.
//
// In a function that a Module or a Jit has created, each call is checked. A mistake throws
// InvalidIrError, which names the instruction.
#pragma once

#include <bit>
#include <initializer_list>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "function.hpp"
#include "signature.hpp"

namespace hotglass::ir {

// A list of values as an argument, written in braces or held in a container.
struct Values : std::span<const Value> {
  using std::span<const Value>::span;
  Values(std::span<const Value> values) : std::span<const Value>(values) {}
  Values(std::initializer_list<Value> values) : std::span<const Value>(values) {}
};

// The two new blocks that a branch leads to.
struct BranchTargets {
  BlockId ifTrue;
  BlockId ifFalse;
};

class Builder {
 public:
  // Instructions go to the entry block until switchToBlock().
  explicit Builder(Function& function) : function_(function) {}
  Builder(const Builder&) = default;
  virtual ~Builder() = default;

  Function& function() const { return function_; }

  // Blocks

  BlockId block() const { return block_; }
  BlockId createBlock() { return function_.addBlock(); }
  void switchToBlock(BlockId block) {
    if (function_.isChecked) checkBlock(block);
    block_ = block;
  }
  Value appendBlockParam(BlockId block, Type type = Type::Int);

  // Whether the current block has its terminator, so that nothing more can be appended to it.
  bool isTerminated() const;

  // Source positions. Each applies to the instructions that follow.

  OriginId origin() const { return origin_; }
  void setOrigin(OriginId origin) { origin_ = origin; }
  OriginId setPosition(std::uint64_t position, OriginId inlinedAt = kInvalid<OriginId>);
  OriginId setPosition(SourceRange range, OriginId inlinedAt = kInvalid<OriginId>) {
    return setPosition(range.toPosition(), inlinedAt);
  }

  // Any instruction

  // Appends `inst` unless it folds. Returns its value, which is kInvalid if it has no result and
  // was folded away.
  Value emit(Inst inst, Values inputs);
  Value append(Inst inst, Values inputs);  // Never folds.

  // For an opcode whose result type follows from its signature and `inputs`.
  Value emit(Opcode op, Values inputs);
  Value emit(Opcode op, Width width, Values inputs);
  Value emit(Opcode op, Condition condition, Values inputs);
  Value emit(Opcode op, FloatLane lane, Values inputs);

  // Constants and addresses

  Value constant(std::int64_t bits, Type type = Type::Int) {
    return function_.floating(Opcode::Const, type, bits);
  }

  // Rounds `value` to the format of `type`, or of `lane` if `type` is a vector.
  Value floatConstant(double value, Type type = Type::Float, FloatLane lane = FloatLane::F64);

  // An address in this process. An object file must use symbolAddress() instead.
  template <class T>
  Value address(T* pointer) {
    return constant(reinterpret_cast<std::intptr_t>(pointer));
  }

  // The address of a module's function or data, or of an imported symbol.
  Value symbolAddress(std::string_view name);

  Value context() { return function_.floating(Opcode::Context, Type::Int); }

  // Returns the address of `bytes` bytes in the stack frame, aligned to 16.
  Value createStackSlot(std::uint32_t bytes);

  // Arithmetic. emit() reaches the other opcodes.

  Value add(Value a, Value b) { return emit(Opcode::Add, {a, b}); }
  Value sub(Value a, Value b) { return emit(Opcode::Sub, {a, b}); }
  Value mul(Value a, Value b) { return emit(Opcode::Mul, {a, b}); }
  Value bitAnd(Value a, Value b) { return emit(Opcode::And, {a, b}); }
  Value bitOr(Value a, Value b) { return emit(Opcode::Or, {a, b}); }
  Value bitXor(Value a, Value b) { return emit(Opcode::Xor, {a, b}); }
  Value add(Value a, std::int64_t b) { return add(a, createConstantLike(a, b)); }
  Value compare(Condition condition, Value a, Value b) {
    return emit(Opcode::Compare, condition, {a, b});
  }
  Value compare(Condition condition, Value a, std::int64_t b) {
    return compare(condition, a, createConstantLike(a, b));
  }
  Value isZero(Value a) { return compare(Condition::Equal, a, 0); }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return emit(Opcode::Select, {condition, ifTrue, ifFalse});
  }
  Value round(Rounding rounding, Value a, FloatLane lane = FloatLane::F64);

  // Conversions between any two scalar types

  // These convert the number. They differ in whether an integer operand or result is signed.
  Value convert(Type type, Value a);
  Value convertUnsigned(Type type, Value a);

  // Reinterprets the bits of `a` as a type of the same size.
  Value bitCast(Type type, Value a);

  // Vectors

  // Fills each lane with the integer or with the bits of the float.
  Value splat(Type type, Width lane, Value a);

  // Returns the lane at `index` as a scalar of `type`. An integer is extended as `lane` says.
  Value extractLane(Type type, Width lane, Value vector, int index);

  // These return all ones in each lane where `condition` holds, and zero in the others.
  Value compareLanes(Condition condition, Width lane, Value a, Value b);
  Value compareLanes(Condition condition, FloatLane lane, Value a, Value b);

  // Takes each bit from `ifSet` where `mask` has a one, and from `ifClear` elsewhere.
  Value blend(Value mask, Value ifSet, Value ifClear) {
    return emit(Opcode::VBitSelect, {mask, ifSet, ifClear});
  }

  // Memory

  Value load(Type type, Access access, Value base, std::int64_t offset = 0);
  void store(Access access, Value value, Value base, std::int64_t offset = 0);

  // Calls

  // These call a C function, and return its result or kInvalid. Narrow integers are extended, and
  // a variadic Float32 is promoted, as the calling convention requires.
  Value call(const FunctionDeclaration& callee, Values arguments);
  Value callIndirect(const Signature& signature, Value target, Values arguments);

  // Calls a C function that has no side effects and is defined for all arguments, so that the
  // optimizer may move, merge or delete the call.
  Value callPure(std::string_view name, Type result, Value target, Values arguments);

  // The general form, which returns all results. A callee that may deoptimize or inspect the stack
  // needs the `state` in which this frame waits: without the arguments or the results.
  std::vector<Value> call(const Callee& callee, Value target, Values arguments,
                          Value state = kInvalid<Value>);

  // Appends the entry block's parameters and sets the function's result. Returns the parameters'
  // values, with narrow integers extended.
  std::vector<Value> applySignature(const Signature& signature);

  // Deoptimization

  // For a function without a frame schema. `caller` is the frame state of the frame that this one
  // is inlined into. The values are Int, Float, or Int32, which is saved sign-extended.
  Value frameState(std::int64_t resumePoint, Values values, Value caller = kInvalid<Value>);

  // For frontend::FrameStateWriter. `inputs` starts with the caller's frame state, if any.
  Value frameState(const FrameStateDescriptor& descriptor, Values inputs);

  // Any of these may deoptimize when it need not, so resuming from `state` must always be correct.
  void guard(Value condition, Value state, DeoptReason reason);
  Value checked(Opcode op, Value a, Value b, Value state, DeoptReason reason);
  void poll(Value state);

  // Terminators

  void jump(BlockId target, Values arguments = {});
  BranchTargets branch(Value condition, BranchProbability probability = BranchProbability::Unknown);

  // Returns a new block for each index from 0 to `caseCount` - 1, and then one for other indices.
  std::vector<BlockId> emitSwitch(Value index, std::size_t caseCount);

  void ret(Values results = {});
  void deopt(Value state, DeoptReason reason);

 protected:
  // Called after the current block has got a terminator with these successors.
  virtual void recordEdges(std::span<const BlockId> /*successors*/) {}

  void checkBlock(BlockId block) const;

  // Returns Void if there is no such value.
  Type getType(Value value) const {
    return indexOf(value) < function_.valueCount() ? function_[value].type : Type::Void;
  }

 private:
  void checkInstruction(const Inst& inst, Values inputs) const;
  Value place(Inst inst, Values inputs);
  void setSuccessors(std::vector<BlockId> successors);
  Type inferResultType(Opcode op, Values inputs) const;
  Value createConstantLike(Value model, std::int64_t bits) {
    return constant(bits, getType(model) == Type::Int32 ? Type::Int32 : Type::Int);
  }
  Value emitConversion(Type type, Value a, bool isSigned);
  Value extendToAbi(Value value, AbiType type);
  Value callWithSignature(Callee callee, const Signature& signature, Value target,
                          Values arguments);

  Function& function_;
  BlockId block_ = kEntry;
  OriginId origin_ = kInvalid<OriginId>;
};

enum class Variable : std::uint32_t {};

// Turns mutable variables into SSA values and block parameters, by the algorithm of Braun et al.,
// "Simple and Efficient Construction of Static Single Assignment Form" (CC 2013).
class SsaBuilder : public Builder {
 public:
  // `function` must have no terminator yet.
  explicit SsaBuilder(Function& function) : Builder(function) {}
  SsaBuilder(const SsaBuilder&) = delete;

  // The variable is zero wherever no definition reaches. A use searches back to a definition or to
  // the entry, so a local variable should come from createVariable() where its scope begins.
  Variable declareVariable(Type type = Type::Int);

  // Declares a variable of the type of `initialValue`, and defines it.
  Variable createVariable(Value initialValue);

  void defineVariable(Variable variable, Value value);
  Value useVariable(Variable variable);

  // Promises that no more jumps will go to `block`. This is optional: it lets constants fold across
  // the block's entry during construction. The targets of a branch or a switch are already sealed.
  void sealBlock(BlockId block);

  // Seals every block, and adds the variables' parameters and jump arguments to the function. A
  // Module or a Jit calls this itself.
  void finish();

 protected:
  void recordEdges(std::span<const BlockId> successors) override;

 private:
  struct BlockState {
    std::vector<BlockId> predecessors;
    bool isSealed = false;
  };

  struct VariableParam {
    BlockId block;
    Variable variable;
    Value value;
  };

  BlockState& getState(BlockId block);
  Value findValue(Variable variable, BlockId block);
  void checkVariable(Variable variable) const;

  IndexVector<Variable, Type> types_;
  IndexVector<BlockId, BlockState> blocks_;
  std::vector<VariableParam> params_;  // finish() appends them to their blocks.

  // The latest value of a variable in a block. The key holds both indices.
  std::unordered_map<std::uint64_t, Value> definitions_;
};

// The reason that a poll gives.
inline constexpr DeoptReason kPollReason{"no request to stop is pending", DeoptKind::Poll};

}  // namespace hotglass::ir
