// The public Jit: tiering, calls, deoptimization, assumptions and inspection.
#include <gmock/gmock.h>

#include <thread>

#include "hotglass/engine.hpp"

namespace hotglass {
namespace {

using engine::JitBuilder;
using engine::UnitId;
using ir::Condition;
using ir::Type;
using ir::Value;
using ir::Values;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Status = engine::Execution::Status;
using Integers = std::vector<std::int64_t>;

constexpr engine::JitMode kEager = engine::JitMode::Eager;

UnitId addUnaryUnit(engine::Jit& jit, const std::function<Value(JitBuilder&, Value)>& emit) {
  return jit.addUnit({.name = "unary",
                      .signature = ir::getSignature<long(long)>(),
                      .translate = [=](JitBuilder& b, Values x) { b.ret({emit(b, x[0])}); }});
}

engine::Execution execute(engine::Jit& jit, UnitId unit, std::int64_t argument) {
  return jit.execute(unit, {&argument, 1});
}

// Each frame is its resume point, followed by its values.
std::vector<Integers> listFrames(const engine::Execution& execution) {
  std::vector<Integers> frames;
  for (const frontend::FrameStateReader& frame : execution.frames) {
    frames.push_back({frame.getResumePoint()});
    frames.back().append_range(frame.getValues());
  }
  return frames;
}

TEST(Jit, CompilesAtTheThreshold) {
  engine::Jit jit({.parameters = {{"call-threshold", 500}}});
  const UnitId unit = addUnaryUnit(jit, [](JitBuilder& b, Value x) { return b.mul(x, x); });
  for (int i = 1; i < 500; ++i) ASSERT_EQ(execute(jit, unit, i).status, Status::NotCompiled);
  EXPECT_EQ(execute(jit, unit, 12).result, 144);
  EXPECT_EQ(jit.getStatistics().compilationCount, 1U);
}

TEST(Jit, PassesEveryRegisterArgument) {
  engine::Jit jit({.mode = kEager});
  engine::UnitDefinition definition{.name = "weigh", .signature = {.result = Type::Float}};
  Integers arguments;
  double expected = 0;
  for (int i = 0; i < 2 * ir::kMaxNativeValues; ++i) {
    definition.signature.parameters.emplace_back(i % 2 == 0 ? Type::Int : Type::Float);
    arguments.push_back(i % 2 == 0 ? i : std::bit_cast<std::int64_t>(i * 1.0));
    expected = 2 * expected + i;
  }
  definition.translate = [](JitBuilder& b, Values parameters) {
    Value sum = b.floatConstant(0);
    for (Value value : parameters) {
      if (b.function()[value].type == Type::Int) value = b.emit(ir::Opcode::IntToFloat, {value});
      sum = b.emit(ir::Opcode::FAdd, {b.emit(ir::Opcode::FAdd, {sum, sum}), value});
    }
    b.ret({sum});
  };
  EXPECT_EQ(std::bit_cast<double>(jit.execute(jit.addUnit(definition), arguments).result),
            expected);
}

TEST(Jit, InlinesCalleeAndRetiresItsCopies) {
  engine::Jit jit({.verifiesPasses = true, .mode = kEager});
  std::int64_t increment = 100;
  const UnitId callee = addUnaryUnit(jit, [&](JitBuilder& b, Value x) {
    const Value slot = b.createStackSlot(8);
    b.store({}, x, slot);
    b.guard(x, b.frameState(30, {x}), {"x is not zero"});
    return b.add(b.load(Type::Int, {}, slot), increment);
  });
  const UnitId caller = addUnaryUnit(jit, [&](JitBuilder& b, Value x) {
    const Value slot = b.createStackSlot(8);
    b.store({}, x, slot);
    const Value result =
        b.callUnit(callee, {b.add(x, -5)}, b.frameState(10, {x}), b.frameState(20, {x}));
    return b.mul(result, b.load(Type::Int, {}, slot));
  });
  EXPECT_EQ(execute(jit, caller, 7).result, 7 * 102);
  EXPECT_THAT(listFrames(execute(jit, caller, 5)), ElementsAre(Integers{20, 5}, Integers{30, 0}));
  EXPECT_EQ(jit.getStatistics().compilationCount, 1U);

  increment = 200;
  jit.retire(callee, "it was redefined");
  EXPECT_EQ(execute(jit, caller, 7).result, 7 * 202);
}

TEST(Jit, KeepsInlinedLoadBelowItsCall) {
  engine::Jit jit({.mode = kEager});
  const UnitId get = addUnaryUnit(jit, [](JitBuilder& b, Value address) {
    return b.load(Type::Int, {.flags = ir::MemoryFlags::Always}, address);
  });
  const UnitId sum = addUnaryUnit(jit, [&](JitBuilder& b, Value address) {
    const ir::Variable total = b.createVariable(b.constant(0));
    const ir::BlockId header = b.createBlock();
    b.jump(header);
    b.switchToBlock(header);
    const auto [body, exit] = b.branch(b.compare(Condition::Below, b.useVariable(total), address));
    b.switchToBlock(body);
    const Value item = b.callUnit(get, {address}, b.frameState(1, {}), b.frameState(2, {}));
    b.defineVariable(total, b.add(b.useVariable(total), item));
    b.jump(header);
    b.switchToBlock(exit);
    return b.useVariable(total);
  });
  EXPECT_EQ(execute(jit, sum, 0).status, Status::Returned);
}

TEST(Jit, ExtendsNarrowResults) {
  engine::Jit jit({.mode = kEager});
  const auto addIdentity = [&](const ir::Signature& signature) {
    return jit.addUnit(
        {.signature = signature, .translate = [](JitBuilder& b, Values x) { b.ret(x); }});
  };
  EXPECT_EQ(execute(jit, addIdentity(ir::getSignature<int(int)>()), -1).result, -1);
  EXPECT_EQ(execute(jit, addIdentity(ir::getSignature<signed char(int)>()), 200).result, -56);
}

TEST(Jit, InterpretsUnitDuringItsOwnTranslation) {
  engine::Jit jit({.mode = kEager});
  const UnitId unit = addUnaryUnit(jit, [&](JitBuilder&, Value x) {
    EXPECT_EQ(execute(jit, UnitId{0}, 1).status, Status::NotCompiled);
    return x;
  });
  EXPECT_EQ(execute(jit, unit, 3).result, 3);
}

TEST(Jit, CompilesRedefinedUnitAfterBailout) {
  engine::Jit jit({.mode = kEager});
  std::uint32_t bytes = 1 << 24;
  const UnitId unit =
      addUnaryUnit(jit, [&](JitBuilder& b, Value) { return b.createStackSlot(bytes); });
  EXPECT_EQ(execute(jit, unit, 0).status, Status::NotCompiled);
  bytes = 8;
  jit.retire(unit, "it was redefined");
  EXPECT_EQ(execute(jit, unit, 0).status, Status::Returned);
}

TEST(Jit, ReturnsEveryFrameAfterDeoptimization) {
  engine::Jit jit({.mode = kEager, .parameters = {{"inline-depth", 0}}});
  const UnitId callee = addUnaryUnit(jit, [](JitBuilder& b, Value x) {
    b.guard(x, b.frameState(30, {x}), {"x is not zero"});
    return b.add(x, 100);
  });
  const UnitId caller = addUnaryUnit(jit, [&](JitBuilder& b, Value x) {
    return b.callUnit(callee, {b.add(x, -5)}, b.frameState(10, {x}), b.frameState(20, {x}));
  });
  EXPECT_THAT(listFrames(execute(jit, caller, 6)), ElementsAre(Integers{10, 6}));
  EXPECT_EQ(execute(jit, callee, 1).result, 101);
  EXPECT_EQ(execute(jit, caller, 7).result, 102);
  EXPECT_THAT(listFrames(execute(jit, caller, 5)), ElementsAre(Integers{20, 5}, Integers{30, 0}));
}

TEST(Jit, StopsSpeculatingAfterRepeatedFailures) {
  engine::Jit jit({.mode = kEager, .parameters = {{"deopt-limit", 3}}});
  const UnitId unit = addUnaryUnit(jit, [](JitBuilder& b, Value x) {
    if (!b.maySpeculate(7)) return x;
    b.guard(b.compare(Condition::Equal, x, 1), b.frameState(7, {x}),
            {"x is 1", ir::DeoptKind::Speculation});
    return b.constant(1);
  });
  for (int i = 0; i < 3; ++i)
    EXPECT_THAT(listFrames(execute(jit, unit, 2)), ElementsAre(Integers{7, 2}));
  EXPECT_EQ(execute(jit, unit, 2).result, 2);
  EXPECT_EQ(jit.getStatistics().retirementCount, 1U);
}

TEST(Jit, DeoptimizesUnboundedRecursion) {
  engine::Jit jit({.mode = kEager, .stackBytes = 1 << 20});
  const UnitId unit = addUnaryUnit(jit, [](JitBuilder& b, Value x) {
    return b.add(b.callUnit(UnitId{0}, {x}, b.frameState(1, {}), b.frameState(2, {})), 1);
  });
  const engine::Execution execution = execute(jit, unit, 0);
  ASSERT_GT(execution.frames.size(), 1000U);
  EXPECT_EQ(execution.frames.back().getResumePoint(), 1);
}

struct Host {
  engine::Jit jit{{.mode = kEager}};
  engine::AssumptionId assumption = jit.addAssumption();
  UnitId inner = addUnaryUnit(jit, [](JitBuilder& b, Value x) { return b.add(x, 1); });
  std::int64_t global = 1;
  Integers visitedResumePoints;
};

// Changes the global if `value` is not zero, and runs other compiled code.
void reenter(Host* host, std::int64_t value) {
  if (value != 0) {
    host->global = value;
    host->jit.invalidate(host->assumption, "the global changed");
  }
  EXPECT_EQ(execute(host->jit, host->inner, 1).result, 2);
  host->visitedResumePoints.clear();
  host->jit.visitFrames([&](const frontend::FrameStateReader& frame) {
    host->visitedResumePoints.push_back(frame.getResumePoint());
  });
}

TEST(Jit, RetiresRunningCodeWhoseAssumptionBreaks) {
  Host host;
  const UnitId callee = addUnaryUnit(host.jit, [&](JitBuilder& b, Value x) {
    b.assume(host.assumption);
    b.callIndirect(ir::getSignature(reenter), b.address(reenter), {b.address(&host), x});
    b.guardNotRetired(b.frameState(3, {}));
    return b.constant(host.global);
  });
  const UnitId caller = addUnaryUnit(host.jit, [&](JitBuilder& b, Value x) {
    return b.callUnit(callee, {x}, b.frameState(1, {}), b.frameState(2, {}));
  });
  EXPECT_EQ(execute(host.jit, callee, 0).result, 1);
  EXPECT_EQ(execute(host.jit, caller, 0).result, 1);
  EXPECT_THAT(host.visitedResumePoints, ElementsAre(2));
  EXPECT_THAT(listFrames(execute(host.jit, caller, 9)), ElementsAre(Integers{2}, Integers{3}));
  EXPECT_EQ(execute(host.jit, callee, 0).result, 9);
}

TEST(Jit, InterruptsInfiniteLoop) {
  engine::Jit jit({.mode = kEager});
  const UnitId unit = jit.addUnit({.name = "spin", .translate = [](JitBuilder& b, Values) {
                                     const ir::BlockId loop = b.createBlock();
                                     b.jump(loop);
                                     b.switchToBlock(loop);
                                     b.poll(b.frameState(4, {}));
                                     b.jump(loop);
                                   }});
  const std::jthread interrupter([&] { jit.interrupt(); });
  EXPECT_EQ(jit.execute(unit, {}).status, Status::Deoptimized);
  EXPECT_TRUE(jit.takeInterrupt());
  EXPECT_FALSE(jit.takeInterrupt());
}

TEST(Jit, ReportsMisuse) {
  EXPECT_THROW(engine::Jit({.parameters = {{"no-such-parameter", 1}}}), std::invalid_argument);
  engine::Jit jit({.mode = kEager});
  jit.addSource("a.txt", "one\n  two");
  const UnitId unit = addUnaryUnit(jit, [](JitBuilder& b, Value) {
    b.setPosition(ir::SourceRange{6, 3});
    return b.callUnit(UnitId{0}, {}, b.frameState(0, {}), b.frameState(0, {}));
  });
  EXPECT_THAT([&] { execute(jit, unit, 0); },
              ThrowsMessage<ir::InvalidIrError>(testing::StartsWith(
                  "a.txt:2:3: function 'unary': the argument count is 0; expected 1")));
  EXPECT_THROW(jit.execute(unit, {}), std::invalid_argument);
  EXPECT_THROW(jit.execute(UnitId{5}, {}), std::invalid_argument);
  EXPECT_THROW(jit.addUnit({.name = "empty"}), std::invalid_argument);
}

TEST(Inspector, ShowsSourceEventsAndPage) {
  std::string log;
  auto inspector = std::make_unique<engine::Inspector>(
      engine::InspectorOptions{.log = [&](std::string_view line) { log += line; }});
  engine::Jit jit({.inspector = inspector.get(), .mode = kEager});
  jit.addSource("first.txt", "unused");
  const std::uint32_t offset = jit.addSource("second.txt", "let y = positive(x)");
  const UnitId unit = addUnaryUnit(jit, [&](JitBuilder& b, Value x) {
    b.setPosition(ir::SourceRange{offset + 8, 11});
    b.guard(b.compare(Condition::Greater, x, 0), b.frameState(0, {}), {"x is positive"});
    return x;
  });
  execute(jit, unit, -1);
  EXPECT_THAT(log, testing::AllOf(HasSubstr("second.txt:1:9"), HasSubstr("x is positive")));
  EXPECT_THAT(inspector->renderXray("unary", "last"),
              testing::AllOf(HasSubstr("positive(x)"), HasSubstr("Guard")));
  EXPECT_THAT(inspector->renderPage(), HasSubstr("let y = positive(x)"));

  inspector.reset();
  jit.retire(unit, "a test");
  EXPECT_EQ(execute(jit, unit, 8).result, 8);
}

}  // namespace
}  // namespace hotglass
