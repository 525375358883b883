// The text form and the optimizer against the evaluator, on random functions.
#include <gtest/gtest.h>

#include "ir/analysis/verifier.h"
#include "ir/arithmetic.h"
#include "ir/text/text.h"
#include "opt/analysis/range.h"
#include "support/format.h"
#include "tests/support/ir/function_sample.h"
#include "tests/support/property.h"
#include "tests/support/random_tier.h"

namespace hotglass::ir {
namespace {

struct TextTestCase : harness::TestCase {
  explicit TextTestCase(harness::RandomSource& random) : sample(random, Type::Vec512, true) {}

  bool run() override {
    const std::string text = toText(sample.getFunction());
    ReasonTexts reasons;
    const Function parsed = parse(text, reasons);
    verify(parsed);
    harness::requireEqual("the text", text, toText(parsed));
    sample.compare("the parsed function", [&](FunctionSample::Arguments arguments) {
      return evaluate(parsed, arguments);
    });
    return true;
  }

  std::string describe() const override { return sample.describe(); }

  FunctionSample sample;
};

struct OptimizerTestCase : harness::TestCase {
  explicit OptimizerTestCase(harness::RandomSource& random)
      : options(harness::generateTier(random).options.optimizer),
        sample(random, Type::Vec512, true) {}

  bool run() override {
    Function optimized = sample.getFunction();
    opt::optimize(optimized, sample.optLevel, options);
    verify(optimized);
    try {
      return sample.compare("the optimized function", [&](FunctionSample::Arguments arguments) {
        return evaluate(optimized, arguments);
      });
    } catch (const std::runtime_error&) {
      sample.checkEachPass(options);
      throw;
    }
  }

  std::string describe() const override {
    const auto& skipped = options.skippedPasses;
    return (skipped.empty() ? "" : "Without " + skipped[0] + "\n") + sample.describe();
  }

  opt::Options options;
  FunctionSample sample;
};

// A range that is off by one seldom changes a function's result, so ranges are tried on their own.
struct RangeTestCase : harness::TestCase {
  struct Member {
    explicit Member(harness::RandomSource& random)
        : value(random.drawInteger()), range{value, value} {
      for (int i = random.drawBelow(3); i > 0; --i) {
        const std::int64_t other = random.drawInteger();
        range = range | opt::Range{other, other};
      }
    }

    std::int64_t value;
    opt::Range range;
  };

  explicit RangeTestCase(harness::RandomSource& random)
      : a(random), b(random), detail(random.drawBelow(10)) {}

  bool run() override {
    for (const OpcodeInfo& info : kOpcodes) {
      const bool isUnary = info.signature == "i:i";
      if (!isUnary && !info.signature.starts_with("ii")) continue;
      const auto op = static_cast<Opcode>(&info - kOpcodes);
      const Inst inst{op, Type::Int,
                      static_cast<std::uint8_t>(op == Opcode::Extend ? detail % 7 : detail)};
      const Member& second = isUnary ? a : b;
      const std::optional<std::int64_t> result = compute(inst, a.value, second.value);
      if (result && !opt::rangeOf(inst, a.range, second.range).contains(*result)) {
        throw std::runtime_error(formatted("the range of {} is too small", info.name));
      }
    }
    const auto condition = static_cast<Condition>(detail);
    if (holds(condition, a.value, b.value) &&
        !opt::narrowed(a.range, condition, b.range).contains(a.value)) {
      throw std::runtime_error("a range is narrowed too far");
    }
    return true;
  }

  std::string describe() const override {
    return formatted("{} in [{}, {}] and {} in [{}, {}], with detail {}", a.value, a.range.low,
                     a.range.high, b.value, b.range.low, b.range.high, detail);
  }

  Member a;
  Member b;
  int detail;
};

TEST(RandomRanges, HoldEveryResult) {
  EXPECT_NO_THROW(harness::checkProperty<RangeTestCase>(50'000));
}

TEST(RandomFunctions, SurviveTheTextForm) {
  EXPECT_NO_THROW(harness::checkProperty<TextTestCase>(100));
}

TEST(RandomFunctions, KeepTheirMeaningWhenOptimized) {
  EXPECT_NO_THROW(harness::checkProperty<OptimizerTestCase>(8000));
}

}  // namespace
}  // namespace hotglass::ir
