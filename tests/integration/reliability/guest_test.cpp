// The library inside a host that has threads, signals, forks and rules of its own.
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "support/source.h"
#include "tests/integration/reliability/child_process.h"
#include "tests/integration/reliability/workloads.h"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using testing::HasSubstr;
using testing::Not;

bool runsRight(const Workload& workload) {
  return Instance(workload.language, {.jit = HG_JIT_EAGER}).run(workload.text) == workload.output;
}

bool formulaIsRight(int addend) {
  const Formula formula("2 * x + " + std::to_string(addend), {"x"});
  return formula({3.0}) == 6 + addend;
}

bool allRunRight() { return formulaIsRight(1) && std::ranges::all_of(kWorkloads, runsRight); }

// From now on, this process's `call` fails if its argument has any of these bits.
bool refuse(std::uint32_t call, std::uint32_t argument, std::uint32_t bits) {
  const std::uint32_t place = offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t);
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, place),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(steps), steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

bool canRefuse() {
  return !harness::isEmulated() &&
         runInChild([] { return refuse(SYS_mprotect, 2, PROT_EXEC); }) == 0;
}

bool hasNativeCode() { return Formula("x", {"x"}).function() != nullptr; }

TEST(Guest, InterpretsWhereExecutableMemoryIsRefused) {
  if (!canRefuse()) GTEST_SKIP() << "there is no seccomp here";
  EXPECT_EQ(runInChild([] {
              return refuse(SYS_mmap, 2, PROT_EXEC) && refuse(SYS_mprotect, 2, PROT_EXEC) &&
                     !hasNativeCode() && allRunRight();
            }),
            0);
}

TEST(Guest, CompilesWhereMemoryFilesAreRefused) {
  if (!canRefuse() || !hasNativeCode()) GTEST_SKIP() << "there is no seccomp here, or no back end";
  EXPECT_EQ(runInChild([] {
              return refuse(SYS_memfd_create, 1, MFD_CLOEXEC) && hasNativeCode() && allRunRight() &&
                     readFile("/proc/self/maps").find(" rwx") == std::string::npos;
            }),
            0);
}

TEST(Guest, KeepsItsCodeOutOfAClosedStandardStream) {
  EXPECT_EQ(runInChild([] {
              close(STDOUT_FILENO);
              const Formula formula("x + 1", {"x"});
              return write(STDOUT_FILENO, "text", 4) < 0 && formula({1.0}) == 2;
            }),
            0);
}

TEST(Guest, ForksWhileOtherThreadsCompile) {
  if (harness::isEmulated() || harness::kIsSanitized) GTEST_SKIP() << "their own locks forbid it";
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (const Workload& workload : kWorkloads) {
    threads.emplace_back([&](const std::stop_token& token) {
      for (int i = 0; !token.stop_requested(); ++i) {
        wrong += formulaIsRight(i) && (i % 100 != 0 || runsRight(workload)) ? 0 : 1;
      }
    });
  }
  const Formula inherited("x * x", {"x"});
  for (int i = 0; i < 15; ++i) {
    EXPECT_EQ(runInChild([&] { return allRunRight() && inherited({3.0}) == 9; }), 0);
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST(Guest, FitsASmallThreadStack) {
  // AArch64's C library takes no less than 128 KiB.
  const std::size_t bytes =
      std::max<std::size_t>(harness::kIsSanitized ? 256 << 10 : 64 << 10, PTHREAD_STACK_MIN);
  const auto work = [](void*) -> void* {
    EXPECT_TRUE(allRunRight());
    EXPECT_THROW(Forth().run(": f recurse 1 ; f"), Error);
    EXPECT_THROW(Omega().run("[ f 1 ] :f f"), Error);
    EXPECT_EQ(Omega().run(std::string(9000, '[') + std::string(9000, ']') + " len ."), "1\n");
    EXPECT_EQ(Brainfuck().run("+" + std::string(50'000, '[') + ".-" + std::string(50'000, ']')),
              "\1");

    std::string nested;
    for (int i = 0; i < 3000; ++i) nested += "(x > " + std::to_string(i) + " ? 1 + ";
    nested += "0";
    for (int i = 0; i < 3000; ++i) nested += " : 0)";
    EXPECT_EQ(Formula(nested, {"x"})({2000.0}), 2000);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, work, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

struct Holdings {
  static Holdings now() {
    return {mallinfo2().uordblks, std::ranges::count(readFile("/proc/self/maps"), '\n'),
            std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  }

  std::size_t bytes;
  std::ptrdiff_t mappings;
  std::ptrdiff_t descriptors;
};

using AsAGuest = WithEachLanguage;
INSTANTIATE_TEST_SUITE_P(Languages, AsAGuest, testing::ValuesIn(kWorkloads), nameOfWorkload);

TEST_P(AsAGuest, LeaksNothingInTenThousandInstances) {
  const int count = harness::isEmulated() || harness::kIsSanitized ? 100 : 10'000;
  for (int i = 0; i < 10; ++i) ASSERT_TRUE(runsRight(GetParam()));
  const Holdings before = Holdings::now();
  for (int i = 0; i < count; ++i) {
    ASSERT_TRUE(i % 200 == 0 ? runsRight(GetParam())
                             : Instance(GetParam().language).run("").empty());
  }
  const Holdings after = Holdings::now();
  EXPECT_EQ(after.descriptors, before.descriptors);
  if (harness::kIsSanitized) return;  // It has a heap and a leak check of its own.
  EXPECT_LT(after.bytes, before.bytes + 100'000);
  EXPECT_LT(after.mappings, before.mappings + 10);
}

TEST_P(AsAGuest, MapsNothingWritableAndExecutable) {
  std::string maps;
  const auto look = [&](std::string_view) { maps += readFile("/proc/self/maps"); };
  Instance(GetParam().language, {.jit = HG_JIT_EAGER, .write = look}).run(GetParam().text);
  EXPECT_THAT(maps, HasSubstr(" r-x"));
  EXPECT_THAT(maps, Not(HasSubstr(" rwx")));
}

// Each program would go on for ever if it could catch the interrupt, or sleep through it.
TEST(Guest, IsStoppedByTheHostsSignalHandler) {
  static std::atomic<hg_instance*> running;
  const std::pair<hg_language, const char*> programs[] = {
      {HG_FORTH, ": spin begin again ;  : f begin ['] spin catch drop again ;  f"},
      {HG_FORTH, ": f 1000000 ms ;  f"},
      {HG_OMEGA, "[ 1 ] [ [ [ 1 ] [ ] while ] try drop ] while"},
      {HG_OMEGA, "[ [ 1 ] [ ] while ] tab-start tab-wait"},
      {HG_BRAINFUCK, "+[>+<]"}};
  const auto previous = std::signal(SIGALRM, [](int) { hg_instance_interrupt(running); });
  for (const auto& program : programs) {
    Instance instance(program.first);
    running = instance.get();
    const itimerval often{{0, 20'000}, {0, 20'000}};
    const itimerval never{};
    setitimer(ITIMER_REAL, &often, nullptr);
    EXPECT_THAT([&] { instance.run(program.second); },
                testing::ThrowsMessage<Error>(HasSubstr("interrupted")));
    setitimer(ITIMER_REAL, &never, nullptr);
    EXPECT_EQ(instance.run(""), "");
  }
  std::signal(SIGALRM, previous);
}

TEST(Guest, PassesOnAFaultAsTheKernelWould) {
  const auto fault = [] {
    static volatile std::sig_atomic_t calls = 0;
    struct sigaction once{};
    once.sa_flags = SA_RESETHAND;
    once.sa_handler = [](int) {
      calls = calls + 1;
      if (calls > 1) _exit(1);
    };
    sigaction(SIGSEGV, &once, nullptr);
    prctl(PR_SET_DUMPABLE, 0);
    close(STDERR_FILENO);  // An emulator would announce the signal.
    hg_install_fault_handler();
    *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) =
        1;
    return true;
  };
  EXPECT_EQ(runInChild(fault), 128 + SIGSEGV);
}

}  // namespace
}  // namespace hotglass
