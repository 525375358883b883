// Machine code against the evaluator, for every form of each pure opcode on boundary values.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "codegen/codegen.h"
#include "ir/arithmetic.h"
#include "ir/evaluator.h"
#include "ir/float_environment.h"
#include "ir/text/text.h"
#include "opt/optimizer.h"
#include "runtime/memory/code_heap.h"
#include "tests/support/ir/operations.h"
#include "tests/support/random_source.h"

namespace hotglass::ir {
namespace {

using enum Opcode;
using harness::RandomSource;

constexpr int kInputCount = 40;

double drawBoundaryFloat(RandomSource& random) {
  constexpr double kLimits[] = {0.5, 1, 2.5, 0x1p24, 0x1p31, 0x1p32, 0x1p53, 0x1p63, 0x1p64};
  if (random.drawOneIn(2)) return random.drawDouble();
  const double limit = kLimits[random.drawBelow(std::size(kLimits))];
  const double offsets[] = {0, 0, 0.5, 1, limit * 0x1p-24, limit * 0x1p-23, limit * 0x1p-53};
  const double offset = offsets[random.drawBelow(std::size(offsets))];
  return (random.drawOneIn(2) ? -1 : 1) * (random.drawOneIn(2) ? limit - offset : limit + offset);
}

// Returns 64 bits that hold floats, or integers of one size.
std::uint64_t drawWord(RandomSource& random, int kind) {
  if (kind == 4) return std::bit_cast<std::uint64_t>(drawBoundaryFloat(random));
  const int bitCount = kind == 5 ? 32 : 8 << kind;
  const std::uint64_t mask = UINT64_MAX >> (64 - bitCount);
  std::uint64_t word = 0;
  for (int shift = 0; shift < 64; shift += bitCount) {
    std::uint64_t lane = random.drawOneIn(3) ? random.drawBits() : random.drawInteger();
    if (random.drawOneIn(4)) lane = mask / 2 + random.drawBelow(3);
    if (kind == 5) lane = encodeFloat(drawBoundaryFloat(random), Type::Float32);
    word |= (lane & mask) << shift;
  }
  return word;
}

OperandBuffer drawOperands(RandomSource& random) {
  OperandBuffer buffer{};
  const int kind = random.drawBelow(6);
  for (int input = 0; input < kResultIndex; ++input) {
    for (std::size_t i = 0; i < buffer[input].size(); ++i) {
      // Some lanes, or halves of lanes, are equal to those of the first input.
      const std::uint64_t shared[] = {0, 0, 0, UINT64_MAX, UINT32_MAX, ~std::uint64_t{UINT32_MAX}};
      const std::uint64_t mask = input == 0 ? 0 : shared[random.drawBelow(std::size(shared))];
      buffer[input][i] = (drawWord(random, kind) & ~mask) | (buffer[0][i] & mask);
    }
  }
  return buffer;
}

template <class Float, class Words>
void canonicalizeNans(Words& words) {
  auto lanes = std::bit_cast<std::array<Float, sizeof(Words) / sizeof(Float)>>(words);
  for (Float& lane : lanes) {
    if (std::isnan(lane)) lane = NAN;
  }
  words = std::bit_cast<Words>(lanes);
}

// The sign and payload of a computed NaN are unspecified.
auto getResult(const Function& function, const Inst& inst, const OperandBuffer& buffer) {
  auto words = buffer[kResultIndex];
  if (mayTrapOnFloats(function, inst.op) && !isInteger(inst.type) && inst.op != FMask &&
      inst.op != VFloatToInt) {
    isSinglePrecision(inst.type, inst.lane) || inst.op == VDemote ? canonicalizeNans<float>(words)
                                                                  : canonicalizeNans<double>(words);
  }
  return words;
}

// Returns whether the operation is defined for the inputs, in which case `buffer` gets its result.
bool tryEvaluate(const Function& function, const Operation& operation, std::int64_t first,
                 OperandBuffer& buffer) {
  const Opcode op = operation.inst.op;
  if (op == LowestBit || op == HighestBit) {
    if (static_cast<std::uint32_t>(first) == 0) return false;
  }
  try {
    const std::int64_t arguments[] = {reinterpret_cast<std::intptr_t>(&buffer)};
    return evaluate(function, arguments).returned;
  } catch (const std::runtime_error&) {
    if (!has(op, Partial)) throw;
    return false;
  }
}

// Returns the number of inputs that were compared.
int compareOperation(const Operation& operation, OperandForm form, engine::Cpu cpu,
                     RandomSource& random) {
  const std::uint64_t word = drawWord(random, random.drawBelow(6));
  const bool isUniform = has(operation.inst.op, HasWidth) && !random.drawOneIn(3);
  const std::int64_t constant = isUniform ? repeatLane(operation.inst.width(), word) : word;
  const Function function = buildOperation(operation, form, constant);
  Function optimized = function;
  opt::optimize(optimized, opt::OptLevel::Optimized, {.verifyEachPass = true});
  const runtime::CodeBlock code(
      codegen::generate(optimized, {.cpu = cpu, .checkAllocation = true}).bytes);

  int comparedCount = 0;
  for (int i = 0; i < kInputCount; ++i) {
    OperandBuffer expected = drawOperands(random);
    if (operation.inst.op == VBlend) {
      for (std::uint64_t& mask : expected[0]) mask = -(mask & 1);
    }
    OperandBuffer actual = expected;
    const bool isFirstConstant = form == OperandForm::Constant && operation.inputTypes.size() == 1;
    if (!tryEvaluate(function, operation, isFirstConstant ? constant : expected[0][0], expected)) {
      continue;
    }
    code.as<void(OperandBuffer*)>()(&actual);
    const auto actualResult = getResult(function, operation.inst, actual);
    const auto expectedResult = getResult(function, operation.inst, expected);
    EXPECT_EQ(actualResult, expectedResult) << "at CPU level " << static_cast<int>(cpu) << " on "
                                            << testing::PrintToString(expected) << '\n'
                                            << toText(function);
    if (actualResult != expectedResult) break;
    ++comparedCount;
  }
  return comparedCount;
}

TEST(Operations, MatchTheEvaluatorAtEachCpuLevel) {
  using enum OperandForm;
  RandomSource random(1);
  for (const engine::Cpu cpu : {engine::Cpu::Baseline, engine::Cpu::Avx2, engine::Cpu::Avx512}) {
    if (cpu > codegen::hostCpu()) break;
    const std::vector<Operation> operations = listOperations(cpu);
    ASSERT_GT(operations.size(), 300);
    for (const Operation& operation : operations) {
      int comparedCount = 0;
      for (const OperandForm form : {Register, Memory, Constant, Constant, Constant}) {
        comparedCount += compareOperation(operation, form, cpu, random);
      }
      EXPECT_GT(comparedCount, 0) << infoOf(operation.inst.op).name;
    }
  }
}

}  // namespace
}  // namespace hotglass::ir
