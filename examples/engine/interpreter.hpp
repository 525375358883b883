// Mini's interpreter. Its frames are data, so a deoptimization can rebuild them.
#pragma once

#include "parser.hpp"

class Interpreter {
 public:
  explicit Interpreter(Program& program) : program_(program) {}
  virtual ~Interpreter() = default;

  int64_t runMain() {
    frames_ = {{program_.functions.back().start, 0}};
    while (!frames_.empty()) step(program_.code[frames_.back().pc++]);
    return pop();
  }

 protected:
  struct Frame {
    size_t pc, base;  // `base` is the index in stack_ of its first variable.
  };

  // Called at the start of each function and of each iteration.
  virtual void reachEntryPoint(size_t /*pc*/) {}

  void returnValue(int64_t result) {
    stack_.resize(frames_.back().base);
    stack_.push_back(result);
    frames_.pop_back();
  }

  Program& program_;
  std::vector<Frame> frames_;
  std::vector<int64_t> stack_;  // Floats are held as their bits.

 private:
  int64_t pop() {
    const int64_t value = stack_.back();
    stack_.pop_back();
    return value;
  }

  int64_t& popElement() {
    const int64_t index = pop();
    auto* array = reinterpret_cast<int64_t*>(pop());
    if (index < 0 || index >= array[0]) fail("index < length");
    return array[index + 1];
  }

  void step(Instruction& instruction) {
    Frame& frame = frames_.back();
    const int64_t operand = instruction.operand;
    switch (instruction.op) {
      case Op::Entry:
      case Op::Loop: return reachEntryPoint(frame.pc - 1);
      case Op::Const: return stack_.push_back(operand);
      case Op::Get: return stack_.push_back(stack_[frame.base + operand]);
      case Op::Set: stack_[frame.base + operand] = pop(); return;
      case Op::Pop: return stack_.resize(stack_.size() - operand);
      case Op::Load: return stack_.push_back(popElement());
      case Op::Store: return stack_.push_back(popElement() = pop());  // pop() is called first.
      case Op::Jump: frame.pc = operand; return;
      case Op::Branch:
        instruction.profile.record(stack_.back() != 0);
        if (pop() == 0) frame.pc = operand;
        return;
      case Op::Math: {
        const Function& builtin = program_.functions[operand];
        const int64_t right = pop(), left = builtin.parameters.size() == 2 ? pop() : right;
        return stack_.push_back(compute(builtin, left, right));
      }
      case Op::Call: return call(program_.functions[operand]);
      case Op::Return: return returnValue(pop());
    }
  }

  void call(const Function& callee) {
    if (frames_.size() > 1'000'000) fail("call depth < 1000000");
    if (callee.address == nullptr) {
      frames_.push_back({callee.start, stack_.size() - callee.parameters.size()});
    } else if (int64_t& top = stack_.back(); callee.parameters[0] == Float) {
      top = reinterpret_cast<int64_t (*)(double)>(callee.address)(std::bit_cast<double>(top));
    } else {
      top = reinterpret_cast<int64_t (*)(int64_t)>(callee.address)(top);
    }
  }

  static int64_t compute(const Function& builtin, int64_t a, int64_t b) {
    const auto x = std::bit_cast<double>(a), y = std::bit_cast<double>(b);
    switch (builtin.opcode) {
      case Opcode::Add: return a + static_cast<std::uint64_t>(b);
      case Opcode::Sub: return a - static_cast<std::uint64_t>(b);
      case Opcode::Mul: return a * static_cast<std::uint64_t>(b);
      case Opcode::FAdd: return std::bit_cast<int64_t>(x + y);
      case Opcode::FSub: return std::bit_cast<int64_t>(x - y);
      case Opcode::FMul: return std::bit_cast<int64_t>(x * y);
      case Opcode::FDiv: return std::bit_cast<int64_t>(x / y);
      case Opcode::FSqrt: return std::bit_cast<int64_t>(std::sqrt(x));
      case Opcode::IntToFloat: return std::bit_cast<int64_t>(static_cast<double>(a));
      case Opcode::Compare: return builtin.condition == Condition::Less ? a < b : a == b;
      case Opcode::FCompare: return x < y;
      default:
        if (b <= 0) fail("divisor > 0");
        return builtin.opcode == Opcode::Div ? a / b : a % b;
    }
  }
};
