#include "tests/support/property.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "support/format.h"
#include "tests/support/process.h"
#include "tests/support/shrink.h"

namespace hotglass::harness {
namespace {

// CPU time, so that machine load cannot cause a timeout.
constexpr int kTimeoutSeconds = 30;
constexpr int kShrinkCandidateTimeoutSeconds = 2;

constexpr std::uint64_t kDefaultShrinkSeconds = 60;
constexpr std::uint64_t kMinSeedsForConclusiveCheck = 20;

std::uint64_t readEnvironmentInteger(const char* name, std::uint64_t defaultValue) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : defaultValue;
}

// Reduces `seeds` in sanitized and emulated builds.
std::uint64_t scaleSeedCount(std::uint64_t seeds) {
#ifdef __SANITIZE_ADDRESS__
  seeds /= 8;
#endif
  return std::max<std::uint64_t>(isEmulated() ? seeds / 25 : seeds, 1);
}

void setCpuTimeout(int seconds) {
  const itimerval limit{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

// Runs code in a child process, whose progress is kept in shared memory to survive a crash.
class Sandbox {
 public:
  struct SharedState {
    std::uint64_t seed;
    std::uint64_t conclusive;
    char failure[1 << 16];
  };

  Sandbox()
      : shared(static_cast<SharedState*>(mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE,
                                              MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    if (shared == MAP_FAILED) throw std::bad_alloc();
  }
  Sandbox(const Sandbox&) = delete;
  ~Sandbox() { munmap(shared, sizeof(SharedState)); }

  // Returns the failure of `body`, with its kind on the first line, or "" if it succeeded.
  std::string run(FunctionRef<void()> body) const {
    std::ranges::fill(shared->failure, 0);
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) runAndExit(body);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot run a test case");
    }
    if (shared->failure[0] != 0 || status == 0) return shared->failure;
    if (WIFEXITED(status))
      return formatted("the test case exited with status {}", WEXITSTATUS(status));
    return WTERMSIG(status) == SIGPROF ? "the test case exceeded its CPU timeout"
                                       : strsignal(WTERMSIG(status));
  }

  SharedState* const shared;

 private:
  [[noreturn]] void runAndExit(FunctionRef<void()> body) const {
    const rlimit noCoreFile{};
    setrlimit(RLIMIT_CORE, &noCoreFile);
    try {
      body();
    } catch (const std::exception& error) {
      std::string_view(error.what()).copy(shared->failure, sizeof shared->failure - 1);
    }
    std::exit(0);  // Not _exit: this checks for leaks, and saves the coverage.
  }
};

// Returns the first line of `failure` without digits, which change during shrinking.
std::string getFailureKind(const std::string& failure) {
  std::string kind = failure.substr(0, failure.find('\n'));
  std::erase_if(kind, [](char each) { return each >= '0' && each <= '9'; });
  return kind;
}

std::string shrinkAndReport(std::uint64_t seed, std::string failure, TestCaseFactory make) {
  const Sandbox sandbox;
  std::unique_ptr<TestCase> testCase;
  const auto generate = [&](RandomSource& random) { testCase = make(random); };

  Choices choices;
  RandomSource random(seed, &choices);
  generate(random);
  std::string description = testCase->describe();
  const auto reproducesFailure = [&] {
    std::string outcome = sandbox.run([&] {
      setCpuTimeout(kShrinkCandidateTimeoutSeconds);
      close(STDERR_FILENO);  // Suppresses repeated sanitizer reports.
      testCase->run();
    });
    if (outcome.empty() || getFailureKind(outcome) != getFailureKind(failure)) return false;
    failure = std::move(outcome);
    description = testCase->describe();
    return true;
  };
  const bool isReproducible = reproducesFailure();
  if (isReproducible) {
    const std::chrono::seconds timeout(
        readEnvironmentInteger("HOTGLASS_SHRINK_SECONDS", kDefaultShrinkSeconds));
    shrink(std::move(choices), generate, reproducesFailure, timeout);
  }
  return formatted(
      "\n{}\n{}\n{} HOTGLASS_FIRST_SEED={} HOTGLASS_SEEDS=1\n", description, failure,
      isReproducible ? "Replay it with" : "The failure does not reproduce in isolation, with",
      seed);
}

}  // namespace

void requireEqual(std::string_view what, std::string_view expected, std::string_view actual) {
  if (expected == actual) return;
  constexpr std::size_t kContext = 100;
  const std::size_t index = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  const std::size_t first = index - std::min(index, kContext);
  const auto excerpt = [&](std::string_view text) {
    std::string shown;
    for (const unsigned char each : text.substr(first, 2 * kContext)) {
      shown += each >= ' ' ? std::string(1, each) : each == '\n' ? "\\n" : formatted("\\{}", each);
    }
    return shown;
  };
  throw std::runtime_error(formatted("{} differs\nat byte {}\nexpected: {}\n  actual: {}", what,
                                     index, excerpt(expected), excerpt(actual)));
}

void checkProperty(std::uint64_t defaultSeedCount, TestCaseFactory make) {
  const std::uint64_t first = readEnvironmentInteger("HOTGLASS_FIRST_SEED", 0);
  const std::uint64_t count =
      readEnvironmentInteger("HOTGLASS_SEEDS", scaleSeedCount(defaultSeedCount));
  const Sandbox sandbox;
  Sandbox::SharedState& shared = *sandbox.shared;
  const std::string failure = sandbox.run([&] {
    for (shared.seed = first; shared.seed < first + count; ++shared.seed) {
      setCpuTimeout(kTimeoutSeconds);
      RandomSource random(shared.seed);
      shared.conclusive += make(random)->run() ? 1 : 0;
    }
  });
  const std::string summary =
      formatted("{} cases from seed {} passed, and {} of them were conclusive", shared.seed - first,
                first, shared.conclusive);
  if (count != scaleSeedCount(defaultSeedCount)) std::puts(summary.c_str());
  if (shared.seed < first + count) {
    throw std::runtime_error(shrinkAndReport(shared.seed, failure, make));
  }
  if (!failure.empty()) throw std::runtime_error("after the last case, " + failure);
  if (count >= kMinSeedsForConclusiveCheck && shared.conclusive <= count / 2)
    throw std::runtime_error(summary);
}

}  // namespace hotglass::harness
