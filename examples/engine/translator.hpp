// Translates Mini's bytecode to IR, by running it on a stack of variables instead of numbers.
#pragma once

#include "parser.hpp"

inline ir::Type toIr(Type type) { return type == Float ? ir::Type::Float : ir::Type::Int; }

inline ir::Signature getSignature(const Function& function) {
  ir::Signature signature{{}, toIr(function.result)};
  for (const Type type : function.parameters) signature.parameters.emplace_back(toIr(type));
  return signature;
}

class Translator {
 public:
  Translator(ir::SsaBuilder& builder, const Program& program) : b_(builder), program_(program) {}
  virtual ~Translator() = default;

  // Translates the instructions from `start` to `end`, given the stack at `start`.
  void translate(size_t start, size_t end, ir::Values stack) {
    for (const Value value : stack) push(value);
    for (pc_ = start; pc_ <= end; ++pc_) {
      const bool isLoop = pc_ < end && program_.code[pc_].op == Op::Loop;
      if (!b_.isTerminated() && (isLoop || labels_.contains(pc_))) jumpTo(pc_);
      if (const auto label = labels_.find(pc_); label != labels_.end()) {
        b_.switchToBlock(label->second.first);
        stack_ = label->second.second;
      }
      if (pc_ < end && !b_.isTerminated()) translate(program_.code[pc_]);
    }
  }

 protected:
  // `condition` is true unless the program has an error. The operands are still on the stack.
  virtual void emitCheck(Value condition, const char* text) = 0;
  virtual Value emitCall(const Function& callee) = 0;

  virtual void emitBranch(const Instruction& branch) {
    const auto targets = b_.branch(pop(1)[0], branch.profile.getProbability());
    b_.switchToBlock(targets.ifFalse);
    jumpTo(branch.operand);
    b_.switchToBlock(targets.ifTrue);
  }

  void jumpTo(size_t pc) {
    if (!labels_.contains(pc)) labels_[pc] = {b_.createBlock(), stack_};
    b_.jump(labels_[pc].first);
  }

  void push(Value value) { stack_.push_back(b_.createVariable(value)); }
  std::vector<Value> pop(size_t count) {
    std::vector<Value> values = peek(count);
    stack_.resize(stack_.size() - count);
    return values;
  }
  std::vector<Value> peek(size_t count) {
    std::vector<Value> values;
    for (; count > 0; --count) values.push_back(b_.useVariable(stack_[stack_.size() - count]));
    return values;
  }

  ir::SsaBuilder& b_;
  const Program& program_;
  size_t pc_ = 0;
  std::vector<ir::Variable> stack_;

 private:
  void translate(const Instruction& instruction) {
    const int64_t operand = instruction.operand;
    b_.setPosition(instruction.range);
    switch (instruction.op) {
      case Op::Entry:
      case Op::Loop: return;
      case Op::Const: return push(b_.constant(operand, toIr(instruction.types[0])));
      case Op::Get: return push(b_.useVariable(stack_[operand]));
      case Op::Set: return b_.defineVariable(stack_[operand], pop(1)[0]);
      case Op::Pop: return stack_.resize(stack_.size() - operand);
      case Op::Jump: return jumpTo(operand);
      case Op::Branch: return emitBranch(instruction);
      case Op::Call: return push(emitCall(program_.functions[operand]));
      case Op::Return: return b_.ret(pop(1));
      default: return push(emitBuiltin(program_.functions[operand]));
    }
  }

  Value emitBuiltin(const Function& builtin) {
    const std::vector<Value> inputs = peek(builtin.parameters.size());
    if (builtin.op != Op::Math) {
      const Value length = b_.load(ir::Type::Int, {ir::Alias::Immutable}, inputs[0]);
      emitCheck(b_.compare(Condition::Below, inputs[1], length), "index < length");
    } else if (builtin.opcode == Opcode::Div || builtin.opcode == Opcode::Rem) {
      emitCheck(b_.compare(Condition::Greater, inputs[1], 0), "divisor > 0");
    }
    pop(inputs.size());
    if (builtin.op == Op::Math) return b_.emit(builtin.opcode, builtin.condition, inputs);
    const ir::Access element{static_cast<ir::Alias>(builtin.result)};  // An alias class per type.
    const Value address = b_.add(inputs[0], b_.mul(inputs[1], b_.constant(8)));
    if (builtin.op == Op::Load) return b_.load(toIr(builtin.result), element, address, 8);
    return b_.store(element, inputs[2], address, 8), inputs[2];
  }

  std::map<size_t, std::pair<ir::BlockId, std::vector<ir::Variable>>> labels_;
};
