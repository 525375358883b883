// A failed compilation reports its cause, with the value and the limit.
#include <gmock/gmock.h>

#include "hotglass/engine/builder.hpp"
#include "tests/support/engine.h"

namespace hotglass::runtime {
namespace {

struct BailoutRecorder : Observer {
  void bailedOut(std::string_view /*name*/, std::string_view why) override { reason = why; }

  std::string reason;
};

std::string findBailoutReason(Options options, FunctionRef<void(ir::Builder&)> buildBody) {
  BailoutRecorder recorder;
  options.observer = &recorder;
  Engine engine(std::move(options));
  ir::Function function("test");
  ir::Builder b(function);
  buildBody(b);
  b.ret();
  TieringState state;
  EXPECT_EQ(engine.jit.install(state, function, engine.jit.begin()), nullptr);
  EXPECT_TRUE(state.hasBailedOut());
  return recorder.reason;
}

TEST(Bailout, ReportsTheInstructionCount) {
  const auto buildConstants = [](ir::Builder& b) {
    for (int i = 0; b.function().valueCount() < 1005; ++i) b.constant(i);
  };
  EXPECT_EQ(findBailoutReason({.parameters = {{Parameter::MaxInstructions, 999}}}, buildConstants),
            "function has 1,006 IR instructions; the limit is 999");
}

TEST(Bailout, ReportsTheFrameSize) {
  const auto useLargeSlot = [](ir::Builder& b) {
    b.store({ir::Alias::Volatile}, b.constant(1), b.createStackSlot(2'000'000));
  };
  EXPECT_THAT(findBailoutReason({}, useLargeSlot),
              testing::MatchesRegex("stack frame has 2,000,0.. bytes; the limit is 1,048,576"));
}

}  // namespace
}  // namespace hotglass::runtime
