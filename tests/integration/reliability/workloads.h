// One short program in each language that compiles code, exits from it, allocates and prints.
#pragma once

#include <gtest/gtest.h>

#include <hotglass/hotglass.hpp>

namespace hotglass {

struct Workload {
  const char* name;
  hg_language language;
  const char* text;
  const char* output;
};

inline constexpr Workload kWorkloads[] = {
    {"Forth", HG_FORTH,
     "defer step  ' 1+ is step\n"
     ": skip r> drop ;  : odd dup 1 and if skip then ;\n"
     ": risky ( n -- ) 7 mod 0= throw ;\n"
     ": count-throws 0 30 0 do i ['] risky catch if drop step then loop ;\n"
     ": define s\" : a-word-made-at-run-time 2.5e f>s ;\" evaluate ;\n"
     "count-throws .  ' 2* is step  count-throws 3 odd + .\n"
     "marker undo  define  a-word-made-at-run-time .  undo  s\" /no/such/file/anywhere\" r/o "
     "open-file . .",
     "5 3 2 -514 0 "},
    {"Brainfuck", HG_BRAINFUCK, "++++++++[>++++++++[>+>+<<-]<-]>>+>>+++[<<.+>>-]<[>]<[<],", "ABC"},
    {"Omega", HG_OMEGA,
     "[ { n } n 2 < [ 1 ] [ n 1 - fact n * ] if ] :fact  25 fact .\n"
     "\"[ 2 * ] :twice\" \"tools\" unit!\n"
     "[ 0 5 range [ twice ] map sum ] tab-start tab-wait first .\n"
     "[ 3 [ \"a failure with a long message\" fail ] times ] try .\n"
     "[ 1 + ] :step  [ 0 9 [ step ] times . ] :walk  walk  [ 2 + ] :step  walk\n"
     "0 40 [ 0 3000 range [ ] \"x\" append cat len + ] times .  \"1 2 +\" eval .",
     "15511210043330985984000000\n20\n! a failure with a long message\n0\n9\n18\n120040\n3\n"},
};

class WithEachLanguage : public testing::TestWithParam<Workload> {};

inline std::string nameOfWorkload(const testing::TestParamInfo<Workload>& each) {
  return each.param.name;
}

}  // namespace hotglass
