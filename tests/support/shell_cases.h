// Tests that are a line of bash, and what it must print.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace hotglass::harness {

struct ShellCase {
  std::string line;  // For runShell(), in an empty directory. $examples is examples/.
  std::string output;
  int status = 0;
  std::string errorSubstring = {};  // If empty, standard error must be empty.
};

inline void expectShellCases(std::initializer_list<ShellCase> cases) {
  for (const ShellCase& each : cases) {
    SCOPED_TRACE(each.line);
    const TemporaryDirectory directory;
    const ProcessResult result =
        runShell("examples='" HOTGLASS_SOURCE_DIR "/examples'; " + each.line,
                 {.directory = directory.path()});
    EXPECT_EQ(result.output, each.output);
    EXPECT_EQ(result.status, each.status);
    EXPECT_THAT(result.errors, ::testing::HasSubstr(each.errorSubstring));
    EXPECT_EQ(result.errors.empty(), each.errorSubstring.empty()) << result.errors;
  }
}

}  // namespace hotglass::harness
