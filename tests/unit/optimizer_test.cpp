// The optimizer, on functions that are too large or too numerous for file tests.
#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "ir/analysis/verifier.h"
#include "ir/arithmetic.h"
#include "ir/evaluator.h"
#include "ir/text/text.h"
#include "opt/optimizer.h"

namespace hotglass::ir {
namespace {

// Loops nested `depth` deep, each with a counter and a cell of its own.
Function buildNestedLoops(int depth) {
  Function function("nest");
  function.results = {Type::Int};
  Builder b(function);
  const Value cells = b.appendBlockParam(kEntry);
  const Value tripCount = b.appendBlockParam(kEntry);
  std::vector<std::pair<BlockId, BlockId>> open;
  for (int i = 0; i < depth; ++i) {
    const BlockId header = b.createBlock();
    b.jump(header, {b.constant(0)});
    b.switchToBlock(header);
    const BranchTargets fork =
        b.branch(b.compare(Condition::Less, b.appendBlockParam(header), tripCount));
    open.emplace_back(header, fork.ifFalse);
    b.switchToBlock(fork.ifTrue);
    b.store({}, b.add(b.load(Type::Int, {}, cells), b.mul(tripCount, tripCount)), cells);
  }
  for (; !open.empty(); open.pop_back()) {
    b.jump(open.back().first, {b.add(function[open.back().first].params[0], 1)});
    b.switchToBlock(open.back().second);
  }
  b.ret({b.load(Type::Int, {}, cells)});
  return function;
}

TEST(LargeFunctions, NeedNoRecursion) {
  constexpr int kDepth = 20'000;
  Function function = buildNestedLoops(kDepth);
  opt::optimize(function, opt::OptLevel::Optimized);
  verify(function);
  std::int64_t cell = 0;
  const std::int64_t arguments[] = {reinterpret_cast<std::intptr_t>(&cell), 1};
  EXPECT_EQ(evaluate(function, arguments).results, std::vector<std::int64_t>{kDepth});
}

TEST(Division, ByConstantsIsExactAtTheEdges) {
  using enum Opcode;
  std::vector<std::int64_t> numbers{INT64_MIN, INT64_MAX, 7, 10, 641, 1'000'000'007, -7, -10};
  for (const int bits : {1, 2, 8, 31, 32, 33, 62}) {
    for (const int delta : {-1, 0, 1}) {
      numbers.insert(numbers.end(), {(1LL << bits) + delta, -(1LL << bits) + delta});
    }
  }
  for (const Opcode op : {Div, Rem, DivU, RemU, DivFloor, RemFloor}) {
    for (const std::int64_t mask : {-1LL, 0xFFLL, 0xFFFFFFFFLL, 0x7FFFFFFFFFFFFFFFLL}) {
      for (const std::int64_t divisor : numbers) {
        Function function;
        function.results = {Type::Int};
        Builder b(function);
        b.ret({b.emit(
            op, {b.bitAnd(b.appendBlockParam(kEntry), b.constant(mask)), b.constant(divisor)})});
        opt::optimize(function, opt::OptLevel::Optimized);
        for (const std::int64_t x :
             {INT64_MIN, INT64_MAX, -1L, divisor, wrappingSub(divisor, 1), wrappingSub(0, divisor),
              wrappingSub(mask - mask % divisor, 1), INT64_MAX - INT64_MAX % divisor - 1}) {
          const std::optional<std::int64_t> expected = compute({op}, x & mask, divisor);
          if (!expected) continue;
          ASSERT_EQ(evaluate(function, {&x, 1}).results[0], expected) << x << '\n'
                                                                      << toText(function);
        }
      }
    }
  }
}

}  // namespace
}  // namespace hotglass::ir
