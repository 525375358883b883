// Typed frame states, from the writer through machine code to the reader.
#include "hotglass/engine/frame_state.hpp"

#include <gmock/gmock.h>

#include "ir/analysis/verifier.h"
#include "ir/text/text.h"
#include "tests/support/engine.h"

namespace hotglass::frontend {
namespace {

using testing::HasSubstr;

struct Pair {
  std::int64_t integer;
  double number;
};

struct ResumePoint {
  std::uint32_t position;
  std::uint32_t depth;
};

constexpr FrameSection<std::int64_t> kLocals{0, "locals"};
constexpr FrameSection<std::int64_t> kUnused{1, "unused"};
constexpr FrameSection<Pair> kPairs{2, "pairs", "if"};
constexpr auto kSchema = makeFrameSchema(kLocals, kUnused, kPairs);

// Deoptimizes at once, with an inlined frame that `fill` describes.
ir::Function buildFunction(FunctionRef<void(ir::Builder&, ir::Value, FrameStateWriter&)> fill) {
  ir::Function function("test");
  function.frameSchema.assign(kSchema.begin(), kSchema.end());
  ir::Builder b(function);
  const ir::Value argument = b.appendBlockParam(ir::kEntry);
  FrameStateWriter caller;
  caller.append(kLocals, argument);
  FrameStateWriter callee(caller.emit(b, ResumePoint{1, 0}));
  fill(b, argument, callee);
  b.deopt(callee.emit(b, ResumePoint{20, 1}), {"a test"});
  return function;
}

ir::Function buildValidFunction() {
  return buildFunction([](ir::Builder& b, ir::Value argument, FrameStateWriter& writer) {
    writer.append(kPairs, b.add(argument, 1), b.floatConstant(2.5));
    writer.appendAll(kLocals, {b.constant(7), b.constant(0)});
    writer.getFields(kLocals)[1] = argument;
  });
}

TEST(FrameState, IsReadAsItWasWritten) {
  runtime::Engine engine;
  runtime::TieringState state;
  ir::Function function = buildValidFunction();
  ASSERT_FALSE(engine.call(engine.jit.install(state, function, engine.jit.begin()), 41).returned);

  const std::span frames(engine.context.getLastDeopt().frames);
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(frames[0].read(kLocals), 41);
  EXPECT_EQ(frames[1].getResumePoint<ResumePoint>().position, 20);
  EXPECT_TRUE(std::ranges::equal(frames[1].readAll(kLocals), std::array{7, 41}));
  EXPECT_TRUE(frames[1].readAll(kUnused).empty());
  EXPECT_EQ(frames[1].read(kPairs).integer, 42);
  EXPECT_EQ(frames[1].read(kPairs).number, 2.5);
}

TEST(FrameState, KeepsItsSectionsInTheTextForm) {
  const std::string text = ir::toText(buildValidFunction());
  EXPECT_THAT(text, HasSubstr("frame(locals:i, unused:i, pairs:if)"));
  EXPECT_THAT(text, HasSubstr(" locals=2 pairs=2\n"));
  ir::ReasonTexts texts;
  const ir::Function parsed = ir::parse(text, texts);
  ir::verify(parsed);
  EXPECT_EQ(ir::toText(parsed), text);
}

TEST(FrameState, FailsVerificationWithAWrongTypeOrAPartialRecord) {
  const ir::Function wrongType =
      buildFunction([](ir::Builder&, ir::Value argument, FrameStateWriter& writer) {
        writer.append(kPairs, argument, argument);
      });
  const ir::Function partialRecord =
      buildFunction([](ir::Builder&, ir::Value argument, FrameStateWriter& writer) {
        writer.appendAll(kPairs, {argument});
      });
  for (const ir::Function* function : {&wrongType, &partialRecord}) {
    EXPECT_THAT([&] { ir::verify(*function); },
                testing::ThrowsMessage<std::logic_error>(HasSubstr("the section pairs holds")));
  }
}

}  // namespace
}  // namespace hotglass::frontend
