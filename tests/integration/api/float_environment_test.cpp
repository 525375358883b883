// The library in a host that has changed its floating-point environment.
#include <gmock/gmock.h>

#include <cfenv>
#include <hotglass/hotglass.hpp>
#include <string>
#include <vector>

namespace hotglass {
namespace {

constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

// Rounds down, and traps where the processor supports it.
class HostFloatEnvironment : public testing::Test {
 protected:
  void SetUp() override {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_DOWNWARD);
    feenableexcept(kTraps);
    enabledTraps_ = fegetexcept();
  }

  void TearDown() override {
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    EXPECT_EQ(fegetexcept(), enabledTraps_);
    std::fesetenv(FE_DFL_ENV);
  }

 private:
  int enabledTraps_ = 0;
};

std::string runSource(hg_language language, const char* source) {
  hg_instance* instance = hg_instance_create(language, nullptr, nullptr);
  EXPECT_TRUE(hg_instance_run(instance, source, nullptr)) << hg_instance_errors(instance);
  const std::string output = hg_instance_output(instance, nullptr);
  hg_instance_free(instance);
  return output;
}

TEST_F(HostFloatEnvironment, DoesNotAffectFormulaCompilation) {
  EXPECT_EQ(Formula("0.1")(), 0.1);
  EXPECT_EQ(Formula("1 / 10")(), 0.1);
  EXPECT_EQ(Formula("x > 0 ? x : 1e999 + 1 / 0 + sqrt(-1)", {"x"})({2}), 2);
}

TEST_F(HostFloatEnvironment, MayTrapInexactDuringCompilationAndIntegerBatches) {
  const int otherTraps = FE_ALL_EXCEPT & ~kTraps;
  std::vector<std::int64_t> column(300, 100);
  feenableexcept(otherTraps);
  const Formula compiled("x / 3 + 0.1 * sin(2)", {"x"});
  IntFormula("n / 3", {"n"}).map({column}, column);
  fedisableexcept(otherTraps);
  EXPECT_THAT(column, testing::Each(33));
}

TEST_F(HostFloatEnvironment, AppliesToFormulaArithmetic) {
  for (const hg_jit jit : {HG_JIT_AUTO, HG_JIT_OFF}) {
    const Formula formula("x != 0 ? 1 / x : asin(1) > 1.5", {"x"}, {.jit = jit});
    std::vector<double> column(300, 10);
    column[0] = 0;
    formula.map({column}, column);
    EXPECT_EQ(column[0], 1);
    EXPECT_EQ(column[1], 0.09999999999999999);
    EXPECT_EQ(formula({10}), column[1]);
  }
}

TEST_F(HostFloatEnvironment, DoesNotAffectInstances) {
  EXPECT_EQ(runSource(HG_OMEGA, "3037000499 dup * sqrt ."), "3037000499\n");
  EXPECT_EQ(runSource(HG_FORTH, "1e 0e f/ f0> . 1e 10e f/ 10e f* f>s . 0.1e 10e f* f>s ."),
            "-1 1 1 ");
}

TEST_F(HostFloatEnvironment, IsRestoredForCallbacks) {
  std::vector<int> roundingModes;
  const hg_instance_options options{
      .write =
          [](void* data, const char* /*bytes*/, std::size_t /*size*/) {
            static_cast<std::vector<int>*>(data)->push_back(std::fegetround());
            return 0;
          },
      .data = &roundingModes};
  hg_instance* forth = hg_instance_create(HG_FORTH, &options, nullptr);
  const hg_forth_word word = [](hg_instance* instance, void* data) -> std::int64_t {
    hg_instance_run(instance, "1e 10e f/", nullptr);
    static_cast<std::vector<int>*>(data)->push_back(std::fegetround());
    return 0;
  };
  hg_forth_define(forth, "push-tenth", word, &roundingModes, nullptr);
  EXPECT_TRUE(hg_instance_run(forth, "push-tenth 1e 10e f/ 7 .", nullptr));
  for (int i = 0; i < 2; ++i) {
    double tenth = 0;
    EXPECT_TRUE(hg_forth_pop_float(forth, &tenth));
    EXPECT_EQ(tenth, 0.1);
  }
  hg_instance_free(forth);
  EXPECT_THAT(roundingModes, testing::ElementsAre(FE_DOWNWARD, FE_DOWNWARD));
}

}  // namespace
}  // namespace hotglass
