// Formulas in object files, linked into a shared library, against the interpreter.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "lang/formula/jit/standalone.h"
#include "support/format.h"
#include "tests/support/formula/random_formula.h"
#include "tests/support/formula/test_environments.h"
#include "tests/support/process.h"

namespace hotglass::formula {
namespace {

// Every maths function, and then random formulas that do not call the host.
std::vector<std::string> generateFormulas() {
  std::vector<std::string> texts;
  for (const MathInfo& maths : kMathFunctions) {
    texts.push_back(formatted("{}(x{})", maths.name, maths.arity == 2 ? ", y" : ""));
  }
  for (int seed = 0; seed < 150; ++seed) {
    harness::RandomSource random(seed);
    std::string text = generateFormula(random, Domain::Doubles);
    if (text.find("mix") == text.npos) texts.push_back(std::move(text));
  }
  return texts;
}

void expectSameAsInterpreter(DoubleFunction* function, const Formula& interpreted,
                             const Rows& rows) {
  for (const auto& [name, environment] : getTestEnvironments()) {
    for (const std::vector<Word>& row : rows) {
      Outcome expected;
      Outcome actual;
      int spuriousExceptions = 0;
      {
        const ScopedFloatEnvironment scope({}, environment);
        spuriousExceptions = collectExceptions([&] {
          actual.value = std::bit_cast<Word>(function(reinterpret_cast<const double*>(row.data())));
        });
        spuriousExceptions &=
            ~collectExceptions([&] { expected = interpreted.evaluate(row.data()); });
      }
      ASSERT_EQ(describe(Domain::Doubles, actual), describe(Domain::Doubles, expected)) << name;
      ASSERT_EQ(spuriousExceptions, 0) << name;
    }
  }
}

TEST(ObjectFile, AgreesWithInterpreterInEveryFloatEnvironment) {
  if (!codegen::hasBackend()) GTEST_SKIP() << "there is no back end";
  const std::vector<std::string> texts = generateFormulas();
  const Scope scope{.variables = makeTestScope(Domain::Doubles).variables};
  const harness::TemporaryDirectory directory;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    runtime::Options options;
    if (index % 2 == 0) options.codegen.cpu = codegen::Cpu::Baseline;
    const std::string symbol = formatted("f{}", index);
    const auto bytes =
        compileStandalone(makeSpan(texts[index]), scope, symbol, options).objectFile();
    directory.write(symbol + ".o", std::string(bytes.begin(), bytes.end()));
  }
  const harness::ProcessResult link =
      harness::runShell("$cc -shared *.o -lm -o formulas.so", {.directory = directory.path()});
  ASSERT_EQ(link.status, 0) << link.errors;
  void* library = dlopen((directory.path() + "/formulas.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();

  const runtime::Options off{runtime::JitMode::Off};
  for (std::size_t index = 0; index < texts.size(); ++index) {
    SCOPED_TRACE(texts[index]);
    void* function = dlsym(library, formatted("f{}", index).c_str());
    expectSameAsInterpreter(reinterpret_cast<DoubleFunction*>(function),
                            Formula(makeSpan(texts[index]), scope, off),
                            generateRows(index, Domain::Doubles, 100));
  }
  dlclose(library);
}

}  // namespace
}  // namespace hotglass::formula
