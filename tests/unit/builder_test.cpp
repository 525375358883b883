// The builder's conversions and vector helpers, against literal results.
#include <gtest/gtest.h>

#include <array>

#include "codegen/codegen.h"
#include "hotglass/engine/builder.hpp"
#include "ir/evaluator.h"
#include "opt/optimizer.h"
#include "runtime/memory/code_heap.h"

namespace hotglass::ir {
namespace {

// Returns what `build` computes from `input`, in machine code. The evaluator must agree.
template <class Output, class Input, class Build>
Output compute(Type type, Input input, Build build) {
  Function function("f", Convention::C);
  function.isChecked = true;
  Builder b(function);
  const Value source = b.appendBlockParam(kEntry);
  const Value destination = b.appendBlockParam(kEntry);
  b.store({}, build(b, b.load(type, {}, source)), destination);
  b.ret();
  function.isChecked = false;

  Output evaluated{};
  const std::int64_t arguments[] = {reinterpret_cast<std::intptr_t>(&input),
                                    reinterpret_cast<std::intptr_t>(&evaluated)};
  evaluate(function, arguments);
  opt::optimize(function, opt::OptLevel::Optimized, {.verifyEachPass = true});
  Output output{};
  const runtime::CodeBlock code(codegen::generate(function).bytes);
  code.as<void(const Input*, Output*)>()(&input, &output);
  EXPECT_EQ(output, evaluated);
  return output;
}

template <class Output, class Input>
Output convert(Input input) {
  return compute<Output>(getAbiType<Input>().type, input, [](Builder& b, Value x) {
    const Type type = getAbiType<Output>().type;
    return std::is_unsigned_v<Input> || std::is_unsigned_v<Output> ? b.convertUnsigned(type, x)
                                                                   : b.convert(type, x);
  });
}

TEST(Builder, ConvertsBetweenScalarTypes) {
  EXPECT_EQ(convert<std::int64_t>(-2), -2);
  EXPECT_EQ(convert<std::uint64_t>(UINT32_MAX), 4294967295U);
  EXPECT_EQ(convert<std::int32_t>(std::int64_t{0x1'8000'0000}), INT32_MIN);
  EXPECT_EQ(convert<float>(-3), -3.0F);
  EXPECT_EQ(convert<double>(UINT32_MAX), 4294967295.0);
  EXPECT_EQ(convert<double>(std::uint64_t{UINT64_MAX}), 0x1p64);
  EXPECT_EQ(convert<std::int32_t>(-2.75F), -2);
  EXPECT_EQ(convert<std::uint32_t>(4e9), 4'000'000'000U);
  EXPECT_EQ(convert<std::uint64_t>(0x1.8p63F), std::uint64_t{3} << 62);
  EXPECT_EQ(convert<float>(0.1), 0.1F);
  EXPECT_EQ(convert<double>(0.1F), double{0.1F});
}

TEST(Builder, CastsBitsOnlyBetweenTypesOfOneSize) {
  const auto castTo = [](Type type) {
    return [type](Builder& b, Value x) { return b.bitCast(type, x); };
  };
  EXPECT_EQ(compute<std::uint32_t>(Type::Float32, -1.0F, castTo(Type::Int32)), 0xBF800000);
  EXPECT_THROW(compute<std::int64_t>(Type::Float32, 1.0F, castTo(Type::Int)), InvalidIrError);
}

TEST(Builder, GivesAnImmediateTheTypeOfTheOtherOperand) {
  const auto wrapsToZero = [](Builder& b, Value x) { return b.isZero(b.add(x, 1)); };
  EXPECT_EQ(compute<std::int64_t>(Type::Int32, UINT32_MAX, wrapsToZero), 1);
}

TEST(Builder, ComparesLanesWithEachCondition) {
  using enum Condition;
  using Lanes = std::array<std::int32_t, 4>;
  const std::pair<Condition, Lanes> cases[] = {
      {Equal, {0, 0, -1, 0}},       {NotEqual, {-1, -1, 0, -1}},  {Less, {-1, -1, 0, 0}},
      {Greater, {0, 0, 0, -1}},     {LessEqual, {-1, -1, -1, 0}}, {GreaterEqual, {0, 0, -1, -1}},
      {Below, {0, -1, 0, 0}},       {BelowEqual, {0, -1, -1, 0}}, {Above, {-1, 0, 0, -1}},
      {AboveEqual, {-1, 0, -1, -1}}};
  for (const auto& [condition, expected] : cases) {
    const auto compareWithOne = [&](Builder& b, Value x) {
      return b.compareLanes(condition, Width::U32, x,
                            b.splat(Type::Vec128, Width::U32, b.constant(1)));
    };
    EXPECT_EQ(compute<Lanes>(Type::Vec128, Lanes{-1, 0, 1, 2}, compareWithOne), expected);
  }
}

TEST(Builder, ComputesOnLanesOfSingles) {
  using Lanes = std::array<float, 4>;
  const auto replaceNegativeByLast = [](Builder& b, Value x) {
    const Value zero = b.floatConstant(0, Type::Vec128, FloatLane::F32);
    const Value last = b.extractLane(Type::Float32, Width::U32, x, 3);
    return b.blend(b.compareLanes(Condition::Less, FloatLane::F32, x, zero),
                   b.splat(Type::Vec128, Width::U32, last),
                   b.emit(Opcode::FSqrt, FloatLane::F32, {x}));
  };
  EXPECT_EQ(compute<Lanes>(Type::Vec128, Lanes{4, -1, 2.25, 9}, replaceNegativeByLast),
            (Lanes{2, 9, 1.5, 3}));
}

TEST(FindUnsupported, ReportsOnlyWhatTheCpuLevelLacks) {
  for (const Type type : {Type::Float32, Type::Vec128, Type::Vec512}) {
    Function function("f", Convention::C);
    Builder b(function);
    const Value address = b.appendBlockParam(kEntry);
    const Value x = b.load(type, {}, address);
    const Value fused = b.emit(Opcode::FMulAdd, {x, x, x});
    b.store({}, fused, address);
    b.ret();

    const codegen::Capabilities baseline = codegen::capabilitiesOf(codegen::Cpu::Baseline);
    std::optional<Value> expected;
    if (!baseline.hasFusedMultiplyAdd) expected = fused;
    if (type == Type::Vec512) expected = x;
    EXPECT_EQ(codegen::findUnsupported(function, codegen::Cpu::Baseline), expected);
  }
}

}  // namespace
}  // namespace hotglass::ir
