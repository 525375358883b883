// How long it takes from IR to installed code, for each instruction of the IR.
#include <benchmark/benchmark.h>

#include <chrono>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "tests/support/engine.h"
#include "tests/support/ir/random_function.h"

namespace hotglass::bench {
namespace {

using namespace ir;

constexpr int kFunctions = 16;

void compileAll(benchmark::State& state, const std::vector<Function>& functions,
                opt::OptLevel optLevel) {
  double instructions = 0;
  for (const Function& function : functions) {
    for (std::uint32_t i = 0; i < function.blockCount(); ++i) {
      instructions += static_cast<double>(function[BlockId{i}].insts.size());
    }
  }
  runtime::Engine engine(runtime::Options{});
  runtime::TieringState tieringState;
  while (state.KeepRunning()) {
    std::vector<Function> copies = functions;
    const auto start = std::chrono::steady_clock::now();
    for (Function& function : copies) {
      runtime::CompilationJob job = engine.jit.begin();
      job.optLevel = optLevel;
      engine.jit.install(tieringState, function, std::move(job));
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    state.SetIterationTime(elapsed.count());
    engine.context.run([&] { engine.context.handleSafepoint(); });  // Frees what was replaced.
  }
  state.counters["instructions"] = instructions / static_cast<double>(functions.size());
  state.counters["per_instruction"] = {
      instructions, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

// The languages mostly emit 64-bit scalars. Many vector operations expand to several instructions.
constexpr RandomOptions kScalars{.widestVector = Type::Void, .uses32BitTypes = false};

void compileRandom(benchmark::State& state, opt::OptLevel optLevel, RandomOptions options) {
  options.statements = static_cast<int>(state.range());
  RandomBuffer buffer;
  std::vector<Function> functions;
  functions.reserve(kFunctions);
  for (int seed = 0; seed < kFunctions; ++seed) {
    functions.push_back(generateFunction(seed, buffer, options));
  }
  compileAll(state, functions, optLevel);
}

// A polynomial of 40 instructions in one block.
void compileFormula(benchmark::State& state) {
  Function function("formula", Convention::C);
  function.results = {Type::Float};
  Builder b(function);
  const Value x = b.load(Type::Float, {Alias::Immutable}, b.appendBlockParam(kEntry));
  Value sum = x;
  for (int i = 0; i < 19; ++i) {
    sum = b.emit(Opcode::FMul, {b.emit(Opcode::FAdd, {sum, b.floatConstant(i + 0.5)}), x});
  }
  b.ret({sum});
  compileAll(state, std::vector(kFunctions, function), opt::OptLevel::Baseline);
}

BENCHMARK_CAPTURE(compileRandom, optimized, opt::OptLevel::Optimized, kScalars)
    ->Arg(40)
    ->Arg(400)
    ->Arg(6000)
    ->UseManualTime();
BENCHMARK_CAPTURE(compileRandom, baseline, opt::OptLevel::Baseline, kScalars)
    ->Arg(40)
    ->Arg(6000)
    ->UseManualTime();
BENCHMARK_CAPTURE(compileRandom, all_types, opt::OptLevel::Optimized, {})->Arg(40)->UseManualTime();
BENCHMARK(compileFormula)->UseManualTime();

}  // namespace
}  // namespace hotglass::bench
