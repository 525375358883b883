// Makes each allocation of a run fail in turn. The run must then end with an error or with the
// right answer, and leave an instance that can be freed.
#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "tests/integration/reliability/workloads.h"
#include "tests/support/process.h"

namespace {

constexpr std::int64_t kPlenty = INT64_MAX;

std::atomic<std::int64_t> allocationsLeft = kPlenty;
std::atomic<bool> shortageLasts = false;

void* allocate(std::size_t size) {
  const std::int64_t left = allocationsLeft--;
  return left == 0 || (left < 0 && shortageLasts) ? nullptr
                                                  : std::malloc(std::max<std::size_t>(size, 1));
}

}  // namespace

// The shared library uses these too. A sanitizer replaces every form, so all must be given.
#pragma GCC visibility push(default)
// The parameters are named as in libc++, which clang-tidy requires.
void* operator new(std::size_t sz) {
  if (void* p = allocate(sz)) return p;
  throw std::bad_alloc();
}
void* operator new[](std::size_t sz) { return operator new(sz); }
void* operator new(std::size_t sz, const std::nothrow_t&) noexcept { return allocate(sz); }
void* operator new[](std::size_t sz, const std::nothrow_t&) noexcept { return allocate(sz); }
void operator delete(void* p) noexcept { std::free(p); }
void operator delete[](void* p) noexcept { std::free(p); }
void operator delete(void* p, std::size_t) noexcept { std::free(p); }
void operator delete[](void* p, std::size_t) noexcept { std::free(p); }
#pragma GCC visibility pop

namespace hotglass {
namespace {

// `attempt` returns whether it ended well, and must not allocate on its own account.
// HOTGLASS_SHORTAGES says at how many of its allocations to fail.
template <class Attempt>
void expectToSurviveEachShortage(Attempt attempt) {
  const char* asked = std::getenv("HOTGLASS_SHORTAGES");
  const bool isSlow = harness::isEmulated() || harness::kIsSanitized;
  const std::int64_t tries = asked != nullptr ? std::stoll(asked) : isSlow ? 15 : 150;

  allocationsLeft = kPlenty;
  ASSERT_TRUE(attempt(false));
  const std::int64_t total = kPlenty - allocationsLeft;
  ASSERT_GT(total, 0);
  for (const bool lasts : {false, true}) {
    for (std::int64_t first = 0; first < total; first += total / tries + 1) {
      shortageLasts = lasts;
      allocationsLeft = first;
      const bool endedWell = attempt(true);
      allocationsLeft = kPlenty;
      ASSERT_TRUE(endedWell) << "at allocation " << first << (lasts ? " and after" : " alone");
    }
  }
}

bool blamesMemory(const hg_error& error) { return std::strstr(error.message, "memory") != nullptr; }

using FailedAllocation = WithEachLanguage;
INSTANTIATE_TEST_SUITE_P(Languages, FailedAllocation, testing::ValuesIn(kWorkloads),
                         nameOfWorkload);

TEST_P(FailedAllocation, IsAnError) {
  const Workload& workload = GetParam();
  for (const hg_jit jit : {HG_JIT_OFF, HG_JIT_EAGER}) {
    expectToSurviveEachShortage([&](bool mayFail) {
      const hg_instance_options options{.jit = jit};
      hg_error error{};
      hg_instance* instance = hg_instance_create(workload.language, &options, &error);
      const bool ran = instance != nullptr && hg_instance_run(instance, workload.text, &error);
      const bool isRight =
          ran && std::strcmp(hg_instance_output(instance, nullptr), workload.output) == 0;
      if (!ran && instance != nullptr) hg_instance_run(instance, workload.text, nullptr);
      hg_instance_free(instance);
      return ran ? isRight : mayFail && blamesMemory(error);
    });
  }
}

// Evaluates `text`, which must be 18 at x = 4, in a call and in batches that work in place.
void expectCorrectResultsWithoutMemory(const std::string& text, hg_jit jit) {
  constexpr std::size_t kRowCount = 300;
  std::vector<double> column(3 * kRowCount);
  expectToSurviveEachShortage([&](bool mayFail) {
    const char* name = "x";
    const hg_formula_options options{.jit = jit};
    hg_error error{};
    hg_formula* formula = hg_formula_compile_with(text.c_str(), &name, 1, &options, &error);
    if (formula == nullptr) return mayFail && blamesMemory(error);

    std::ranges::fill(column, 4);
    const double single = hg_formula_eval(formula, column.data());
    double* contiguous = column.data();
    hg_formula_map(formula, &contiguous, kRowCount, contiguous);
    const std::ptrdiff_t stride = 2 * sizeof(double);
    for (double* strided : {&column[kRowCount], &column[kRowCount + 1]}) {
      hg_formula_map_strided(formula, &strided, &stride, kRowCount, strided, stride);
    }
    hg_formula_free(formula);
    return single == 18 && std::ranges::all_of(column, [](double value) { return value == 18; });
  });
}

TEST(FailedAllocationInAFormula, NeverChangesAResult) {
  expectCorrectResultsWithoutMemory("x > 1 ? sqrt(x) + x^2 : cos(x)", HG_JIT_AUTO);
}

TEST(FailedAllocationInAFormula, NeverChangesTheResultOfADeepStack) {
  std::string text;
  for (int i = 0; i < 300; ++i) text += "x = x; ";
  expectCorrectResultsWithoutMemory(text + "x + 14", HG_JIT_OFF);
}

}  // namespace
}  // namespace hotglass
