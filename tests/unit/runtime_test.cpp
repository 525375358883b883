// The code heap, tiering, deoptimization, reclamation and faults.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "hotglass/engine/builder.hpp"
#include "tests/support/engine.h"
#include "tests/support/process.h"

namespace hotglass::runtime {
namespace {

using ir::Condition;
using ir::Type;
using ir::Value;
using testing::ElementsAre;
using testing::Not;

constexpr ir::DeoptReason kPositive{"it is positive", ir::DeoptKind::SignCheck};

CodeBlock compileConstant(std::int64_t result) {
  ir::Function function("constant", ir::Convention::C);
  function.results = {Type::Int};
  ir::Builder b(function);
  b.ret({b.constant(result)});
  return compile(function, opt::OptLevel::Baseline, makeCheckedOptions(), EmptySourceMap(),
                 Clock::now())
      .block;
}

std::int64_t callConstant(const CodeBlock& block) { return block.as<std::int64_t()>()(); }

// Installs a native function of one integer, whose body ends every block that it starts.
const void* install(Jit& jit, TieringState& spot, FunctionRef<void(ir::Builder&, Value)> body,
                    std::vector<Assumption*> assumptions = {}) {
  CompilationJob request = jit.begin();
  request.assumptions = std::move(assumptions);
  ir::Function function("test");
  function.results = {Type::Int};
  ir::Builder b(function);
  body(b, b.appendBlockParam(ir::kEntry));
  return jit.install(spot, function, request);
}

void identity(ir::Builder& b, Value argument) { b.ret({argument}); }

// Counts in the cell at `counter` until a poll deoptimizes.
void spin(ir::Builder& b, Value counter) {
  const ir::BlockId loop = b.createBlock();
  b.jump(loop);
  b.switchToBlock(loop);
  b.store({ir::Alias::Volatile}, b.add(b.load(Type::Int, {ir::Alias::Volatile}, counter), 1),
          counter);
  b.poll(b.frameState(0, {}));
  b.jump(loop);
}

// Runs spin() on its own thread, and re-enters it after each deoptimization until it is retired.
class Spinner {
 public:
  Spinner(Jit& jit, const TieringState& spot)
      : context_(jit), thread_([this, &spot] { context_.run([&] { keepEntering(spot); }); }) {
    while (rounds_ == 0) std::this_thread::yield();
  }
  void join() { thread_.join(); }
  Context& context() { return context_; }

 private:
  void keepEntering(const TieringState& spot) {
    while (const void* entry = spot.getEntryPoint()) {
      context_.enter(entry, reinterpret_cast<std::intptr_t>(&rounds_));
      context_.handleSafepoint();
      if (context_.takeInterrupt()) return;
    }
  }

  std::atomic<std::int64_t> rounds_ = 0;
  Context context_;
  std::thread thread_;
};

TEST(CodeHeap, IsNeverWritable) {
  const CodeBlock block = compileConstant(42);
  EXPECT_EQ(callConstant(block), 42);
  const std::string maps = readFile("/proc/self/maps");
  EXPECT_THAT(maps, Not(testing::HasSubstr(" rwx")));
  EXPECT_THAT(maps, Not(testing::ContainsRegex(" rw-. [^\n]*memfd:hotglass")));
}

// One block in 16 stays, so that no chunk becomes empty. 60 MB pass through the heap.
TEST(CodeHeap, ReusesTheGapsBetweenLiveBlocks) {
  constexpr std::uintptr_t kPageBytes = 4096;
  const auto makeCode = [](std::size_t index) {
    return std::vector<std::uint8_t>(500 + index % 1000, index % 251);
  };
  std::vector<CodeBlock> liveBlocks;
  for (std::size_t i = 0; i < 60'000; ++i) {
    CodeBlock block(makeCode(i));
    if (i % 16 == 0) liveBlocks.push_back(std::move(block));
  }
  std::set<std::uintptr_t> pages;
  for (std::size_t i = 0; i < liveBlocks.size(); ++i) {
    ASSERT_TRUE(std::ranges::equal(liveBlocks[i].bytes(), makeCode(16 * i)));
    pages.insert(reinterpret_cast<std::uintptr_t>(liveBlocks[i].bytes().data()) / kPageBytes);
  }
  EXPECT_LT(pages.size(), liveBlocks.size() * 2 / 3);
}

// Under an emulator, this fails if the old code's translation is still used.
TEST(CodeHeap, RunsNewCodeAtAReusedAddressWhileItsNeighbourRuns) {
  const CodeBlock neighbour = compileConstant(-1);
  std::atomic<int> wrongResultCount = 0;
  std::jthread caller([&](const std::stop_token& token) {
    while (!token.stop_requested()) wrongResultCount += callConstant(neighbour) != -1 ? 1 : 0;
  });
  std::set<const void*> addresses;
  constexpr int kBlockCount = 1000;
  for (int i = 0; i < kBlockCount; ++i) {
    const CodeBlock compiled = compileConstant(i);
    std::vector<std::uint8_t> paddedCode(compiled.bytes().begin(), compiled.bytes().end());
    paddedCode.resize(8000);
    const CodeBlock block(paddedCode);
    ASSERT_EQ(callConstant(block), i);
    addresses.insert(block.bytes().data());
  }
  EXPECT_LT(addresses.size(), kBlockCount / 2);
  EXPECT_EQ(wrongResultCount, 0);
}

TEST(CodeHeap, ServesManyThreads) {
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([&right, id] {
      for (int i = id; i < 2000; i += 4) right += callConstant(compileConstant(i)) == i ? 1 : 0;
    });
  }
  threads.clear();
  EXPECT_EQ(right, 2000);
}

TEST(CodeHeap, BothSidesOfAForkKeepTheirOwnCode) {
  const CodeBlock shared = compileConstant(1);
  const pid_t child = fork();
  const CodeBlock own = compileConstant(child == 0 ? 2 : 3);
  if (child == 0) {
    std::raise(SIGSTOP);
    _exit(static_cast<int>(10 * callConstant(shared) + callConstant(own)));
  }
  int status = 0;
  waitpid(child, &status, WUNTRACED);
  const CodeBlock later = compileConstant(4);
  kill(child, SIGCONT);
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 12);
  EXPECT_EQ(100 * callConstant(shared) + 10 * callConstant(own) + callConstant(later), 134);
}

TEST(Tiering, BacksOffForRepeatedlyRetiredCode) {
  Engine engine;
  TieringState spot;
  for (int calls = 0; calls < 1'000'000; ++calls) {
    if (!engine.jit.getTieringPolicy().countCall(spot)) continue;
    install(engine.jit, spot, &identity);
    engine.jit.retire(spot, "a test");
  }
  EXPECT_GT(spot.getCompilationCount(), engine.jit.getParameters()[Parameter::FreeCompilations]);
  EXPECT_LT(spot.getCompilationCount(), 20);
}

TEST(Deoptimization, RebuildsEveryFrameOfTheActivation) {
  Engine engine;
  TieringState spot;
  const void* entry = install(engine.jit, spot, [](ir::Builder& b, Value n) {
    const Value outer = b.frameState(1, {b.mul(n, n)});
    b.guard(b.compare(Condition::Greater, n, 0), b.frameState(2, {n, b.constant(9)}, outer),
            kPositive);
    const ir::Callee self{.name = "self",
                          .convention = ir::Convention::Native,
                          .results = {Type::Int},
                          .target = ir::Callee::Target::Self};
    b.ret(b.call(self, b.constant(0), {b.add(n, -1)}, b.frameState(3, {n})));
  });
  ASSERT_FALSE(engine.call(entry, 2).returned);

  std::vector<std::vector<std::int64_t>> frames;
  for (const TranslatedFrame& frame : engine.context.getLastDeopt().frames) {
    frames.push_back({frame.getResumePoint()});
    frames.back().insert(frames.back().end(), frame.getValues().begin(), frame.getValues().end());
  }
  EXPECT_EQ(frames, (std::vector<std::vector<std::int64_t>>{{3, 2}, {3, 1}, {1, 0}, {2, 0, 9}}));
  EXPECT_EQ(engine.context.getLastDeopt().reason, kPositive);
}

TEST(Deoptimization, RunawayRecursionStopsAtAPoll) {
  Engine engine;
  TieringState spot;
  const void* entry = install(engine.jit, spot, [](ir::Builder& b, Value n) {
    b.createStackSlot(4000);
    b.poll(b.frameState(0, {}));
    const ir::Callee self{.name = "self",
                          .convention = ir::Convention::Native,
                          .results = {Type::Int},
                          .target = ir::Callee::Target::Self};
    b.ret(b.call(self, b.constant(0), {n}, b.frameState(1, {})));
  });
  ASSERT_FALSE(engine.call(entry).returned);
  EXPECT_EQ(engine.context.getLastDeopt().reason, ir::kPollReason);
  EXPECT_GT(engine.context.getLastDeopt().frames.size(), 10'000);
}

TEST(Assumptions, RetireOnlyTheirDependents) {
  Engine engine;
  Assumption broken;
  Assumption kept;
  TieringState first;
  TieringState second;
  install(engine.jit, first, &identity, {&broken, &kept});
  install(engine.jit, second, &identity, {&kept});
  engine.jit.invalidate(broken, "a test");
  EXPECT_EQ(first.getEntryPoint(), nullptr);
  EXPECT_EQ(engine.call(second.getEntryPoint(), 5).result, 5);
  EXPECT_EQ(engine.jit.stats().deadFunctions, 0);
  EXPECT_EQ(engine.jit.stats().liveFunctions, 1);
}

TEST(Assumptions, BrokenDuringLoweringCauseABailout) {
  Engine engine;
  Assumption assumption;
  TieringState spot;
  const auto breakIt = [&](ir::Builder& b, Value n) {
    engine.jit.invalidate(assumption, "a test");
    identity(b, n);
  };
  EXPECT_EQ(install(engine.jit, spot, breakIt, {&assumption}), nullptr);
  EXPECT_NE(install(engine.jit, spot, &identity, {&assumption}), nullptr);
}

TEST(Reclamation, WaitsForFramesBelowACall) {
  Engine engine;
  TieringState spot;
  const auto retireCaller = +[](Engine& running, TieringState& caller) -> std::int64_t {
    running.jit.retire(caller, "a test");
    EXPECT_FALSE(running.context.callerMayResume());
    std::vector<std::int64_t> roots;
    running.context.visitFrames(
        [&](const TranslatedFrame& frame) { roots.push_back(frame.getValues()[0]); });
    EXPECT_THAT(roots, ElementsAre(77));
    return static_cast<std::int64_t>(running.jit.stats().deadFunctions);
  };
  const void* entry = install(engine.jit, spot, [&](ir::Builder& b, Value n) {
    b.ret(b.call({"retire", ir::Convention::C, {Type::Int}}, b.address(retireCaller),
                 {b.address(&engine), b.address(&spot)}, b.frameState(0, {n})));
  });
  EXPECT_EQ(engine.call(entry, 77).result, 1);
  EXPECT_EQ(engine.jit.stats().deadFunctions, 0);
}

TEST(Reclamation, IsNotBlockedByABusyThread) {
  Engine engine;
  TieringState busy;
  install(engine.jit, busy, &spin);
  Spinner spinner(engine.jit, busy);
  TieringState other;
  for (int i = 0; i < 100; ++i) engine.call(install(engine.jit, other, &identity));
  while (engine.jit.stats().deadFunctions > 0) std::this_thread::yield();
  EXPECT_EQ(engine.jit.stats().retirements, 99);

  engine.jit.retire(busy, "a test");
  spinner.join();
  EXPECT_EQ(engine.jit.stats().deadFunctions, 0);
}

TEST(Interrupts, StopANativeLoop) {
  Engine engine;
  TieringState spot;
  install(engine.jit, spot, &spin);
  Spinner spinner(engine.jit, spot);
  spinner.context().interrupt();
  spinner.join();
  EXPECT_EQ(spinner.context().getLastDeopt().reason, ir::kPollReason);
}

TEST(Faults, InNativeCodeAreRecoveredAndTraced) {
  installFaultHandler();
  Engine engine;
  TieringState spot;
  const void* entry = install(engine.jit, spot, [](ir::Builder& b, Value address) {
    b.setPosition(20, b.setPosition(10));
    b.ret({b.load(Type::Int, {.flags = ir::MemoryFlags::MayFault}, address)});
  });
  engine.context.run([&] {
    EXPECT_FALSE(engine.context.runWithFaultRecovery([&] { engine.context.enter(entry, 8); }));
  });
  EXPECT_THAT(engine.context.faultPositions(), ElementsAre(20, 10));

  const std::int64_t cell = 5;
  EXPECT_EQ(engine.call(entry, reinterpret_cast<std::intptr_t>(&cell)).result, 5);
}

TEST(Faults, OfTheHostGoToItsOwnHandler) {
  if (harness::isEmulated()) GTEST_SKIP() << "the test program cannot run itself again";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault = [] {
    std::signal(SIGSEGV, [](int) { _exit(3); });
    installFaultHandler();
    std::raise(SIGSEGV);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(3), "");
}

}  // namespace
}  // namespace hotglass::runtime
