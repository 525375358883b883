// Property-based testing: runs seeded random test cases and shrinks the first that fails.
// docs/testing.md lists the environment variables that control it.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/function_ref.h"
#include "tests/support/random_source.h"

namespace hotglass::harness {

// One random case. Its constructor makes every choice, and runs none of the code under test.
class TestCase {
 public:
  virtual ~TestCase() = default;

  // Returns false if the case is inconclusive, for example if its program does not terminate. An
  // exception, a crash or a timeout is a failure, so this runs in a child process.
  virtual bool run() = 0;

  virtual std::string describe() const = 0;
};

// Throws, with the first differing byte, unless `actual` equals `expected`. `what` identifies the
// kind of failure, which the shrinker preserves.
void requireEqual(std::string_view what, std::string_view expected, std::string_view actual);

using TestCaseFactory = FunctionRef<std::unique_ptr<TestCase>(RandomSource&)>;

// Throws std::runtime_error, with a report, if a case fails or at least half are inconclusive.
void checkProperty(std::uint64_t defaultSeedCount, TestCaseFactory make);

template <class Case>
void checkProperty(std::uint64_t defaultSeedCount) {
  checkProperty(defaultSeedCount,
                [](RandomSource& random) { return std::make_unique<Case>(random); });
}

}  // namespace hotglass::harness
