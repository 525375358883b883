// Formulas on the command line, and in object files that a C compiler links.
#include <gtest/gtest.h>

#include "codegen/codegen.h"
#include "tests/support/process.h"

namespace hotglass::harness {
namespace {

struct Case {
  const char* script;
  int status;
  const char* output;
  const char* inErrors = "";
};

void expect(const Case& expected) {
  SCOPED_TRACE(expected.script);
  const TemporaryDirectory directory;
  const ProcessResult outcome = runShell(expected.script, {.directory = directory.path()});
  EXPECT_EQ(outcome.status, expected.status);
  EXPECT_EQ(outcome.output, expected.output);
  EXPECT_NE(outcome.errors.find(expected.inErrors), std::string::npos) << outcome.errors;
}

TEST(FormulaCommand, PrintsValuesAndErrors) {
  const Case kCases[] = {
      {"$hotglass formula 'd = x - 1; d * 1000' x=101", 0, "100000\n"},
      {"$hotglass formula --jit=eager -- -x/y x=0 y=-0", 0, "nan\n"},
      {"$hotglass formula --int --jit=eager x/y x=-9223372036854775808 y=-1", 0,
       "-9223372036854775808\n"},
      {R"(printf '\xef\xbb\xbfa +\r\n\tb\r\n' | $hotglass formula - a=1 b=-inf)", 0, "-inf\n"},
      {"echo 'n / 2' > half.formula; $hotglass run --int half.formula n=7", 0, "3\n"},
      {R"(printf '1 +\n 7 / n\n' | $hotglass formula --int --jit=eager - n=0)", 1, "",
       "<stdin>:2:4: error: division by zero\n 7 / n\n   ^\n"},
      {"$hotglass formula 'd = x - 2; [d, max(d, 4), if(d, 7, 8)];' x=5", 0, "3\n4\n7\n"},
      {"$hotglass formula --int --jit=eager '[n, 1 / n]' n=0", 1, "", ":1:7: error: division"},
      {"$hotglass formula '[1, 2'", 1, "", "expected ',' or ']'"},
      {"$hotglass formula '[(1, 2)]'", 1, "", "expected ')', found ','"},
      {"$hotglass formula '[1, 2] * 2'", 1, "", "expected the end of the formula, found '*'"},
      {"$hotglass formula '[]'", 1, "", "expected a number"},
      {"$hotglass formula", 2, "", "give a FORMULA"},
      {"$hotglass formula x x", 2, "", "expected NAME=VALUE"},
      {"$hotglass formula x x=1,5", 2, "", "x=1,5: the value is not a number"},
      {"$hotglass formula --int x x=1.5", 2, "", "not a 64-bit integer"},
      {"$hotglass formula - < .", 1, "", "cannot read standard input"},
  };
  for (const Case& each : kCases) expect(each);
}

TEST(FormulaCommand, RunsTheStackMachine) {
  const Case kCases[] = {
      {R"(printf '\r\n x|  2  -3 \r\nx' > f; $hotglass formula --stack-machine f)", 0,
       "code (3 bytes): 57 58 c3\nmax stack depth: 1\nf(2) = 2\nf(-3) = -3\n"
       "code (3 bytes): 57 58 c3\nmax stack depth: 1\n"},
      {R"(printf 'x | 1\n\n(x + 1 | 1\n' | $hotglass formula --stack-machine)", 1,
       "code (3 bytes): 57 58 c3\nmax stack depth: 1\nf(1) = 1\n",
       "<stdin>:3:7: error: expected ')'"},
      {"echo 'x | 1 two' | $hotglass formula --stack-machine", 1, "", ":1:7: error: expected a"},
      {"echo 'x * 0 + 1 |' | $hotglass formula --stack-machine --xray | grep -c "
       "'machine:.*optimizer:'",
       0, "1\n"},
  };
  for (const Case& each : kCases) expect(each);
}

TEST(FormulaCommand, BuildsObjectFiles) {
  if (!codegen::hasBackend()) GTEST_SKIP() << "there is no back end";
  const Case kCases[] = {
      {R"script(
         echo 'y > 0 ? floor(x) + hypot(x, y) % 4 : -1' > my-f.formula
         echo 'a^b / b' > g.formula
         $hotglass build -c my-f.formula -o f.o
         $hotglass build -c --int --variables b,a --symbol quotient g.formula -o g.o
         $cc -x c - -x none f.o g.o -lm -o use <<< '
           int printf(const char*, ...);
           double my_f(const double*);
           unsigned quotient(const long*, long*);
           int main(void) {
             long result = 0;
             unsigned fault = quotient((long[]){3, 5}, &result);
             printf("%g %u %ld %u", my_f((double[]){4, 3}), fault, result,
                    quotient((long[]){0, 5}, &result));
           }'
         $emulator ./use)script",
       0, "4 0 41 5"},
      {R"script(
         echo '[hypot(x, y), x - y]' > f.formula
         echo '[a / b, a % b]' > g.formula
         $hotglass build -c f.formula -o f.o
         $hotglass build -c --int g.formula -o g.o
         $cc -x c - -x none f.o g.o -lm -o use <<< '
           int printf(const char*, ...);
           void f(const double*, double*);
           unsigned g(const long*, long*);
           int main(void) {
             double reals[2];
             long integers[2];
             f((double[]){4, 3}, reals);
             g((long[]){17, 5}, integers);
             printf("%g %g %ld %ld", reals[0], reals[1], integers[0], integers[1]);
           }'
         $emulator ./use)script",
       0, "5 1 3 2"},
      {"echo x+y > f.formula; $hotglass build -c --variables x f.formula -o f.o", 1, "",
       "f.formula:1:3: error: unknown name 'y'"},
      {"echo 'exp(x)' > exp.formula; $hotglass build -c exp.formula -o f.o", 1, "", "C library"},
      {"echo x > f.formula; $hotglass build f.formula -o f", 2, "", "give -c"},
  };
  for (const Case& each : kCases) expect(each);
}

// The second run takes the path for a processor that cannot execute the kernels.
TEST(FormulaCommand, ObjectFileFoldsAndCallsOneLibrary) {
  if (!codegen::hasBackend()) GTEST_SKIP() << "there is no back end";
  expect({R"script(
    echo '(cbrt(x) == cbrt(27)) + (log10(x) == log10(27)) + (tanh(x / 54) == tanh(.5))' > f.formula
    $hotglass build -c f.formula -o f.o
    $cc -x c - -x none f.o -lm -o use <<< '
      double f(const double*);
      int main(void) { return f((double[]){27}); }'
    $emulator ./use; echo $?
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 $emulator ./use; echo $?)script",
          0, "3\n3\n"});
}

}  // namespace
}  // namespace hotglass::harness
