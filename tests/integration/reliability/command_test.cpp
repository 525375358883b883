// The command among full disks, closed pipes, signals, little memory and other people's files.
#include "support/format.h"
#include "tests/support/shell_cases.h"

namespace hotglass {
namespace {

using harness::expectShellCases;

const std::string kWritesAFile =
    R"(s" data" w/o create-file throw value f  s" kept" f write-file throw )"
    R"(s" saved" 1 block swap move update )";
const std::string kShowsWhatWasWritten =
    "; status=$?; cat data; tr -cd a-z < blocks.fb; exit $status";

TEST(Timeout, EndsEveryLanguage) {
  const std::string message = "hotglass: error: timed out after 0.2 s\n";
  expectShellCases({
      {"$hotglass forth --timeout 0.2 -e \": s begin again ; : f begin ['] s catch drop again ; "
       "f\"",
       "", 1, message},
      {"$hotglass omega --timeout 0.2 -e '[ 1 ] [ [ [ 1 ] [ ] while ] try drop ] while'", "", 1,
       message},
      {"$hotglass bf --timeout 0.2 -e '+[]'", "", 1, message},
      {"mkfifo in; $hotglass bf --timeout 0.2 -e , <> in", "", 1, message},
      {"mkfifo in; $hotglass forth --timeout 0.2 <> in", "", 1, message},
      {"mkfifo in; $hotglass formula --timeout 0.2 - <> in", "", 1, message},
      {"mkfifo out; $hotglass bf --timeout 0.2 -e '+[.]' 1<> out", "", 1, message},
      {"$hotglass formula --timeout 1000 1+1", "2\n"},
      {"$hotglass bf --timeout 0 -e +", "", 2, "not a number of seconds"},
      {"$hotglass bf --timeout 5m -e +", "", 2, "not a number of seconds"},
  });
}

TEST(LostOutput, IsNeverSuccess) {
  const std::string full = "cannot write the output: No space left on device";
  const std::string opensFull = R"($hotglass forth -e 's" /dev/full" w/o open-file throw value f )"
                                R"(s" text" f write-file throw )";
  expectShellCases({
      {"$hotglass forth -e '1 .' > /dev/full", "", 1, full},
      {"$hotglass forth -e ': f begin 1 . again ; f' > /dev/full", "", 1, full},
      {"$hotglass forth --minimal -e '1 .' > /dev/full", "", 1, full},
      {"$hotglass omega -e '[ 1 ] [ [ 1 . ] try drop ] while' > /dev/full", "", 1, full},
      {"$hotglass formula 1 > /dev/full", "", 1, full},
      {"$hotglass --help > /dev/full", "", 1, full},
      {"$hotglass bf --stats -e + 2> /dev/full", "", 1},
      {"$hotglass omega -e '\"text\" \"/dev/full\" write-file'", "", 1, "No space left"},
      {opensFull + "'", "", 1, "/dev/full: No space left"},
      {opensFull + "f close-file throw'", "", 1, "No space left"},
      {opensFull + "f file-size 2drop drop  f close-file throw'", "", 1, "No space left"},
      {opensFull + "s\" true\" system'", "", 1, "/dev/full: No space left"},
      {"$hotglass forth -e '" + kWritesAFile + "1 . stdout flush-file' >&-" + kShowsWhatWasWritten,
       "keptsaved", 1, "cannot write the output"},
  });
}

TEST(UnreadableInput, IsNotTakenForAnEmptyProgram) {
  const std::string message = "cannot read standard input: Is a directory";
  expectShellCases({
      {"$hotglass forth < .", "", 1, message},
      {"$hotglass omega < .", "", 1, message},
      {"$hotglass omega -i < .", "", 1, message},
      {"$hotglass formula - < .", "", 1, message},
  });
}

TEST(ClosedPipe, EndsTheCommandQuietly) {
  const std::string status = " | head -c 2; exit ${PIPESTATUS[0]}";
  expectShellCases({
      {"$hotglass forth -e \": p 1 . ; : f begin ['] p catch drop again ; f\"" + status, "1 ", 141},
      {"$hotglass omega -e '[ 1 ] [ 1 . ] while'" + status, "1\n", 141},
      {"$hotglass omega -e '[ [ 1 ] [ 1 . ] while ] tab-start tab-wait'" + status, "1\n", 141},
      {"trap '' PIPE; $hotglass forth -e ': f begin 1 . again ; f'" + status, "1 ", 1},
      {R"($hotglass forth -e 's" true" w/o open-pipe throw value p )"
       R"(: f begin pad 100 p write-file throw again ; f')",
       "", 1, "Broken pipe"},
  });
}

TEST(ForthFilesAndBlocks, AreFlushedHoweverTheProgramEnds) {
  const std::string run = "$hotglass forth -e '" + kWritesAFile;
  const std::string spins = "1 . stdout flush-file drop : f begin again ; f' > out";
  expectShellCases({
      {run + "'" + kShowsWhatWasWritten, "keptsaved"},
      {run + "3 (bye)'" + kShowsWhatWasWritten, "keptsaved", 3},
      {run + "1 0 /'" + kShowsWhatWasWritten, "keptsaved", 1, "division by zero"},
      {run + "0 @'" + kShowsWhatWasWritten, "keptsaved", 1, "invalid memory address"},
      {run + ": f begin 1 . again ; f' | head -c 2" + kShowsWhatWasWritten, "1 keptsaved"},
      {"mkfifo out; " + run + spins + " & head -c 2 out; kill $!; wait $! 2> /dev/null" +
           kShowsWhatWasWritten,
       "1 keptsaved", 143, "interrupted"},
  });
}

TEST(LittleMemory, IsAnError) {
  if (harness::isEmulated() || harness::kIsSanitized) GTEST_SKIP() << "no limit leaves them room";
  const auto under = [](int mebibytes, std::string_view line) {
    return formatted("ulimit -v {}; $hotglass {}", mebibytes << 10, line);
  };
  expectShellCases({
      {under(100, "forth -e 1"), "", 1, "out of memory or address space"},
      {under(100, "omega -e 1"), "", 1, "out of memory or address space"},
      {under(100, "bf -e +"), "", 1, "out of memory or address space"},
      {under(50, "formula - < /dev/zero"), "", 1, "out of memory"},
      {under(20, "formula --jit=eager 'x + 1' x=2"), "3\n"},
      {under(3500, "forth -e '1 32 lshift allocate . .'"), "-59 0 "},
      {under(1500, "omega -e '[ 0 99999999 range ] try .'"), "! ran out of memory\n0\n"},
      {under(1000, "omega -e '3 20000 ^ [ 1 ] [ dup dup * swap ] while'"), "", 1, "out of memory"},
  });
}

// Two lines that print hi, and a token that is an error.
struct Sample {
  std::string extension;
  std::string first;
  std::string second;
  std::string failing;
};

TEST(OrdinaryFiles, RunLikeCleanOnes) {
  const Sample samples[] = {{"fs", ".(\thi) \\ caf\xC3\xA9", "1.5e f>d\t2drop", "frob"},
                            {"om", "\"hi\"\twrite # caf\xC3\xA9", "1\tdrop", "frob"},
                            {"b", "++++++++[>+++++++++++++<-]>.\tcaf\xC3\xA9", "+.", "]"}};
  const harness::TemporaryDirectory directory;
  for (const Sample& sample : samples) {
    for (const std::string_view mark : {"", "\xEF\xBB\xBF"}) {
      for (const std::string_view end : {"\n", "\r\n"}) {
        const std::string name = "d\xC3\xA9j\xC3\xA0 vu/my file." + sample.extension;
        const auto run = [&](const std::string& text, const std::string& locale) {
          directory.write(name, std::string(mark) + text);
          return harness::runProcess({"env", "LC_ALL=" + locale, harness::getHotglassPath(), name},
                                     {.directory = directory.path()});
        };
        EXPECT_EQ(run(formatted("{}{}{}", sample.first, end, sample.second), "C.UTF-8").output,
                  "hi");
        EXPECT_EQ(run(formatted("{0}{1}\t{2}{1}", sample.first, end, sample.failing), "C")
                      .errors.substr(0, name.size() + 12),
                  name + ":2:2: error:");
      }
    }
  }
  expectShellCases(
      {{R"(printf '\357\273\2771.5\t*\r\n x' > 'é f.formula'; $hotglass 'é f.formula' x=0.5)",
        "0.75\n"}});
}

TEST(Mistakes, GetASuggestion) {
  expectShellCases({
      {"$hotglass froth", "", 2, "did you mean forth?"},
      {"$hotglass brainfuck", "", 2, "did you mean bf?"},
      {"$hotglass --verison", "", 2, "did you mean --version?"},
      {"$hotglass bf --stast -e +", "", 2, "did you mean --stats?"},
      {"$hotglass bf --cell=16 -e +", "", 2, "did you mean --cell-bits?"},
      {"$hotglass forth -e 1 --profil", "", 2, "did you mean --profile?"},
      {"$hotglass bf --jit=eagre -e +", "", 2, "did you mean eager?"},
      {"$hotglass bf --skip-pass lcim -e +", "", 2, "did you mean licm?"},
      {"$hotglass bf -e + --eof", "", 2, "--eof needs a value: unchanged|zero|minus-one"},
      {"$hotglass -e 1", "", 2, "name the language before -e"},
      {"$hotglass formula -x x=1", "", 2, "put -- before"},
      {"$hotglass formula 1 + 2", "", 2, "needs quotes"},
      {"$hotglass run --cell-bits 16 p.fs", "", 2, "--cell-bits is for brainfuck, not forth"},
      {"$hotglass p.fs", "", 1, "hotglass: error: p.fs: No such file"},
      {R"(printf '1\302\2402 .' > p.fs; $hotglass p.fs)", "", 1, "no-break space"},
      {R"(printf '\377\3761\0' > p.om; $hotglass p.om)", "", 1, "UTF-16"},
  });
}

TEST(ALoneDash, IsStandardInput) {
  expectShellCases({
      {"echo '2 + .' | $hotglass forth -e 1 - -e '4 .'", "3 4 "},
      {"echo '2 + .' | $hotglass omega -e 1 -", "3\n"},
      {"echo '+.' | $hotglass bf -", "\1"},
      {"echo 'args .' | $hotglass run --lang omega - a", "[ \"a\" ]\n"},
  });
}

TEST(CtrlC, EndsAScriptByThatSignal) {
  const auto interrupted = [](const std::string& words) {
    return "mkfifo out; set -m; $hotglass " + words +
           " > out & set +m; head -c 1 out; kill -INT $!; wait $!";
  };
  expectShellCases({
      {interrupted("forth -e '1 . 100000 ms'"), "1", 130, "interrupted"},
      {interrupted("omega -e '1 . 10000 sleep'"), "1", 130, "interrupted"},
  });
}

TEST(Options, MayHaveAnEmptyValue) {
  expectShellCases({
      {"$hotglass omega --arg= --arg=b --arg --arg= -e 'args .'", "[ \"\" \"b\" \"--arg=\" ]\n"},
      {"$hotglass forth --timeout= 5 -e '1 .'", "", 2, "not a number of seconds"},
      {"echo 'next-arg type' > p.fs; $hotglass run p.fs --timeout=", "--timeout="},
      {"$hotglass forth -e 'next-arg type' -- --timeout=", "--timeout="},
  });
}

TEST(Help, HasExamplesAndIsAllInTheManPage) {
  const std::string script = R"sh(
    tr -d '\\' < "$examples/../man/hotglass.1.in" > page
    for command in $($hotglass --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
      grep -qx ".SS $command" page || echo "$command is missing"
      $hotglass $command --help > help
      grep -A1 '^Examples' help | grep -q hotglass || echo "$command has no example"
      for option in $(grep -o '^  --\?[a-z-]*' help); do
        grep -qE -e "[^a-z-]$option([^a-z-]|$)" page || echo "$option is missing"
      done
    done
    echo $command)sh";
  expectShellCases({{script, "bootstrap\n"}});
}

}  // namespace
}  // namespace hotglass
