// Input and output on terminals and non-blocking pipes, in every tier and in built executables.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>

#include "codegen/codegen.h"
#include "support/format.h"
#include "support/streams.h"
#include "tests/support/process.h"
#include "tests/support/terminal.h"

namespace hotglass::harness {
namespace {

using testing::Terminal;

// Returns the path of the executable.
std::string buildExecutable(const TemporaryDirectory& directory, std::string_view program) {
  const std::string path = directory.path() + "/program";
  EXPECT_EQ(runHotglass({"build", directory.write("p.b", program), "-o", path}).status, 0);
  return path;
}

TEST(TerminalInput, ResumesAfterEndOfFile) {
  // Three times, copies the input up to its end, adding 1 to each byte. Then prints a newline.
  const std::string program = "+++[>,[+.[-],]<-]++++++++++.";
  const TemporaryDirectory directory;
  std::vector<std::vector<std::string>> commands;
  for (const char* tier : {"--jit=off", "--jit=auto", "--jit=eager"}) {
    commands.push_back({getHotglassPath(), "bf", tier, "-e", program});
  }
  if (codegen::hasBackend() && !isEmulated())
    commands.push_back({buildExecutable(directory, program)});
  for (const std::vector<std::string>& command : commands) {
    Terminal terminal(command);
    // The first Ctrl-D sends the partial line, and the second is the end of the file.
    terminal.typeKeys(formatted("a{0}{0}c{0}{0}e{0}{0}", Terminal::kCtrlD));
    EXPECT_EQ(terminal.waitForExit(), 0);
    for (const char byte : {'b', 'd', 'f'}) {
      EXPECT_NE(terminal.getScreen().find(byte), std::string::npos) << terminal.getScreen();
    }
  }
}

TEST(BuiltExecutable, WaitsOnNonBlockingDescriptors) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  constexpr std::chrono::milliseconds kDelay{100};
  const TemporaryDirectory directory;
  const std::string executable = buildExecutable(directory, ",[.[-],]");
  const std::string expected(300'000, 'x');  // More than both pipes hold.

  int input[2];
  int output[2];
  ASSERT_EQ(pipe(input) | pipe(output), 0);
  for (const int childEnd : {input[0], output[1]}) fcntl(childEnd, F_SETFL, O_NONBLOCK);
  for (const int parentEnd : {input[1], output[0]}) fcntl(parentEnd, F_SETFD, FD_CLOEXEC);

  // The delays make the program find its input pipe empty, and then its output pipe full.
  std::jthread writer([&] {
    std::this_thread::sleep_for(kDelay);
    EXPECT_EQ(descriptorSink(input[1])(expected), 0);
    close(input[1]);
  });
  std::string actual;
  std::jthread reader([&] {
    std::this_thread::sleep_for(2 * kDelay);
    actual = Input(descriptorFeed(output[0])).readAll();
  });
  const ProcessResult outcome =
      runShell(formatted("$emulator {} <&{} >&{}", executable, input[0], output[1]));
  close(output[1]);
  reader.join();
  const std::string unread = Input(descriptorFeed(input[0])).readAll();
  close(input[0]);
  close(output[0]);

  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(unread.size(), 0U);
  EXPECT_TRUE(actual == expected) << actual.size();
}

}  // namespace
}  // namespace hotglass::harness
