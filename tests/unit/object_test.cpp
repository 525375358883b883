// Object files in a C program: unwinding through them, and control-flow protection.
#include <gmock/gmock.h>

#include "hotglass/engine/builder.hpp"
#include "object/module.h"
#include "tests/support/process.h"

namespace hotglass::object {
namespace {

using ir::Type;
using ir::Value;
using testing::ContainsRegex;

constexpr int kCaseCount = 6;
constexpr int kLiveValueCount = 24;

// int64_t dispatch(int64_t index) calls callback() in each case of a jump table, with enough live
// values to need every callee-saved register. Each case has its own epilogue.
std::string buildObject() {
  ir::Function function("dispatch", ir::Convention::C);
  function.results = {Type::Int};
  ir::Builder b(function);
  const Value index = b.appendBlockParam(ir::kEntry);
  const auto call = [&](std::int64_t argument) {
    const ir::Callee callee{
        .name = "callback", .results = {Type::Int}, .target = ir::Callee::Target::Symbol};
    return b.call(callee, b.constant(0), {b.constant(argument)})[0];
  };
  std::vector<Value> liveValues(kLiveValueCount);
  for (Value& value : liveValues) value = call(0);

  std::int64_t argument = 0;
  for (const ir::BlockId block : b.emitSwitch(index, kCaseCount)) {
    b.switchToBlock(block);
    Value product = call(++argument);
    for (const Value value : liveValues) product = b.mul(b.add(product, 1), value);
    b.ret({product});
  }
  Module module("test", {}, {});
  module.add(function, Linkage::Exported);
  const std::vector<std::uint8_t> bytes = module.objectFile();
  return {bytes.begin(), bytes.end()};
}

class ObjectFile : public testing::Test {
 protected:
  std::string runShell(const std::string& line) const {
    const harness::ProcessResult outcome = harness::runShell(line, {.directory = directory.path()});
    EXPECT_EQ(outcome.errors, "");
    return outcome.output;
  }

  const harness::TemporaryDirectory directory;
  const std::string objectPath = directory.write("dispatch.o", buildObject());
};

// pthread_exit() unwinds like an exception. The cleanup sees what run() kept in registers.
TEST_F(ObjectFile, UnwindsAndRestoresCalleeSavedRegisters) {
  directory.write("main.c", R"(
    #include <pthread.h>
    #include <stdio.h>
    long dispatch(long index);
    long callback(long isLast) { if (isLast) pthread_exit(0); return -1; }
    static volatile long one = 1;
    struct Values { long a, b, c, d; };
    static inline void print(struct Values* v) { printf("%ld%ld%ld%ld ", v->a, v->b, v->c, v->d); }
    static void* run(void* index) {
      __attribute__((cleanup(print))) struct Values values = {one, one + 1, one + 2, one + 3};
      dispatch((long)index);
      return 0;
    }
    int main(void) {
      for (long index = 0; index < 7; ++index) {
        pthread_t thread;
        pthread_create(&thread, 0, run, (void*)index);
        pthread_join(thread, 0);
      }
    })");
  EXPECT_EQ(runShell("$cc -O2 -fexceptions -Wl,--fatal-warnings main.c dispatch.o -pthread && "
                     "$emulator ./a.out"),
            "1234 1234 1234 1234 1234 1234 1234 ");
}

TEST_F(ObjectFile, HasALandingPadAtEachIndirectBranchTarget) {
  EXPECT_THAT(runShell("readelf -n dispatch.o"), ContainsRegex("feature: (IBT, SHSTK|BTI)"));
  const int entryAndDefaultCase = 2;
  EXPECT_EQ(std::stoi(runShell("$objdump -d dispatch.o | grep -cwE 'endbr64|bti'")),
            kCaseCount + entryAndDefaultCase);
}

}  // namespace
}  // namespace hotglass::object
