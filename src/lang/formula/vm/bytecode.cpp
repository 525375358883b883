#include "lang/formula/vm/bytecode.h"

#include <bit>
#include <cmath>

#include "lang/formula/math/library.h"
#include "support/format.h"

namespace hotglass::formula {
namespace {

struct OpInfo {
  std::string_view name;
  std::size_t inputs;
};

constexpr OpInfo kOps[] = {
#define X(name, inputs) {#name, inputs},
    HOTGLASS_FORMULA_OPS(X)
#undef X
};

}  // namespace

std::vector<std::uint32_t> Variables::used() const {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (isUsed(index)) indices.push_back(index);
  }
  return indices;
}

std::size_t Program::inputCount(Instruction instruction) const {
  switch (instruction.op) {
    case Op::Maths: return kMathFunctions[instruction.operand].arity;
    case Op::Host: return calls[instruction.operand].function.arity;
    case Op::KeepLast: return instruction.operand + 1;
    default: return kOps[static_cast<int>(instruction.op)].inputs;
  }
}

std::string Program::describe(Instruction instruction) const {
  const std::string_view name = kOps[static_cast<int>(instruction.op)].name;
  const int operand = instruction.operand;
  switch (instruction.op) {
    case Op::Constant: return formatted("{} {}", name, formatNumber(domain, constants[operand]));
    case Op::Variable: return formatted("{} {}", name, variables.nameOf(operand));
    case Op::Maths: return formatted("{} {}", name, kMathFunctions[operand].name);
    case Op::Host: return formatted("{} {}", name, calls[operand].name);
    case Op::Named:
    case Op::WholePower: return formatted("{} {}", name, operand);
    default: return std::string(name);
  }
}

std::string formatNumber(Domain domain, Word value) {
  if (domain == Domain::Integers) return formatted("{}", value);
  const auto number = std::bit_cast<double>(value);
  return std::isnan(number) ? "nan" : formatShortest(number);
}

}  // namespace hotglass::formula
