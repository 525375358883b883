// Machine code, in the cases that random functions seldom reach.
#include <gtest/gtest.h>

#include "hotglass/engine/builder.hpp"
#include "tests/support/engine.h"

namespace hotglass::runtime {
namespace {

TEST(MachineCode, KeepsALoadWhoseUserIsRepeatedInAnAddress) {
  ir::Function function;
  function.results = {ir::Type::Int};
  ir::Builder b(function);
  const ir::Value cells = b.appendBlockParam(ir::kEntry);
  const ir::Value sum = b.add(cells, b.load(ir::Type::Int, {}, cells));
  b.store({}, b.constant(7), sum);
  b.ret({sum});

  Engine engine;
  TieringState spot;
  std::int64_t memory[] = {8, 0};
  engine.call(engine.jit.install(spot, function, engine.jit.begin()),
              reinterpret_cast<std::intptr_t>(memory));
  EXPECT_EQ(memory[1], 7);
}

// The stack arguments are between the native frame and its callee's.
TEST(MachineCode, WalksFramesFromACalleeWithStackArguments) {
  using Int = std::int64_t;
  const auto sumRoots = +[](Engine* engine, Int a, Int b, Int c, Int d, Int e, Int f, Int g, Int h,
                            Int i, Int j) {
    Int sum = a + b + c + d + e + f + g + h + i + j;
    engine->context.visitFrames([&](const TranslatedFrame& frame) { sum += frame.getValues()[0]; });
    return sum;
  };
  Engine engine;
  ir::Function function;
  function.results = {ir::Type::Int};
  ir::Builder b(function);
  const ir::Value depth = b.appendBlockParam(ir::kEntry);
  const ir::Value state = b.frameState(0, {b.mul(b.add(depth, 1), b.constant(10'000))});
  const ir::BranchTargets targets = b.branch(depth);
  b.switchToBlock(targets.ifTrue);
  b.ret(b.call({.name = "self",
                .convention = ir::Convention::Native,
                .results = {ir::Type::Int},
                .target = ir::Callee::Target::Self},
               b.constant(0), {b.add(depth, -1)}, state));
  b.switchToBlock(targets.ifFalse);
  std::vector<ir::Value> arguments{b.address(&engine)};
  for (int i = 0; i < 10; ++i) arguments.push_back(b.constant(1 << i));
  b.ret(b.call({.name = "sumRoots", .results = {ir::Type::Int}}, b.address(sumRoots), arguments,
               state));

  TieringState tieringState;
  const void* entry = engine.jit.install(tieringState, function, engine.jit.begin());
  EXPECT_EQ(engine.call(entry, 2).result, 30'000 + 20'000 + 10'000 + 1023);
}

// Long division goes wrong only for rare digits, which random operands do not find.
TEST(MachineCode, DividesWideNumbersAtTheEdges) {
  ir::Function function("divide", ir::Convention::C);
  function.results = {ir::Type::Int};
  ir::Builder b(function);
  b.ret(
      {b.emit(ir::Opcode::DivWideU, {b.appendBlockParam(ir::kEntry), b.appendBlockParam(ir::kEntry),
                                     b.appendBlockParam(ir::kEntry)})});
  const CodeBlock block(codegen::generate(function).bytes);
  const auto divide = block.as<std::uint64_t(std::uint64_t, std::uint64_t, std::uint64_t)>();

  constexpr std::uint64_t kDigits[] = {0, 1, 3, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF};
  std::vector<std::uint64_t> numbers;
  for (const std::uint64_t upper : kDigits) {
    for (const std::uint64_t lower : kDigits) numbers.push_back(upper << 32 | lower);
  }
  for (const std::uint64_t divisor : numbers) {
    for (const std::uint64_t high : numbers) {
      if (high >= divisor) break;
      for (const std::uint64_t low : numbers) {
        const std::uint64_t expected = (__uint128_t{high} << 64 | low) / divisor;
        ASSERT_EQ(divide(low, high, divisor), expected) << high << ':' << low << " / " << divisor;
      }
    }
  }
}

}  // namespace
}  // namespace hotglass::runtime
