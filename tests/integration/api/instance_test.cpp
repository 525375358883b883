// Forth, Brainfuck and omega through the shared library.
#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <hotglass/hotglass.hpp>
#include <thread>

namespace hotglass {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

// The same few programs in each language.
struct Programs {
  const char* name;
  hg_language language;
  const char* printsHi;
  const char* echoesHi;
  const char* printsHiThenFails;  // On its second line.
  const char* spins;
  const char* printsForever;
};

const Programs kPrograms[] = {
    {"Forth", HG_FORTH, ".( hi)", "pad pad 9 accept type", ".( hi)\n0 0 /", ": f begin again ; f",
     ": g begin 1 . again ; g"},
    {"Brainfuck", HG_BRAINFUCK, "++++++++[>+++++++++++++<-]>.+.", ",.,.",
     "++++++++[>+++++++++++++<-]>.+.\n+[<+]", "+[]", "+[.]"},
    {"Omega", HG_OMEGA, "\"hi\" write", "read-line drop write", "\"hi\" write\n0 0 /",
     "[1] [] while", "[1] [1 .] while"},
};

class Instances : public testing::TestWithParam<Programs> {};
INSTANTIATE_TEST_SUITE_P(Languages, Instances, testing::ValuesIn(kPrograms),
                         [](const auto& each) { return each.param.name; });

TEST_P(Instances, CaptureTheOutputOfEachRun) {
  for (const hg_jit jit : {HG_JIT_OFF, HG_JIT_AUTO, HG_JIT_EAGER}) {
    Instance instance(GetParam().language, {.jit = jit});
    EXPECT_EQ(instance.run(GetParam().printsHi), "hi");
    EXPECT_EQ(instance.run(""), "");
    instance.addInput("hi\n");
    EXPECT_EQ(instance.run(GetParam().echoesHi), "hi");
    EXPECT_EQ(instance.errors(), "");
  }
}

TEST_P(Instances, ReportAFailureAndCarryOn) {
  Instance instance(GetParam().language);
  EXPECT_THROW(instance.run(GetParam().printsHiThenFails, "job"), Error);
  EXPECT_EQ(instance.output(), "hi");
  EXPECT_THAT(instance.errors(), StartsWith("job:2:"));
  EXPECT_EQ(instance.run(GetParam().printsHi), "hi");
  EXPECT_EQ(instance.errors(), "");
}

TEST_P(Instances, UseTheHostsStreams) {
  std::string written;
  bool isFull = false;
  const auto write = [&](std::string_view bytes) {
    if (isFull) throw std::length_error("full");
    written += bytes;
  };
  const auto read = [](std::span<char> buffer) {
    return std::string_view("hi\n").copy(buffer.data(), buffer.size());
  };
  Instance instance(GetParam().language, {.write = write, .read = read});
  EXPECT_EQ(instance.run(GetParam().echoesHi), "");
  EXPECT_EQ(written, "hi");

  isFull = true;
  EXPECT_THROW(instance.run(GetParam().printsForever), std::length_error);
  isFull = false;
  instance.run(GetParam().printsHi);
  EXPECT_EQ(written, "hihi");
}

TEST_P(Instances, RefuseToRunFromAStreamCallback) {
  Instance* self = nullptr;
  Instance instance(GetParam().language, {.write = [&](std::string_view) { self->run(""); }});
  self = &instance;
  EXPECT_THAT([&] { instance.run(GetParam().printsHi); },
              ThrowsMessage<Error>(HasSubstr("already running")));
}

TEST_P(Instances, AreInterruptedOnlyWhileTheyRun) {
  Instance instance(GetParam().language);
  std::atomic<bool> hasStopped = false;
  std::thread watchdog([&] {
    while (!hasStopped) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      instance.interrupt();
    }
  });
  EXPECT_THAT([&] { instance.run(GetParam().spins); },
              ThrowsMessage<Error>(HasSubstr("interrupt")));
  hasStopped = true;
  watchdog.join();
  instance.interrupt();
  EXPECT_EQ(instance.run(GetParam().printsHi), "hi");
}

TEST_P(Instances, RunOnManyThreadsAtOnce) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 10; ++i) {
        EXPECT_EQ(Instance(GetParam().language, {.jit = HG_JIT_EAGER}).run(GetParam().printsHi),
                  "hi");
      }
    });
  }
}

TEST_P(Instances, InstallNoSignalHandler) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < SIGRTMIN; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  Instance instance(GetParam().language, {.jit = HG_JIT_EAGER});
  instance.run(GetParam().printsHi);
  EXPECT_EQ(handlers(), before);
}

TEST(Forth, KeepsItsOwnStacksAndWords) {
  Forth first;
  Forth second;
  first.run(": scale s>f f* ;");
  first.pushFloat(1.5);
  first.push(7);
  first.push(4);
  first.run("scale");
  EXPECT_EQ(second.depth(), 0U);
  EXPECT_THROW(second.run("scale"), Error);
  EXPECT_EQ(first.floatDepth(), 1U);
  EXPECT_EQ(first.popFloat(), 6);
  EXPECT_EQ(first.pop(), 7);
  EXPECT_THROW(first.pop(), Error);
}

TEST(Forth, CallsWordsOfTheHostFromHotLoops) {
  Forth forth;
  forth.define("square", [&] { forth.run("dup *"); });
  forth.define("twice", [&] { forth.push(2 * forth.pop()); });
  forth.run(": sum 0 5000 0 do i square twice + loop ; sum");
  EXPECT_EQ(forth.pop(), 2 * 4999L * 5000 * 9999 / 6);
  EXPECT_THAT([&] { forth.run("twice"); }, ThrowsMessage<Error>(HasSubstr("stack underflow")));
  EXPECT_THROW(forth.define("two words", [] {}), Error);
}

TEST(Forth, ThrowsWhatAWordInCReturns) {
  Forth forth;
  const hg_forth_word refuse = [](hg_instance*, void*) -> std::int64_t { return 42; };
  ASSERT_TRUE(hg_forth_define(forth.get(), "refuse", refuse, nullptr, nullptr));
  EXPECT_EQ(forth.run("' refuse catch ."), "42 ");
}

TEST(Forth, EndsOnlyTheRunAtBye) {
  Forth forth;
  EXPECT_EQ(forth.run("1 . bye 2 ."), "1 ");
  EXPECT_EQ(forth.run("3 . quit 4 ."), "3 ");
  EXPECT_THROW(forth.run(": unfinished 5"), Error);
  EXPECT_EQ(forth.run("6 ."), "6 ");
}

TEST(Forth, PointsAtTheCauseOfAnError) {
  hg_error error{};
  EXPECT_FALSE(hg_instance_run(Forth().get(), "\xEF\xBB\xBF 1 frob", &error));
  EXPECT_EQ(error.offset, 6U);
  EXPECT_THAT(error.message, HasSubstr("frob"));
}

TEST(ForthDeathTest, SurvivesABadAddressOnceAsked) {
  const auto readBadAddress = [] {
    hg_install_fault_handler();
    std::_Exit(Forth().run(": f 8 @ ; ' f catch .") == "-9 " ? 0 : 1);
  };
  EXPECT_EXIT(readBadAddress(), testing::ExitedWithCode(0), "");
}

TEST(Brainfuck, TakesItsDialect) {
  const char* isWide = "++++++++++++++++[>++++++++++++++++<-]>[[-]+.-]";
  EXPECT_EQ(Brainfuck().run(isWide), "");
  EXPECT_EQ(Brainfuck({.cellBits = 16}).run(isWide), "\1");
  EXPECT_EQ(Brainfuck({.eof = HG_EOF_ZERO}).run("+,."), std::string(1, '\0'));
  EXPECT_THROW(Brainfuck({.cellBits = 12}), Error);
  EXPECT_FALSE(hg_forth_push(Brainfuck().get(), 1));
}

TEST(Omega, KeepsDefinitionsButNotTabs) {
  Omega omega;
  omega.run("[dup *] :square  6  [[1] [] while] tab-start drop");
  EXPECT_EQ(omega.run("square .  [2 3 +] tab-start tab-wait first ."), "36\n5\n");
  EXPECT_THROW(Omega().run("2 square"), Error);
}

}  // namespace
}  // namespace hotglass
