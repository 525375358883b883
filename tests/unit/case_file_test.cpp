// The case file format and the check directives.
#include <gtest/gtest.h>

#include <stdexcept>

#include "tests/support/filetests/case_file.h"
#include "tests/support/filetests/checks.h"

namespace hotglass::filetests {
namespace {

constexpr const char* kLoop = R"(b0(v0):
  v1 = Mul v0, v0
  Jump v1 -> b1
b1(v2):
  Branch v2 -> b2, b3
b2:
  v3 = Add v2, -1
  Jump v3 -> b1
b3:
  Return v2
)";

TEST(CaseFile, RoundTrips) {
  const std::string text = "=== A\ninput\n--- x y\noutput\n\n=== B\ninput\n---\n";
  EXPECT_EQ(formatCases(parseCases(text)), text);
}

TEST(CaseFile, RejectsMalformedText) {
  EXPECT_THROW(parseCases("input\n---\n"), std::invalid_argument);
  EXPECT_THROW(parseCases("=== A\ninput\n=== B\n---\n"), std::invalid_argument);
  EXPECT_THROW(parseCases("=== A\n---\n=== A\n---\n"), std::invalid_argument);
}

TEST(Directives, AcceptMatchingOutput) {
  EXPECT_EQ(findViolations("scope: loops\ncheck: Add\ncheck-not: Mul|Return\n"
                           "scope: function\ncheck-count-2: Jump\n",
                           kLoop),
            "");
}

TEST(Directives, ReportViolations) {
  for (const char* directives : {"check: Sub", "check-not: Mul", "check-count-1: Jump",
                                 "scope: loops\ncheck: Mul", "check-no-loops"}) {
    EXPECT_NE(findViolations(directives, kLoop), "") << directives;
  }
  EXPECT_NE(findViolations("scope: loops", "b0:\n  Return\n"), "");
}

TEST(Directives, RejectMalformedLines) {
  EXPECT_THROW(findViolations("chekc: Add", kLoop), std::invalid_argument);
  EXPECT_THROW(findViolations("check: (", kLoop), std::invalid_argument);
}

}  // namespace
}  // namespace hotglass::filetests
