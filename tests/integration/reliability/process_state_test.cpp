// The library in a host that closes descriptors, forks, lowers limits and cancels threads.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "support/descriptor_io.h"
#include "support/source.h"
#include "tests/integration/reliability/child_process.h"
#include "tests/integration/reliability/workloads.h"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using testing::HasSubstr;

// Enough for their code to fill several chunks of the code heap.
constexpr int kChurnCount = 20'000;

Formula compileAddition(int addend) { return Formula("x + " + std::to_string(addend), {"x"}); }

// Compiles, checks and frees formulas.
bool churnFormulas(int firstAddend, int count) {
  for (int addend = firstAddend; addend < firstAddend + count; ++addend) {
    if (compileAddition(addend)({1.0}) != addend + 1) return false;
  }
  return true;
}

TEST(ClosedDescriptors, AreNeitherWrittenNorClosedAgain) {
  const harness::TemporaryDirectory directory;
  const std::string expected(4096, 'A');
  const std::string path = directory.write("data", expected);
  EXPECT_EQ(runInChild([&] {
              constexpr int kDescriptorCount = 64;
              const Formula earlier = compileAddition(1);
              const int file = open(path.c_str(), O_RDWR);
              for (int i = STDERR_FILENO + 1; i < kDescriptorCount; ++i) dup2(file, i);

              bool isCorrect = churnFormulas(2, 10) && earlier({1.0}) == 2;
              for (int i = STDERR_FILENO + 1; i < kDescriptorCount; ++i) {
                isCorrect = isCorrect && lseek(i, 0, SEEK_CUR) == 0;
              }
              return isCorrect;
            }),
            0);
  EXPECT_EQ(readFile(path), expected);
}

class Fork : public testing::TestWithParam<pid_t (*)()> {};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutHandlers, Fork, testing::Values(&fork, &_Fork),
                         [](const auto& info) { return info.index == 0 ? "fork" : "_Fork"; });

// Each process frees code that the other still calls, and both compile at the same time.
TEST_P(Fork, LeavesEachProcessItsOwnCode) {
  auto keptByParent = std::make_unique<Formula>(compileAddition(1));
  auto keptByChild = std::make_unique<Formula>(compileAddition(2));
  const pid_t child = GetParam()();
  (child == 0 ? keptByParent : keptByChild).reset();
  const Formula own = compileAddition(child == 0 ? 3 : 4);
  const int count = harness::isEmulated() || harness::kIsSanitized ? 500 : kChurnCount;
  const bool isCorrect = churnFormulas(child == 0 ? 10 : 1'000'000, count);
  if (child == 0) _exit(isCorrect && (*keptByChild)({0.0}) == 2 && own({0.0}) == 3 ? 0 : 1);

  EXPECT_EQ(waitForExitStatus(child), 0);
  EXPECT_TRUE(isCorrect);
  EXPECT_EQ((*keptByParent)({0.0}), 1);
  EXPECT_EQ(own({0.0}), 4);
}

TEST_P(Fork, AddsNoMappingToTheParent) {
  std::vector<Formula> formulas;
  for (int i = 0; i < 50; ++i) {
    formulas.push_back(compileAddition(i));
    const pid_t child = GetParam()();
    if (child == 0) _exit(0);
    waitForExitStatus(child);
  }
  const std::string maps = readFile("/proc/self/maps");
  int chunkCount = 0;
  for (std::size_t i = 0; (i = maps.find("memfd:hotglass", i)) != maps.npos; ++i) ++chunkCount;
  EXPECT_LT(chunkCount, 5);
}

TEST(FileSizeLimit, MayBeLoweredBetweenCompilations) {
  EXPECT_EQ(runInChild([] {
              const Formula earlier = compileAddition(1);
              const rlimit zero{};
              return setrlimit(RLIMIT_FSIZE, &zero) == 0 && churnFormulas(2, 10);
            }),
            0);
}

TEST(SignalFreeWrite, ReportsAClosedPipeAndKeepsTheHostsPendingSignal) {
  const harness::TemporaryDirectory directory;
  const std::string path = directory.write("data", "");
  EXPECT_EQ(runInChild([&] {
              int ends[2];
              const rlimit oneByte{1, 1};
              if (pipe(ends) != 0 || setrlimit(RLIMIT_FSIZE, &oneByte) != 0) return false;
              close(ends[0]);
              if (writeAllWithoutSignals(ends[1], "text") != EPIPE ||
                  writeAllWithoutSignals(open(path.c_str(), O_WRONLY), "text") != EFBIG) {
                return false;
              }
              sigset_t signals;
              sigemptyset(&signals);
              sigaddset(&signals, SIGPIPE);
              pthread_sigmask(SIG_BLOCK, &signals, nullptr);
              std::raise(SIGPIPE);
              return writeAllWithoutSignals(ends[1], "text") == EPIPE &&
                     sigpending(&signals) == 0 && sigismember(&signals, SIGPIPE) == 1;
            }),
            0);
}

TEST(ThreadCancellation, IsDeferredUntilTheLibraryReturns) {
  std::atomic<int> completedStepCount = 0;
  const auto work = [](void* argument) -> void* {
    std::atomic<int>& count = *static_cast<std::atomic<int>*>(argument);
    pthread_cancel(pthread_self());
    count += churnFormulas(1, 10) ? 1 : 0;
    count += Forth().run(R"(1 ms s" /dev/null" w/o open-file throw drop 1 .)") == "1 " ? 1 : 0;
    count += Omega().run("[ 1 sleep ] tab-start tab-wait drop 2 .") == "2\n" ? 1 : 0;
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, work, &completedStepCount), 0);
  void* result = nullptr;
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  EXPECT_EQ(completedStepCount, 3);
}

TEST(CapturedOutput, EndsTheRunAtTheLimit) {
  const std::tuple<hg_language, const char*, const char*> programs[] = {
      {HG_BRAINFUCK, "+[.]", "+."},
      {HG_FORTH, ": f begin 1 emit again ; : g begin ['] f catch drop again ; g", "1 emit"},
      {HG_OMEGA, "[ 1 ] [ [ [ 1 ] [ 1 . ] while ] try drop ] while", "1 ."}};
  for (const auto& [language, endless, finite] : programs) {
    Instance instance(language, {.outputLimit = 100'000});
    const auto run = [&instance, text = endless] { instance.run(text); };
    EXPECT_THAT(run, testing::ThrowsMessage<Error>(HasSubstr("limit of 100000 bytes")));
    EXPECT_EQ(instance.output().size(), 100'000);
    EXPECT_FALSE(instance.run(finite).empty());
  }
}

TEST(CapturedOutput, MayReachTheDefaultLimitOrARaisedOne) {
  Forth forth;
  forth.run(": print-mebibytes 1024 * 0 ?do here 1024 type loop ;");
  EXPECT_EQ(forth.run("64 print-mebibytes").size(), HG_DEFAULT_OUTPUT_LIMIT);
  EXPECT_THROW(forth.run("64 print-mebibytes space"), Error);
  hg_instance_set_output_limit(forth.get(), SIZE_MAX);
  EXPECT_EQ(forth.run("64 print-mebibytes space").size(), HG_DEFAULT_OUTPUT_LIMIT + 1);
}

}  // namespace
}  // namespace hotglass
