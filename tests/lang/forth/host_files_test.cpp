// Forth's files, pipes and commands in a host that uses signals. Each test runs in a child process,
// because it changes signal actions or resource limits.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "lang/forth/forth.h"
#include "support/format.h"
#include "tests/support/process.h"

namespace hotglass::forth {
namespace {

class Host {
 public:
  explicit Host(Feed feed = stringFeed({})) : input_(std::move(feed)) {}

  Forth& getForth() { return forth_; }

  // Returns the output, followed by the code of an uncaught exception.
  std::string evaluate(std::string text) {
    return capture([&] { forth_.evaluate(makeSource("host", std::move(text))); });
  }
  std::string interpretInput() {
    return capture([&] { forth_.interpretInput(); });
  }

 private:
  template <class Body>
  std::string capture(Body body) {
    try {
      body();
    } catch (const Error& error) {
      output_.write(formatted("throw {}", error.code()));
    }
    output_.flush();
    return std::exchange(printed_, {});
  }

  std::string printed_;
  Input input_;
  Output output_{stringSink(printed_)};
  Forth forth_{{}, {input_, output_, output_}};
};

// Evaluates `text` in a child process and a temporary directory, after `setUp`.
void expectOutputInChild(void (*setUp)(), const std::string& text, const std::string& expected) {
  const harness::TemporaryDirectory directory;
  const auto runChild = [&] {
    if (chdir(directory.path().c_str()) != 0) _exit(2);
    Host host;
    setUp();
    const std::string actual = host.evaluate(text);
    std::fputs(actual.c_str(), stderr);
    _exit(actual == expected ? 0 : 1);
  };
  EXPECT_EXIT(runChild(), ::testing::ExitedWithCode(0), "") << text;
}

// The handler has no SA_RESTART, so blocking calls fail with EINTR.
void startTimerSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  const itimerval timer{.it_interval = {0, 2000}, .it_value = {0, 2000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// Returns EINTR before each byte of `text`.
Feed makeInterruptedFeed(std::string text) {
  return
      [feed = stringFeed(std::move(text)), isInterrupted = false](std::span<char> buffer) mutable {
        isInterrupted = !isInterrupted;
        return isInterrupted ? -EINTR : feed(buffer.first(1));
      };
}

TEST(ForthFiles, SignalsLoseNoOutput) {
  expectOutputInChild(startTimerSignals,
                      R"("sleep 0.1; wc -c >count" w/o open-pipe throw value p
                         : fill-pipe 3000 0 do pad 100 p write-file throw loop ;
                         fill-pipe p close-pipe . . "count" slurp-file type)",
                      "0 0 300000\n");
}

TEST(ForthFiles, SignalsLoseNoInput) {
  expectOutputInChild(startTimerSignals,
                      R"("printf a; sleep 0.05; echo b; sleep 0.05; echo c" r/o open-pipe throw
                         dup pad 9 rot read-line . . . dup slurp-fid type close-pipe . .)",
                      "0 -1 2 c\n0 0 ");
}

TEST(ForthFiles, SignalsDoNotEndWaits) {
  expectOutputInChild(startTimerSignals,
                      R"(10 ms "mkfifo f; sleep 0.05; exit 3" system $? 8 rshift .
                         "sleep 0.05; echo a >f" r/o open-pipe throw "f" slurp-file type
                         close-pipe . .)",
                      "3 a\n0 0 ");
}

TEST(ForthFiles, StandardInputIsRetriedAfterEintr) {
  EXPECT_EQ(Host(makeInterruptedFeed("ab\r\ncde"))
                .evaluate("pad 9 accept . key emit pad 9 stdin read-file . ."),
            "2 c0 2 ");
  EXPECT_EQ(Host(makeInterruptedFeed("12 .\n34 .")).interpretInput(), "12 34 ");
}

TEST(ForthFiles, ClosedPipeGivesAnIor) {
  expectOutputInChild([] { std::signal(SIGPIPE, SIG_DFL); },
                      R"("true" w/o open-pipe throw value p
                         : fill-pipe begin pad 100 p write-file ?dup until ; fill-pipe .)",
                      formatted("{} ", iorOf(EPIPE)));
}

TEST(ForthFiles, FileSizeLimitGivesAnIor) {
  const auto limitFileSize = [] {
    std::signal(SIGXFSZ, SIG_DFL);
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
  };
  expectOutputInChild(limitFileSize,
                      R"("a" w/o create-file throw value f
                         5000. f resize-file . pad 5000 f write-file . f close-file .
                         9 block drop update flush)",
                      formatted("{0} 0 {0} throw {0}", iorOf(EFBIG)));
}

TEST(ForthFiles, CommandsStartWithDefaultSignals) {
  const auto changeSignals = [] {
    std::signal(SIGPIPE, SIG_IGN);
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  };
  expectOutputInChild(changeSignals,
                      R"("kill -TERM $$" system $? . "kill -PIPE $$" r/o open-pipe throw
                         close-pipe . .)",
                      formatted("{} 0 {} ", SIGTERM, SIGPIPE));
}

TEST(ForthFiles, InterruptFromAnotherThreadEndsARead) {
  const harness::TemporaryDirectory directory;
  Host host;
  std::thread interrupter;
  host.getForth().define("started", [&] {
    interrupter = std::thread([&] { host.getForth().interrupt(); });
    return 0;
  });
  EXPECT_EQ(host.evaluate(formatted(R"("mkfifo {0}/f" system
                                       : wait pad 9 "{0}/f" r/w open-file throw started read-line ;
                                       wait 1 .)",
                                    directory.path())),
            formatted("throw {}", kUserInterrupt));
  interrupter.join();
}

TEST(ForthFiles, InterruptedReadThrowsOnce) {
  Forth* forth = nullptr;
  Host host([&](std::span<char>) -> std::ptrdiff_t {
    forth->interrupt();
    return -EINTR;
  });
  forth = &host.getForth();
  EXPECT_EQ(host.evaluate(":noname pad 9 accept ; catch . ' key catch ."), "-28 -28 ");
  EXPECT_EQ(host.evaluate("pad 9 accept"), "throw -28");
  EXPECT_EQ(host.evaluate("1 ."), "1 ");
}

}  // namespace
}  // namespace hotglass::forth
