// Compiled Forth: that every tier agrees, and that the JIT makes the choices that it should.
#include <gmock/gmock.h>

#include "lang/forth/forth.h"
#include "lang/forth/vm/vm.h"
#include "runtime/context.h"
#include "tests/support/process.h"
#include "tests/support/tiers.h"

namespace hotglass::forth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

// The output, and then the report of any error.
std::string run(const std::string& program, const runtime::Options& options) {
  runtime::installFaultHandler();
  std::string text;
  Input input(stringFeed(""));
  Output output(stringSink(text));
  std::string report;
  try {
    Forth(options, {input, output, output}).evaluate(makeSource("test.fs", program));
  } catch (const Error& error) {
    report = error.report() + error.backtrace();
  }
  output.flush();
  return text + report;
}

void expectInEveryTier(const std::string& program, const std::string& expected) {
  for (const harness::Tier& tier : harness::getTiers()) {
    EXPECT_EQ(run(program, tier.options), expected) << tier.name << ": " << program;
  }
}

std::string repeatText(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

struct EventRecorder : runtime::Observer {
  void compiled(const runtime::Compilation& compilation) override {
    compilations.push_back(compilation.function.name);
  }
  void bailedOut(std::string_view name, std::string_view reason) override {
    bailouts.emplace_back(name);
    bailoutReasons.emplace_back(reason);
  }
  void deoptimized(const runtime::Code& code, const codegen::Safepoint& /*site*/) override {
    deopts.push_back(code.name());
  }
  void retired(const runtime::Code& code, std::string_view /*why*/) override {
    retirements.push_back(code.name());
  }

  std::vector<std::string> compilations;
  std::vector<std::string> bailouts;
  std::vector<std::string> bailoutReasons;
  std::vector<std::string> deopts;
  std::vector<std::string> retirements;
};

class JitDecisions : public testing::Test, public EventRecorder {
 protected:
  void SetUp() override {
    if (!codegen::hasBackend()) GTEST_SKIP();
  }
  std::string runObserved(const std::string& program) { return run(program, {.observer = this}); }
};

TEST(EveryTier, RebuildsInlinedFramesWithTheirLoopsAndLocals) {
  expectInEveryTier(
      "defer d ' 1+ is d  : in {: x :} 5 >r x d r> + x + ;  : mid 3 0 do in i + loop ; "
      ": t 0 3000 0 do i 2500 = if ['] 1- is d then i mid + loop . ; t",
      "36119000 ");
}

TEST(EveryTier, SwitchesCoroutinesThroughExecute) {
  expectInEveryTier(
      ": yield r> r> swap >r >r ;  : later 1+ yield 10 * ;  : apply execute 2 + ; "
      ": t 0 3000 0 do i i 1 and if ['] later else ['] 1+ then apply + loop . ; t",
      "24798000 ");
}

// RP@ has the native frames put under the interpreter's, between a CATCH and its THROW.
TEST(EveryTier, CatchesAboveFramesThatWereRebuilt) {
  expectInEveryTier(
      ": fails rp@ drop 1 throw ;  : inner { x } ['] fails catch x + ; "
      ": outer { a xt } a 1+ xt execute a + ; "
      ": t 0 3000 0 do i i 2999 = if ['] inner else ['] 1+ then outer + loop . ; t",
      "9003000 ");
}

// The locals of a word that never returned must not be left in place of its catcher's.
TEST(EveryTier, FindsAddressedLocalsAfterAThrow) {
  expectInEveryTier(
      ": fails { w^ x } x @ 2500 > if 0 @ drop then x @ 1 and throw ; "
      ": tries { w^ y } y @ 1+ ['] fails catch if drop then y @ ; "
      ": t 0 3000 0 do i tries + loop . ; t",
      "4498500 ");
}

TEST(EveryTier, SeesDoesChangeAWordThatHasRun) {
  expectInEveryTier(
      ": doubling does> @ 2* ;  : t 0 3000 0 do over execute i 2000 > if + else drop then"
      " i 2000 = if doubling then loop nip . ;  create x 21 ,  ' x t",
      "41958 ");
}

TEST(EveryTier, GivesTheSameChainOfWordsForAFault) {
  const std::string program =
      ": peek @ ;\n: mid 1+ 1- peek ;\n: t 3000 0 do i 2999 < here and mid drop loop ;\nt";
  const std::string report = run(program, {.mode = runtime::JitMode::Off});
  EXPECT_THAT(report, testing::ContainsRegex("test.fs:1:8: error.*in peek.*in mid.*in t "));
  expectInEveryTier(program, report);
}

TEST(EveryTier, InterleavesIncludedFilesAndWordsInABacktrace) {
  const harness::TemporaryDirectory directory;
  const std::string program = ": load s\" " + directory.write("part.fs", ": fail 1 0 / ; fail") +
                              "\" included ;\n: t load ;\nt";
  const std::string report = run(program, {.mode = runtime::JitMode::Off});
  EXPECT_THAT(report, testing::ContainsRegex("in fail.*from [^ ]*part.fs.*in load.*in t "));
  expectInEveryTier(program, report);
}

TEST(EveryTier, CatchesFaultsAndThrowsInNativeFrames) {
  expectInEveryTier(
      ": w dup 7 mod 0= if 0 @ then dup 5 mod 0= if s\" 3 throw\" evaluate then "
      "dup 3 mod 0= if 0 here 8 move then ;  : try {: x :} 2 >r x ['] w catch nip r> + x + ; "
      ": t 0 2100 0 do i try + loop . ; t",
      "2202210 ");
}

TEST(EveryTier, LeavesTheThrowersItemsUnderItsCode) {
  expectInEveryTier(
      ": down 1- dup 0> if recurse else 9 throw then drop -2 ;  : w 1e f+ 5e down ; "
      ": t 0 3000 0 do 2e i 7 and 1+ ['] w catch + + f>s + fdepth + loop . ; t",
      "36000 ");
}

TEST(EveryTier, ReportsAnUncaughtThrowFromAPlaceThatThrowsOften) {
  const std::string program =
      ": fail -24 throw ;\n: mid fail ;\n: t 3000 0 do ['] mid catch drop loop mid ;\nt";
  const std::string report = run(program, {.mode = runtime::JitMode::Off});
  EXPECT_THAT(report, testing::ContainsRegex("test.fs:1:12: error.*in fail.*in mid.*in t "));
  expectInEveryTier(program, report);
}

TEST(EveryTier, DividesByNewAndNegativeNumbers) {
  expectInEveryTier(
      "7 value d  : w dup d /mod + swap 2500 over - d mod rot + swap dup 2900 / d um/mod + + ; "
      ": t 0 3000 0 do i 2700 = if 9 to d then i w 1000 mod + loop . ; t",
      "1196487 ");
}

TEST(EveryTier, ReachesItemsThroughTheStackPointer) {
  expectInEveryTier(
      ": w 1e sp@ cell+ @ fdepth + fdrop  5 sp@ cell+ +! ; "
      ": t 0 3000 0 do i 2 w + + + loop . ; t",
      "9021000 ");
}

TEST(EveryTier, AccessesCallersItemsThroughStackAddresses) {
  expectInEveryTier(": peek sp0 @ cell - @ ; : t 0 0 3000 0 do swap 1+ swap peek + loop . . ; t",
                    "4501500 3000 ");
  expectInEveryTier(": poke sp@ >r dup drop 5 r> ! ; : t 0 3000 0 do i poke + loop . ; t",
                    "15000 ");
  expectInEveryTier(": bump 1e fp0 @ 8 - f+! ; : t 0e 3000 0 do bump 1e f+ loop f>s . ; t",
                    "6000 ");
  expectInEveryTier(": bump 2 rp@ cell+ +! ; : t 0 3000 0 do 1+ bump loop . ; t", "1000 ");
}

TEST(EveryTier, SeesAStackAddressThatIsTakenAfterCompilation) {
  const std::string prefix = "variable v  v value p  : bump 1 p +! ; ";
  expectInEveryTier(prefix + ": t 0 9000 0 do i 8000 = if sp@ to p then bump 1+ loop . ; t",
                    "10000 ");
  expectInEveryTier(prefix + ": t 0 9000 0 do i 8000 = if rp@ to p then bump 1+ loop . ; t",
                    "8500 ");
}

TEST(EveryTier, ZeroesUnusedCellsWhenAStackAddressIsFirstTaken) {
  expectInEveryTier(
      ": w 1 2 3 4 2drop 2drop ; : peek sp@ 4 cells - @ . ; : t 3000 0 do w loop peek w peek ; t",
      "0 4 ");
}

TEST(EveryTier, RestoresDroppedItemsThroughTheStackPointer) {
  expectInEveryTier(
      ": t 0 3000 0 do i 7 8 sp@ >r 2drop 0 drop r> sp! "
      "nip + + loop . ; t",
      "4522500 ");
}

TEST(EveryTier, ReturnsToAModifiedReturnAddress) {
  expectInEveryTier(": skip 1 rp@ +! ; : t 0 3000 0 do 1+ skip 2* loop . ; t", "3000 ");
}

TEST(EveryTier, ReportsOverflowOfExposedStacks) {
  expectInEveryTier(
      "rp@ drop : deep recurse ; : high begin 1 again ; ' deep catch . ' high catch .", "-5 -3 ");
}

TEST(EveryTier, ZeroesItemsThatWereConsumedBeforeAThrow) {
  expectInEveryTier(
      ": w + + fdrop throw ;  : t 0 3000 0 do 1e 100 1 2 3 ['] w catch + + + + + f>s + loop . ; t",
      "318000 ");
  expectInEveryTier(": deep recurse ;  : w 2drop deep ;  1 2 3 ' w catch . . . .", "-5 0 0 1 ");
}

TEST(EveryTier, ZeroesALocalWhoseDeclarationIsSkipped) {
  expectInEveryTier(
      ": dirty 7 { a } ;  : w ahead 1 { b } begin b exit [ 1 cs-roll ] then again ; "
      ": t 0 3000 0 do dirty w + loop . ; t",
      "0 ");
}

TEST(EveryTier, RunsAForgottenWordUntilTheNextDefinition) {
  expectInEveryTier("marker m : t 0 3000 0 do i 2000 = if m then 1+ loop . ; t", "3000 ");
  expectInEveryTier("marker m : reload m s\" : v 1 2 3 + + ;\" evaluate ; reload v .", "6 ");

  const std::string program =
      "marker m : t 3000 0 do i 2000 = if m s\" : v 2 + ; : w 1 2 3 4 5 6 7 ;\" evaluate then loop "
      "; "
      "t";
  const std::string report = run(program, {.mode = runtime::JitMode::Off});
  EXPECT_THAT(report, testing::ContainsRegex("test.fs:1:.*return to a forgotten definition"));
  expectInEveryTier(program, report);
}

TEST(EveryTier, AllocatesTheSameRelativeAddresses) {
  const std::string program =
      "1 allocate throw constant base-block "
      ": t 0 3000 0 do i i * 70001 mod allocate throw dup base-block - rot 31 * + "
      "swap i 3 mod if free throw else drop then loop . base-block here < . ; t";
  expectInEveryTier(program, run(program, {.mode = runtime::JitMode::Off}));
}

TEST(EveryTier, KeepsInterpretedReturnItemsFromLineToLine) {
  expectInEveryTier("3 4 2>r\n5 .\n2r> . .", "5 4 3 ");
}

TEST(EveryTier, CatchesAFaultInACompiledPrimitive) {
  expectInEveryTier(": try catch nip ;  : t 0 3000 0 do 0 ['] @ try + loop . ; t", "-27000 ");
}

TEST(EveryTier, TakesItemsOnlyOnThePathsThatNeedThem) {
  expectInEveryTier(": w 0< if + + then ;  : t 5000 0 do i w loop depth . ; t", "0 ");
}

// The program keeps addresses in a text that has ended, while the host reuses its own memory.
TEST(SourceText, NeverExposesHostMemory) {
  std::string text;
  Input input(stringFeed(""));
  Output output(stringSink(text));
  Forth forth({}, {input, output, output});
  const std::string padding(100, ' ');
  forth.evaluate(makeSource("a-name-too-long-for-a-short-string.fs",
                            "sourcefilename parse-name token" + padding));
  const std::vector<std::string> hostData(100, std::string(130, 'S'));
  forth.execute(*forth.find("type"));
  forth.execute(*forth.find("type"));
  output.flush();
  EXPECT_EQ(text, "tokena-name-too-long-for-a-short-string.fs");
}

TEST_F(JitDecisions, ColdCodeIsNotCompiled) {
  EXPECT_EQ(runObserved(": sq dup * ; 7 sq ."), "49 ");
  EXPECT_THAT(compilations, IsEmpty());
}

TEST_F(JitDecisions, OsrEntryNeverDeoptimizes) {
  EXPECT_EQ(runObserved(": t 0 100000 0 do i + loop . ; t"), "4999950000 ");
  EXPECT_THAT(compilations, Contains(testing::StartsWith("t (loop")));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, AWordOfUnknownEffectIsCompiled) {
  EXPECT_EQ(
      runObserved(": w 3 and 0 ?do i loop depth 0 ?do drop loop ; : t 9000 0 do i w loop ; t"), "");
  EXPECT_THAT(compilations, Contains("w"));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, AWordThatUsesItsReturnAddressStaysInterpreted) {
  runObserved(": skip r> >r ; : w skip ; : t 9000 0 do w loop ; t");
  EXPECT_THAT(bailouts, testing::UnorderedElementsAre("skip", "w"));
  EXPECT_THAT(compilations, Contains(testing::StartsWith("t (loop")));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, AWordThatOnlyExitsItsCallerIsInlined) {
  EXPECT_EQ(
      runObserved(
          ": ?ret if r> drop then ; : w dup 1 and ?ret 1+ ; : t 0 9000 0 do i w + loop . ; t"),
      "40500000 ");
  EXPECT_THAT(bailouts, Not(Contains("w")));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, NewCallTargetCausesRecompilation) {
  EXPECT_EQ(
      runObserved("defer d ' 1+ is d : t 0 90000 0 do i 9000 = if ['] 2* is d then d loop . ; t"),
      "0 ");
  EXPECT_THAT(retirements, ElementsAre(testing::StartsWith("t (loop")));
  EXPECT_LT(deopts.size(), 10);
}

TEST_F(JitDecisions, FrequentThrowStopsDeoptimizing) {
  EXPECT_EQ(run(": w dup 3 mod 0= throw ; : t 0 90000 0 do i ['] w catch + + loop . ; t",
                {.threshold = 100, .observer = this}),
            "4049925000 ");
  EXPECT_LT(deopts.size(), 1000);
}

TEST_F(JitDecisions, CodeThatTakesStackAddressesIsCompiled) {
  EXPECT_EQ(runObserved(": w sp@ >r 1 rp@ @ @ r> sp! + ; : t 0 90000 0 do i w loop . ; t"),
            "4049955000 ");
  EXPECT_THAT(compilations, Contains(testing::StartsWith("t (loop")));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, SystemWordsTakeNoStackAddress) {
  std::string text;
  Input input(stringFeed("a"));
  Output output(stringSink(text));
  Forth forth({}, {input, output, output});
  forth.evaluate(makeSource("test.fs", "1 2e clearstacks  stdin key-file  ' drop xt-bench"));
  EXPECT_EQ(forth.vm().tiering.getStackExposure(), StackExposure::None);
}

TEST_F(JitDecisions, SiteWithManyForgottenTargetsDoesNotDeoptimize) {
  EXPECT_EQ(
      runObserved(": apply execute ; marker m :noname ; apply :noname ; apply :noname ; apply "
                  ":noname ; apply m ' apply jit-compile 1 ' 1+ apply ."),
      "2 ");
  EXPECT_THAT(compilations, Contains("apply"));
  EXPECT_THAT(deopts, IsEmpty());
}

TEST_F(JitDecisions, DefaultThrowLimitBoundsDeoptimizations) {
  EXPECT_EQ(runObserved(": w 1 throw ; : t 0 90000 0 do ['] w catch + loop . ; t"), "90000 ");
  EXPECT_LT(deopts.size(), 2100);
}

TEST_F(JitDecisions, ThrowThatEndsLoopHasHigherLimit) {
  EXPECT_EQ(runObserved(": step 1+ dup 2000 = throw ; : spin 0 begin step again ; "
                        ": t 0 3000 0 do ['] spin catch + loop . ; t"),
            "-3000 ");
  EXPECT_GT(deopts.size(), 2900);
}

TEST_F(JitDecisions, BailoutReportsValueAndLimit) {
  const std::pair<std::string, std::string> cases[] = {
      {repeatText("1 0 do ", 400) + repeatText("loop ", 400),
       "definition has 800 return-stack items; the limit is 100"},
      {repeatText("1 drop ", 4500), "definition has 9,001 cells; the limit is 8,000"},
      {repeatText("1 { x } ", 201), "definition has 201 locals; the limit is 200"},
      {repeatText("1 drop ", 40) + "r> drop",
       "word that exits its caller has 81 cells; the limit is 60"},
      {"if 1 >r then", "the return stack depth differs between paths"}};
  for (const auto& [body, expectedReason] : cases) {
    bailoutReasons.clear();
    runObserved(": w " + body + " ; ' w jit-compile");
    EXPECT_THAT(bailoutReasons, ElementsAre(expectedReason));
  }
}

TEST_F(JitDecisions, InliningFollowsParameters) {
  const std::string program = ": callee 1+ ; : caller callee ; ' caller jit-compile 1 caller .";
  EXPECT_EQ(runObserved(program), "2 ");
  EXPECT_THAT(compilations, Not(Contains("callee")));
  runtime::Options options{.observer = this};
  options.parameters = {{runtime::Parameter::InlineDepth, 0}};
  EXPECT_EQ(run(program, options), "2 ");
  EXPECT_THAT(compilations, Contains("callee"));
}

// Fully inlined, `push-many` would push 64,000 cells between two stack checks.
TEST_F(JitDecisions, UnlimitedInliningKeepsTheStackMargin) {
  using enum runtime::Parameter;
  const std::string program = ": push-some " + repeatText("2dup ", 1000) + "; : push-many " +
                              repeatText("push-some ", 32) + "; ' push-many jit-compile " +
                              ": fill-stack 1 1 begin push-many again ; ' fill-stack catch .";
  runtime::Options options{.observer = this};
  for (const auto limit :
       {InlineTinySize, InlineSize, InlineLoopSize, InlineSoftTotal, InlineHardTotal, InlineDepth})
    options.parameters.push_back({limit, runtime::kMaxParameterValue});
  EXPECT_EQ(run(program, options), "-3 ");
  EXPECT_THAT(compilations, Contains("push-many"));
}

TEST_F(JitDecisions, AMarkerRetiresOnlyLaterCode) {
  runObserved(": old 9000 0 do loop ; marker m : new 9000 0 do loop ; old new m old");
  EXPECT_THAT(retirements, ElementsAre(testing::StartsWith("new (loop")));
}

}  // namespace
}  // namespace hotglass::forth
