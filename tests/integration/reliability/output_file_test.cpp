// The files that --html, --log-file and -o name.
#include "codegen/codegen.h"
#include "tests/support/shell_cases.h"

namespace hotglass {
namespace {

using harness::expectShellCases;

const std::string kWriteHtml = "$hotglass forth -e '1 drop' --html ";
const std::string kBuild = "$hotglass build \"$examples/brainfuck/hello.b\" -o ";

TEST(OutputFile, KeepsItsPermissions) {
  expectShellCases({
      {"touch out; chmod 600 out; " + kWriteHtml + "out; stat -c %a out; ls -A", "600\nout\n"},
      {"touch out; chmod 664 out; umask 077; " + kWriteHtml + "out; stat -c %a out", "664\n"},
      {"umask 027; " + kWriteHtml + "out; stat -c %a out", "640\n"},
  });
  if (!codegen::hasBackend()) return;
  expectShellCases({
      {"touch out; chmod 600 out; " + kBuild + "out; stat -c %a out", "700\n"},
      {"touch out; chmod 640 out; " + kBuild + "out -c; stat -c %a out", "640\n"},
      {"umask 022; " + kBuild + "out; stat -c %a out", "755\n"},
  });
}

TEST(OutputFile, FollowsSymbolicLinks) {
  expectShellCases({
      {"mkdir d; ln -s missing d/second; ln -s d/second first; " + kWriteHtml +
           "first; readlink first d/second; test -s d/missing",
       "d/second\nmissing\n"},
      {"ln -s loop loop; " + kWriteHtml + "loop", "", 1, "cannot write loop: Too many levels"},
  });
}

TEST(OutputFile, AppendsToARedirectedStream) {
  expectShellCases({
      {"echo old > log; { " + kWriteHtml + "/dev/stdout; echo; echo new; } >> log; " +
           "sed -n '1p;$p' log; grep -ci '<!doctype' log",
       "old\nnew\n1\n"},
      {"$hotglass forth -e '1 . cr' --html /dev/fd/1 > log; head -1 log", "1 \n"},
      {"echo old > log; $hotglass forth --log-file /dev/stderr -e '' 2>> log; head -1 log",
       "old\n"},
  });
}

TEST(OutputFile, MayHaveTheLongestName) {
  expectShellCases({{kWriteHtml + std::string(255, 'n') + "; ls -A | wc -c", "256\n"}});
}

}  // namespace
}  // namespace hotglass
