#include "lang/formula/analysis/simplify.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "lang/formula/analysis/derivatives.h"
#include "lang/formula/vm/interpreter.h"

namespace hotglass::formula {
namespace {

// One value on the stack.
struct Operand {
  std::uint32_t start;  // The first instruction of its code.
  bool isConstant;      // Its code is then one instruction.
};

class Simplifier {
 public:
  explicit Simplifier(Program& program) : program_(program) {}

  void run() {
    const std::vector<Instruction> code = std::exchange(program_.code, {});
    const std::vector<Word> constants = std::exchange(program_.constants, {});
    program_.stackDepth = 0;
    program_.code.reserve(code.size());
    program_.constants.reserve(constants.size());
    stack_.reserve(std::min(code.size(), kMaxInlineStackDepth));

    for (const Instruction instruction : code) {
      if (endsLazyOperand(instruction.op)) closeMarker();
      if (isMarker(instruction.op)) {
        openMarkers_.push_back(here());
        program_.code.push_back(instruction);
      } else if (instruction.op == Op::Constant) {
        pushConstant(constants[instruction.operand], instruction.offset);
      } else if (instruction.op == Op::Named && stack_[instruction.operand].isConstant) {
        pushConstant(valueOf(stack_[instruction.operand]), instruction.offset);
      } else {
        operate(instruction.op == Op::Power ? reducePower(instruction) : instruction);
      }
    }
  }

 private:
  std::uint32_t here() const { return program_.code.size(); }

  Word valueOf(Operand constant) const {
    return program_.constants[program_.code[constant.start].operand];
  }

  void closeMarker() {
    program_.code[openMarkers_.back()].operand = static_cast<int>(here());
    openMarkers_.pop_back();
  }

  void push(Operand operand) {
    stack_.push_back(operand);
    program_.stackDepth = std::max<std::uint32_t>(program_.stackDepth, stack_.size());
  }

  void pushConstant(Word value, std::uint32_t offset) {
    push({here(), true});
    program_.code.push_back({Op::Constant, static_cast<int>(program_.constants.size()), offset});
    program_.constants.push_back(value);
  }

  // Drops the code from `start` on, which is a constant.
  void dropConstantsFrom(std::uint32_t start) {
    program_.constants.resize(program_.code[start].operand);
    program_.code.resize(start);
  }

  std::optional<int> smallWholeValueOf(Operand operand) const {
    if (!operand.isConstant) return std::nullopt;
    const Word value = valueOf(operand);
    if (program_.domain == Domain::Integers) {
      // A negative power may divide by zero, which is left to Op::Power.
      return value >= 0 && value <= kMaxWholePower ? std::optional<int>(value) : std::nullopt;
    }
    const auto number = std::bit_cast<double>(value);
    const bool isSmall = std::abs(number) <= kMaxWholePower && number == std::trunc(number);
    return isSmall ? std::optional<int>(number) : std::nullopt;
  }

  Instruction reducePower(Instruction power) {
    const std::optional<int> exponent = smallWholeValueOf(stack_.back());
    if (!exponent) return power;
    dropConstantsFrom(stack_.back().start);
    stack_.pop_back();
    return {Op::WholePower, *exponent, power.offset};
  }

  void operate(Instruction instruction) {
    const auto inputs = stack_.end() - std::ptrdiff_t(program_.inputCount(instruction));
    const bool hasInputs = inputs != stack_.end();
    const std::uint32_t start = hasInputs ? inputs->start : here();
    const bool folds = hasInputs && instruction.op != Op::Host &&
                       std::ranges::all_of(inputs, stack_.end(), &Operand::isConstant);
    stack_.erase(inputs, stack_.end());
    program_.code.push_back(instruction);

    if (folds) {
      // A division by zero stays: it is an error only if it is reached.
      if (const Outcome outcome = interpret(program_, nullptr, start); outcome.fault == kNoFault) {
        dropConstantsFrom(start);
        return pushConstant(outcome.value, instruction.offset);
      }
    }
    push({start, false});
  }

  Program& program_;
  std::vector<Operand> stack_;
  std::vector<std::uint32_t> openMarkers_;
};

}  // namespace

Program simplify(Program parsed, MathLibrary mathLibrary) {
  parsed.mathLibrary = mathLibrary;
  Simplifier(parsed).run();
  if (const std::unique_ptr<DerivativeRequest> request = std::move(parsed.derivativeRequest)) {
    expandDerivatives(parsed, *request);
    Simplifier(parsed).run();
  }
  if (parsed.stackDepth > kMaxInlineStackDepth) {
    parsed.fallbackStack = std::make_unique<FallbackStack>(parsed.stackDepth * sizeof(Word));
  }
  return parsed;
}

}  // namespace hotglass::formula
