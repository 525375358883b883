// Random signatures against the C compiler: compiled code calls C, and C calls compiled code.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>

#include "hotglass/engine/builder.hpp"
#include "ir/arithmetic.h"
#include "ir/evaluator.h"
#include "support/format.h"
#include "tests/support/engine.h"
#include "tests/support/process.h"
#include "tests/support/random_source.h"

namespace hotglass::ir {
namespace {

using runtime::CodeBlock;

constexpr int kSignatureCount = 60;
constexpr int kMaxParameterCount = 28;

// The arguments and then the result, as the immediates of constants of their types.
using Words = std::array<std::int64_t, kMaxParameterCount + 1>;
constexpr int kResultIndex = kMaxParameterCount;

struct CType {
  std::string_view name;
  AbiType abi;
};

constexpr CType kCTypes[] = {
    {"double", getAbiType<double>()},        {"float", getAbiType<float>()},
    {"int64_t", getAbiType<std::int64_t>()}, {"int32_t", getAbiType<std::int32_t>()},
    {"int16_t", getAbiType<std::int16_t>()}, {"uint16_t", getAbiType<std::uint16_t>()},
    {"int8_t", getAbiType<std::int8_t>()},   {"uint8_t", getAbiType<std::uint8_t>()}};

// Returns the word that holds `bits` converted to `type`.
std::int64_t truncateTo(AbiType type, std::int64_t bits) {
  if (type.type == Type::Float32) return extend(Width::U32, bits);
  return extend(type == Type::Int32 ? Width::S32 : type.width, bits);
}

struct Case {
  Case(harness::RandomSource& random, int index) : index(index) {
    const int floatPercent = random.drawBelow(101);
    const auto drawType = [&] {
      return kCTypes[random.drawBelow(100) < floatPercent ? random.drawBelow(2)
                                                          : 2 + random.drawBelow(6)];
    };
    parameters.resize(1 + random.drawBelow(kMaxParameterCount));
    for (CType& parameter : parameters) parameter = drawType();
    result = drawType();
    fixedCount = random.drawOneIn(3) ? 1 + random.drawBelow(parameters.size()) : parameters.size();
    for (std::size_t i = 0; i < sent.size(); ++i) {
      const AbiType type = (i < parameters.size() ? parameters[i] : result).abi;
      sent[i] = isFloat(type.type) ? encodeFloat(random.drawBelow(100'000) / 7.0, type.type)
                                   : static_cast<std::int64_t>(random.drawBits());
      if (i < parameters.size() || i == kResultIndex) expected[i] = truncateTo(type, sent[i]);
    }
  }

  Signature getSignature(std::size_t parameterCount) const {
    Signature signature{.result = result.abi, .isVariadic = parameterCount < parameters.size()};
    for (std::size_t i = 0; i < parameterCount; ++i) {
      signature.parameters.push_back(parameters[i].abi);
    }
    return signature;
  }

  // callee<index> stores its arguments in `received`, and returns a word of `sent`.
  std::string formatCallee() const {
    std::string list;
    std::string body;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const auto [name, abi] = parameters[i];
      if (i < fixedCount) list += formatted("{}{} p{}", i == 0 ? "" : ", ", name, i);
      const std::string_view promoted = isFloat(abi.type)       ? "double"
                                        : abi.type == Type::Int ? name
                                                                : "int";
      const std::string value =
          i < fixedCount ? formatted("p{}", i) : formatted("va_arg(rest, {})", promoted);
      body += formatted("  received[{}] = from_{}({});\n", i, name, value);
    }
    if (fixedCount < parameters.size()) {
      list += ", ...";
      body = formatted("  va_list rest;\n  va_start(rest, p{});\n", fixedCount - 1) + body +
             "  va_end(rest);\n";
    }
    return formatted("{} callee{}({}) ", result.name, index, list) + "{\n" + body +
           formatted("  return to_{}(sent[{}]);\n", result.name, kResultIndex) + "}\n";
  }

  // caller<index> passes the words of `sent` to its argument, and stores the result in `received`.
  // Every other one passes narrow integers as int64_t, so that their upper bits are arbitrary.
  std::string formatCaller() const {
    std::string types;
    std::string arguments;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const bool isWidened = index % 2 == 1 && isInteger(parameters[i].abi.type);
      const std::string_view name = isWidened ? "int64_t" : parameters[i].name;
      types += formatted("{}{}", i == 0 ? "" : ", ", name);
      arguments += formatted("{}to_{}(sent[{}])", i == 0 ? "" : ", ", name, i);
    }
    return formatted("void caller{}({} (*f)({})) ", index, result.name, types) + "{\n" +
           formatted("  received[{}] = from_{}(f({}));\n", kResultIndex, result.name, arguments) +
           "}\n";
  }

  int index;
  std::vector<CType> parameters;
  CType result;
  std::size_t fixedCount;  // The callee takes the other parameters as variadic arguments.
  Words sent{};
  Words expected{};
};

constexpr std::string_view kPrologue = R"(
#include <stdarg.h>
#include <stdint.h>
int64_t sent[64], received[64];
#define INTEGER(T) \
  static inline T to_##T(int64_t word) { return word; } \
  static inline int64_t from_##T(T value) { return value; }
#define FLOAT(T, Bits) \
  union T##_bits { T value; Bits bits; }; \
  static inline T to_##T(int64_t word) { return (union T##_bits){.bits = word}.value; } \
  static inline int64_t from_##T(T value) { return (union T##_bits){value}.bits; }
INTEGER(int64_t) INTEGER(int32_t) INTEGER(int16_t) INTEGER(uint16_t)
INTEGER(int8_t) INTEGER(uint8_t) FLOAT(double, int64_t) FLOAT(float, uint32_t)
)";

CodeBlock compile(Function function, bool fewRegisters) {
  opt::optimize(function, opt::OptLevel::Optimized, {.verifyEachPass = true});
  const codegen::Options options{.fewRegisters = fewRegisters, .checkAllocation = true};
  return CodeBlock(codegen::generate(function, options).bytes);
}

class CallingConvention : public testing::Test {
 protected:
  void SetUp() override {
    harness::RandomSource random(1);
    std::string source(kPrologue);
    for (int i = 0; i < kSignatureCount; ++i) {
      const Case& each = cases.emplace_back(random, i);
      source += each.formatCallee() + each.formatCaller();
    }
    directory.write("calls.c", source);
    const harness::ProcessResult built = harness::runShell(
        "$cc -O1 -w -shared -fPIC calls.c -o calls.so", {.directory = directory.path()});
    ASSERT_EQ(built.status, 0) << built.errors;
    library = dlopen((directory.path() + "/calls.so").c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    sent = static_cast<Words*>(dlsym(library, "sent"));
    received = static_cast<Words*>(dlsym(library, "received"));
  }

  void TearDown() override {
    if (library != nullptr) dlclose(library);
  }

  Value loadSent(Builder& b, Type type, std::size_t index) const {
    return b.load(type, {}, b.address(&(*sent)[index]));
  }

  void storeReceived(Builder& b, Value value, std::size_t index) const {
    const Type type = b.function()[value].type;
    if (type == Type::Int32) value = b.convert(Type::Int, value);
    b.store({}, value, b.address(&(*received)[index]));
  }

  Function buildCaller(const Case& each, Convention convention) const {
    Function function("caller", convention);
    Builder b(function);
    std::vector<Value> arguments;
    arguments.reserve(each.parameters.size());
    for (const CType& parameter : each.parameters) {
      arguments.push_back(loadSent(b, parameter.abi.type, arguments.size()));
    }
    const Value target = b.address(dlsym(library, formatted("callee{}", each.index).c_str()));
    storeReceived(b, b.callIndirect(each.getSignature(each.fixedCount), target, arguments),
                  kResultIndex);
    function.results = {Type::Int};
    b.ret({b.constant(0)});
    return function;
  }

  template <class Run>
  void expectTransfer(const Case& each, Run run) {
    *sent = each.sent;
    *received = {};
    run();
    EXPECT_EQ(*received, each.expected) << each.formatCallee();
  }

  const harness::TemporaryDirectory directory;
  std::vector<Case> cases;
  void* library = nullptr;
  Words* sent = nullptr;
  Words* received = nullptr;
};

TEST_F(CallingConvention, CompiledCodeAndTheEvaluatorCallC) {
  runtime::Engine engine;
  for (const Case& each : cases) {
    const Function caller = buildCaller(each, Convention::C);
    expectTransfer(each, [&] { evaluate(caller, {}); });
    for (const bool fewRegisters : {false, true}) {
      expectTransfer(each, [&] { compile(caller, fewRegisters).as<std::int64_t()>()(); });
    }

    runtime::TieringState tieringState;
    Function native = buildCaller(each, Convention::Native);
    const void* entry = engine.jit.install(tieringState, native, engine.jit.begin());
    expectTransfer(each, [&] { engine.call(entry); });
  }
}

TEST_F(CallingConvention, CCallsCompiledCode) {
  for (const Case& each : cases) {
    Function function("callee", Convention::C);
    Builder b(function);
    const std::vector<Value> parameters =
        b.applySignature(each.getSignature(each.parameters.size()));
    // A call gives the function a frame, which is between it and its stack parameters.
    if (each.index % 3 == 0) {
      b.callIndirect(getSignature<long(long)>(), b.address(&labs), {b.constant(0)});
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) storeReceived(b, parameters[i], i);
    b.ret({loadSent(b, each.result.abi.type, kResultIndex)});

    const auto caller = reinterpret_cast<void (*)(void (*)())>(
        dlsym(library, formatted("caller{}", each.index).c_str()));
    for (const bool fewRegisters : {false, true}) {
      expectTransfer(each, [&] { caller(compile(function, fewRegisters).as<void()>()); });
    }
  }
}

TEST(VariadicCall, FormatsFloatsWithSnprintf) {
  char text[32] = {};
  Function function("format", Convention::C);
  Builder b(function);
  b.callIndirect(
      getSignature<int(char*, std::size_t, const char*, ...)>(), b.address(&std::snprintf),
      {b.address(text), b.constant(sizeof text), b.address("%g %d %g"), b.floatConstant(1.5),
       b.constant(-7, Type::Int32), b.floatConstant(0.25, Type::Float32)});
  b.ret();
  compile(function, false).as<void()>()();
  EXPECT_STREQ(text, "1.5 -7 0.25");
}

}  // namespace
}  // namespace hotglass::ir
