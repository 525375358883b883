// checkProperty() detects each kind of failure and shrinks the test case.
#include "tests/support/property.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace hotglass::harness {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Fails if an "a" comes before a "c".
template <void (*fail)()>
struct LetterTestCase : TestCase {
  explicit LetterTestCase(RandomSource& random) {
    random.generateRepeated(40, [&] { letters += static_cast<char>('a' + random.drawBelow(4)); });
  }

  bool run() override {
    if (letters.find('c', letters.find('a')) != letters.npos) fail();
    return true;
  }

  std::string describe() const override { return "<" + letters + ">"; }

  std::string letters;
};

void throwMismatch() { requireEqual("the answer", "right", "wrong"); }

struct EmptyTestCase : TestCase {
  explicit EmptyTestCase(RandomSource& /*random*/) {}
  bool run() override { return false; }
  std::string describe() const override { return ""; }
};

TEST(Property, ShrinksADifference) {
  EXPECT_THAT([] { checkProperty<LetterTestCase<throwMismatch>>(100); },
              ThrowsMessage<std::runtime_error>(HasSubstr("<ac>\nthe answer differs")));
}

TEST(Property, ShrinksACrash) {
  EXPECT_THAT([] { checkProperty<LetterTestCase<std::abort>>(100); },
              ThrowsMessage<std::runtime_error>(HasSubstr("<ac>\nAborted")));
}

TEST(Property, RejectsInconclusiveCases) {
  EXPECT_THAT([] { checkProperty<EmptyTestCase>(1000); },
              ThrowsMessage<std::runtime_error>(HasSubstr("0 of them were conclusive")));
}

}  // namespace
}  // namespace hotglass::harness
