// Modules: loaded into this process, written as object files, and run by the command.
#include <gmock/gmock.h>

#include "hotglass/engine.hpp"
#include "tests/support/process.h"

namespace hotglass {
namespace {

using ir::getSignature;
using ir::SsaBuilder;
using ir::Type;
using ir::Value;
using ir::Values;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

// Has mutual recursion, each kind of data, an imported function and the address of a function.
engine::Module buildSampleModule() {
  engine::Module module("sample");
  const auto isOdd = module.declareFunction("is_odd", getSignature<long(long)>());
  const auto defineParity = [&](const char* name, const ir::FunctionDeclaration& other, int base) {
    return module.defineFunction(name, isOdd.signature, [&](SsaBuilder& b, Values parameters) {
      const Value counter = b.symbolAddress("call_count");
      b.store({}, b.add(b.load(Type::Int, {}, counter), 1), counter);
      const ir::BranchTargets targets = b.branch(parameters[0]);
      b.switchToBlock(targets.ifTrue);
      b.ret({b.call(other, {b.add(parameters[0], -1)})});
      b.switchToBlock(targets.ifFalse);
      b.ret({b.constant(base)});
    });
  };
  defineParity("is_odd", defineParity("is_even", isOdd, 1), 0);

  module.defineData("call_count", {.zeroCount = 8});
  module.defineData("name", {.bytes = "abc", .zeroCount = 1, .alignment = 64});
  module.defineData("format", {.bytes = "%s %g %ld", .zeroCount = 1, .isWritable = false},
                    engine::Linkage::Local);
  const auto format =
      module.importFunction("sprintf", getSignature<int(char*, const char*, ...)>());
  module.defineFunction("describe", getSignature<int(char*)>(), [&](SsaBuilder& b, Values buffer) {
    const Value parity =
        b.callIndirect(isOdd.signature, b.symbolAddress("is_odd"), {b.constant(7)});
    b.ret({b.call(format, {buffer[0], b.symbolAddress("format"), b.symbolAddress("name"),
                           b.floatConstant(1.5), parity})});
  });
  return module;
}

TEST(Module, LinksFunctionsDataAndImports) {
  const engine::LoadedModule loaded = buildSampleModule().load({.verifiesPasses = true});
  EXPECT_EQ(loaded.getFunction<long(long)>("is_even")(10), 1);
  EXPECT_EQ(*static_cast<long*>(loaded.getAddress("call_count")), 11);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(loaded.getAddress("name")) % 64, 0U);

  static_cast<char*>(loaded.getAddress("name"))[0] = 'x';
  char buffer[32];
  EXPECT_EQ(loaded.getFunction<int(char*)>("describe")(buffer), 9);
  EXPECT_STREQ(buffer, "xbc 1.5 1");
}

TEST(Module, GivesEachLoadItsOwnData) {
  const engine::Module module = buildSampleModule();
  const engine::LoadedModule first = module.load();
  const engine::LoadedModule second = module.load({.optLevel = engine::OptLevel::Baseline});
  EXPECT_EQ(second.getFunction<long(long)>("is_odd")(3), 1);
  EXPECT_EQ(*static_cast<long*>(first.getAddress("call_count")), 0);
}

TEST(Module, WritesObjectFileForProgramsAndSharedLibraries) {
  const std::vector<std::uint8_t> bytes = buildSampleModule().writeObjectFile();
  const harness::TemporaryDirectory directory;
  directory.write("sample.o", std::string(bytes.begin(), bytes.end()));
  directory.write("main.c", R"(
    #include <stdio.h>
    extern long call_count, is_even(long);
    extern char name[];
    int describe(char*);
    int main(void) {
      char buffer[32];
      long parity = is_even(10), count = call_count;
      name[0] = 'x';
      describe(buffer);
      printf("%ld %ld %s\n", parity, count, buffer);
    })");
  const harness::ProcessResult result = harness::runShell(
      "$cc main.c sample.o -o static && $emulator ./static && $cc -shared sample.o -o libsample.so "
      "&& $cc main.c ./libsample.so -o dynamic && $emulator ./dynamic",
      {.directory = directory.path()});
  EXPECT_EQ(result.output, "1 11 xbc 1.5 1\n1 11 xbc 1.5 1\n") << result.errors;
}

TEST(Module, ImportsHostFunctionByAddress) {
  engine::Module module;
  const auto scale = module.importFunction("scale", +[](double x, short by) { return x * by; });
  module.defineFunction("f", getSignature<double(short)>(), [&](SsaBuilder& b, Values parameters) {
    b.ret({b.call(scale, {b.floatConstant(1.5), parameters[0]})});
  });
  EXPECT_EQ(module.load().getFunction<double(short)>("f")(-4), -6);
}

TEST(Module, RejectsLookupWithWrongNameOrType) {
  const engine::LoadedModule loaded = buildSampleModule().load();
  EXPECT_THROW(loaded.getFunction<long(long)>("is_prime"), std::invalid_argument);
  EXPECT_THROW(loaded.getFunction<long(double)>("is_odd"), std::invalid_argument);
  EXPECT_THROW(loaded.getFunction<void()>("call_count"), std::invalid_argument);
}

TEST(Module, ParsesTextAndLocatesErrors) {
  const engine::Module module =
      engine::Module::parse("a.ir", "function \"f\" -> int\nb(x):\n  y = Mul x, x\n  Return y");
  EXPECT_EQ(module.load().getFunction<long(long)>("f")(-9), 81);
  EXPECT_THAT([] { engine::Module::parse("a.ir", "function \"f\"\nb:\n  Retrun"); },
              ThrowsMessage<ir::InvalidIrError>(StartsWith("a.ir:3:3: expected an opcode")));
  EXPECT_THAT([] { engine::Module::parse("a.ir", "function \"f\"\nb:\n  Return 1"); },
              ThrowsMessage<ir::InvalidIrError>(StartsWith("a.ir:3:3: function 'f': the result")));
}

class IrCommand : public testing::Test {
 protected:
  harness::ProcessResult run(std::string_view text, const std::string& line = "$hotglass a.ir") {
    directory_.write("a.ir", text);
    return harness::runShell(line, {.directory = directory_.path()});
  }

 private:
  harness::TemporaryDirectory directory_;
};

constexpr std::string_view kEcho = R"(
import function "puts" (int) -> i32
function "main" -> int
entry(argc, argv):
  first = Load argv offset=8
  Call @puts, first
  Return argc
)";

TEST_F(IrCommand, PassesArgumentsAndReturnsExitStatus) {
  const harness::ProcessResult result = run(kEcho, "$hotglass run a.ir hello there");
  EXPECT_EQ(result.output, "hello\n");
  EXPECT_EQ(result.status, 3);
}

TEST_F(IrCommand, BuildsObjectFile) {
  const harness::ProcessResult result =
      run(kEcho, "$hotglass build -c a.ir -o a.o && $cc a.o -o a && $emulator ./a linked");
  EXPECT_EQ(result.output, "linked\n") << result.errors;
}

TEST_F(IrCommand, ShowsSourceBesideMachineCode) {
  const harness::ProcessResult result = run(kEcho, "$hotglass xray a.ir main -- hello");
  EXPECT_THAT(result.errors, HasSubstr("hello\n"));
  EXPECT_THAT(result.output, HasSubstr("Call @puts, first"));
}

TEST_F(IrCommand, ReportsErrorsWithLineAndColumn) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"function \"main\"\nb:\n  Jump -> c\nc(x):\n  Return",
       "a.ir:3:3: error: function 'main': the argument count is 0; expected 1: Jump -> b1\n"},
      {"function \"main\"\nb:\n  Call @missing\n  Return",
       "a.ir:3:3: error: function 'main': 'missing' is neither defined nor imported"},
      {"\nimport data \"no_such_symbol\"\nfunction \"main\"\nb:\n  Return",
       "a.ir:2:1: error: the dynamic linker has no symbol 'no_such_symbol'"},
      {"data \"text\" \"\\q\"", "a.ir:1:14: error: expected \\n"},
      {"function \"main\"\nb:\n  p = SymbolAddress @a offset=1",
       "a.ir:3:24: error: expected an attribute of SymbolAddress"},
      {"function \"main\"\nb(inf):", "a.ir:2:3: error: this name would be read as a constant"},
      {"function \"main\"\nb:\n  Store stack, 1", "a.ir:3:9: error: the function's header has no"},
      {"function \"main\"\nb:\n  Return 4294967299:i32", "a.ir:3:10: error: the constant does not"},
      {"", "a.ir:1:1: error: the module defines no function \"main\""}};
  for (const auto& [text, expected] : cases) {
    const harness::ProcessResult result = run(text);
    EXPECT_THAT(result.errors, StartsWith(std::string(expected)));
    EXPECT_EQ(result.status, 1);
  }
}

TEST_F(IrCommand, ReportsInvalidAddressAndKeepsOutput) {
  const harness::ProcessResult result = run(R"(import function "putchar" (int)
function "main"
entry:
  Call @putchar, 65
  Store 8, 0 mayfault
  Return)");
  EXPECT_EQ(result.output, "A");
  EXPECT_THAT(result.errors, HasSubstr("error: the program used an invalid address"));
  EXPECT_EQ(result.status, 1);
}

TEST_F(IrCommand, EndsWhenOutputPipeCloses) {
  const harness::ProcessResult result = run(R"(import function "putchar" (int)
function "main"
entry:
  Jump -> loop
loop:
  Call @putchar, 10
  Jump -> loop)",
                                            "$hotglass a.ir | head -n 2");
  EXPECT_EQ(result.output, "\n\n");
  EXPECT_EQ(result.status, 0);
}

}  // namespace
}  // namespace hotglass
