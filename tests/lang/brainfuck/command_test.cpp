// The command line, and the files that `build` writes, as a user meets them.
#include "codegen/codegen.h"
#include "tests/support/shell_cases.h"

namespace hotglass {
namespace {

using harness::expectShellCases;

TEST(Command, ExplainsItselfAndWrongUsage) {
  expectShellCases({
      {"$hotglass --version | cut -d' ' -f1", "hotglass\n"},
      {"$hotglass --help | grep -c '^  bf '", "1\n"},
      {"$hotglass help bf | grep -c '^Examples'", "1\n"},
      {"$hotglass", "", 2, "Usage:"},
      {"$hotglass frob", "", 2, "neither a command nor a file"},
      {"$hotglass bf", "", 2, "give one FILE"},
      {"$hotglass bf --frob -e +", "", 2, "unknown option --frob"},
      {"$hotglass bf --cell-bits 12 -e +", "", 2, "--cell-bits"},
      {"$hotglass bf --jit-threshold=-1 -e +", "", 2, "is not a number"},
      {"$hotglass run notes.txt", "", 2, "--lang"},
      {"$hotglass run --lang cobol p.b", "", 2, "'cobol' is none of"},
      {"touch p.b; $hotglass run p.b --stats", "", 2, "takes no arguments"},
      {"$hotglass missing.b", "", 1, "cannot read missing.b"},
  });
}

TEST(Command, RunsBrainfuck) {
  expectShellCases({
      {"$hotglass \"$examples/brainfuck/hello.b\"", "Hello glass!\n"},
      {"printf abc | $hotglass run \"$examples/brainfuck/reverse.b\"", "cba"},
      {"printf 'z\\377\\1az' | $hotglass run \"$examples/brainfuck/sort.b\"", "\1azz\377"},
      {"echo 300 | $hotglass run --cell-bits 16 \"$examples/brainfuck/primes.b\" | tail -2",
       "283\n293\n"},
      {"echo ,. > -x; echo a | $hotglass run --lang bf -- -x", "a"},
      {"printf '\\357\\273\\277caf\\303\\251\\0,\\r\\n\\t.' > P.BF; echo a | $hotglass P.BF", "a"},
      {"$hotglass bf -e '[,.]' -e +", "", 2, "give one FILE"},
      {"$hotglass bf -e '[.,]'", ""},
      {"$hotglass bf -e ''", ""},
      {"$hotglass bf -e '+++,.'", "\3"},
      {"$hotglass bf --eof zero -e '+++,+.'", "\1"},
      {"$hotglass bf --eof minus-one -e '+++,.'", "\377"},
      {"$hotglass bf --dump-tape -e '+++[>++<-]>'", "", 0, "cell 1\n        0:   0   [6]   0 "},
      {"$hotglass bf --stats -e +", "", 0, "compiled      0 functions"},
      {"printf '+.\\n+][' > p.b; $hotglass p.b", "", 1, "p.b:2:2: error: this ']' has no"},
      {"$hotglass bf -e '.[[]'", "", 1, "-e:1:2: error: this '[' has no"},
      {"head -c 1000001 /dev/zero | tr '\\0' '[' > p.b; $hotglass p.b", "", 1, "nested more than"},
      {"$hotglass bf -e \"+.[$(printf '<%.0s' {1..99999})+]\"", "\1", 1,
       "-e:1:3: error: the pointer"},
  });
}

TEST(Command, CountsAndDisablesIdioms) {
  const std::string countHits = " --stats -e '+[-]+[-]' 2>&1 | awk '/multiply-loop/ { print $3 }'";
  expectShellCases({
      {"$hotglass bf" + countHits, "2\n"},
      {"$hotglass bf --disable-idiom multiply-loop" + countHits, "0\n"},
      {"$hotglass bf --disable-idiom vector-scan" + countHits, "2\n"},
      {"$hotglass bf --disable-idiom multiply-loop --disable-idiom loop-summary -e '+++[->++<]>.'",
       "\6"},
      {"$hotglass bf --disable-idiom frob -e +", "", 2, "'frob' is none of"},
  });
}

TEST(Command, SkipsShebangLine) {
  const std::string shebang = R"(printf '#!/usr/bin/env -S hotglass run [.\n)";
  expectShellCases({
      {shebang + "+.' > p.b; $hotglass p.b", "\1"},
      {shebang + "+.' | $hotglass bf /dev/stdin", "\1"},
      {shebang + " ]' > p.b; $hotglass p.b", "", 1, "p.b:2:2: error"},
      {shebang + "1 .' | $hotglass omega", "1\n"},
      {shebang + "1 .' | $hotglass forth", "1 "},
      {shebang + "1 + 2' | $hotglass formula -", "3\n"},
      {R"(printf '\357\273\277#!/a-b\r\n+.' > p.b; $hotglass p.b)", "\1"},
      {"printf '#!/a.b' > p.b; $hotglass p.b", ""},
      {R"(printf '#!+.\n#!/+.' > p.b; $hotglass p.b)", "\1\2"},
  });
}

TEST(Command, EndsWhenItsStreamsDo) {
  expectShellCases({
      {"$hotglass bf -e '+[.]' | head -c 2", "\1\1"},
      {"trap '' PIPE; $hotglass bf -e '+[.]' | head -c 2", "\1\1"},
      {"$hotglass bf -e '+[.]' > /dev/full", "", 1, "No space left"},
      {"$hotglass bf -e '+[,]' < .", "", 1, "cannot read the input"},
      {"mkfifo out; set -m; $hotglass bf -e '+.,[]' > out < /dev/null & set +m; "
       "head -c 1 out; kill -INT $!; wait $!",
       "\1", 130},
  });
}

TEST(Build, WritesExecutables) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const std::string build = "> p.b; $hotglass build p.b -o p && ";
  expectShellCases({
      {"$hotglass build --cell-bits 16 --cpu native \"$examples/brainfuck/primes.b\" -o p; echo 6 "
       "| "
       "$emulator ./p",
       "2\n3\n5\n"},
      {R"(printf '#!/a-b\n+.')" + build + "$emulator ./p", "\1"},
      {"echo ',[.[-],]'" + build + "seq 30000 | $emulator ./p | tail -1", "30000\n"},
      {"echo '+[.]'" + build + "trap '' PIPE; $emulator ./p | head -c 2", "\1\1"},
      {"echo '+[.]'" + build + "$emulator ./p > /dev/full", "", 1, "No space left"},
      {"echo '+[,]'" + build + "$emulator ./p < .", "", 1, "cannot read the input"},
      {"echo \"+.[$(printf '>%.0s' {1..99999})+]\"" + build + "$emulator ./p", "\1", 1,
       "p.b:1:3: error: the pointer ran off"},
      {"{ seq 122; echo \"caf\xC3\xA9 +[[$(printf '<%.0s' {1..99999})+]]\"; }" + build +
           "$emulator ./p",
       "", 1, "p.b:123:8: error: the pointer"},
      {"echo '+[>>]'" + build + "$objdump -d p | grep -c ymm", "0\n", 1},
      {"printf '%.0s[' {1..20000} | sed 's/.*/+&-&+./; s/\\[/]/20001g'" + build + "$emulator ./p",
       "\1"},
      {"echo old > p; echo '['" + build + "true; cat p; ls", "old\np\np.b\n", 0, "p.b:1:1"},
      {"echo + > p.b; $hotglass build p.b -o ./p.b", "", 2, "overwrite the source"},
      {"echo + | tee p.b > q.b; $hotglass build p.b -o q.b", "", 2, "overwrite the source"},
      {"echo + > p.b; $hotglass build p.b -o p.o", "", 2, "give -c for an object file"},
      {"echo + > p.b; $hotglass build p.b -o no/p", "", 1, "cannot write no/p"},
      {"echo + > p.b; $hotglass build -c --symbol 1x p.b -o p.o", "", 2, "not a C identifier"},
  });
}

TEST(Build, WritesObjectsThatCLinks) {
  if (!codegen::hasBackend()) GTEST_SKIP();
  const std::string objects =
      "$hotglass build -c \"$examples/brainfuck/hello.b\" -o a.o && echo '+.>+[>+]' > p.b && "
      "$hotglass build -c --symbol runaway p.b -o b.o && ";
  expectShellCases({
      {objects + "readelf -aW a.o > text && $objdump -dr a.o b.o > code && nm -g a.o | cut -c18-; "
                 "grep -c '(bad)' code",
       "T brainfuck_main\n0\n", 1},
      {objects + "$cc -shared -Wl,--fatal-warnings a.o b.o -o both.so", ""},
      {objects + "echo 'int brainfuck_main(void), runaway(void); int main(void) "
                 "{ return brainfuck_main() + 7 * runaway() + brainfuck_main(); }' > main.c && "
                 "$cc -Wl,--fatal-warnings main.c a.o b.o && $emulator ./a.out",
       "Hello glass!\n\1Hello glass!\n", 7, "p.b:1:5: error: the pointer ran off"},
  });
}

}  // namespace
}  // namespace hotglass
