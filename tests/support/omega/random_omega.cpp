#include "tests/support/omega/random_omega.h"

#include <span>
#include <utility>

#include "support/format.h"

namespace hotglass::omega {
namespace {

// In a rule, these stand for random code:
//   %n a number   %c a condition   %l a list   %s a string   %x anything   %d a statement
//   %q a quote from a number to a number       %v a local   %g a global   %f a call   %% a digit
// The first rules of each kind are the ones that end the recursion.
struct Kind {
  std::size_t leafCount;
  std::span<const char* const> rules;
};

// clang-format off
constexpr const char* kNumbers[] = {
    "%%", "%v", "%v", "%v", "%g", "i", "-%%",
    "9223372036854775807 %% -", "-9223372036854775808", "4294967296", "2 64 ^ %% mod",
    "%n %n +", "%n %n +", "%n %n -", "%n %n * 1000003 mod", "%n %n * 36893488147419103232 mod",
    "%n 1%% /", "%n %n abs inc mod", "%n %n /", "%n neg", "%n %n min", "%n %n max", "%n abs sqrt",
    "%n %n gcd", "%n 999 mod %n 99 mod xor", "%n 999 mod %% <<", "%n 999 mod ~ %% >> 255 &", "%c",
    "%c [ %n ] [ %n ] if", "%n %c [ %q do ] when", "%n %q do", "%f", "%f", "%f", "%l sum", "%l len",
    "%s len", "%l %% append dup len 1 - at", "%l 0 [ + %v - ] fold", "%l %n append first",
    "%s \"z\" cat 0 at", "0 %s [ + ] each", "%n %n swap over nip +", "%n %n %n rot 2 pick + + +",
    "%n %n 2 list spread -", "%n { %v } %n", "%n %n tuck 2dup + + + -", "'%g get", "%l %n index",
    "%n %% [ %q do ] times", "%n 0 %% [ + ] for", "%n %q twice", "%% %n %q descend", "%x %x =",
    "%n %n %n %v 3 mod abs pick nip nip nip", "[ %n ] try drop", "%% even", "\"%v 1 +\" eval",
    "%n 4611686018427387904 * 1000003 mod", "%n -1 /", "%n -8 mod", "%n 4 /", "%n 99 mod %% ^",
    "%n 99 mod sq", "%n dec", "%l %n 3 mod at", "%s %n 3 mod at", "%n %n +", "%n %n -", "%f",
    "%n 0 %% [ %q do + ] for", "%n %l [ - ] each", "9223372036854775805 dup %% + [ ->%v ] for %v",
    "%n 255 & %n 255 & |", "%s %s find", "%l %% append last", "%% -2 swap range len",
    "%n [ [ 1 + ] [ %v - ] [ neg ] ] i 3 mod at do", "%n steps %n abs 3 mod at do",
    "%n steps [ do ] each", "%s %n 3 mod 1 slice len", "%s \"z\" cat %% 1 slice str len"};
constexpr const char* kConditions[] = {
    "i 2 mod", "%v", "i 9 >", "i 7 =",
    "%n %n <", "%n %n >=", "%n %n =", "%n %n <=", "%n %n >", "%c %c and", "%c %c or", "%c not",
    "%s %s =", "%l %n has", "%n %n abs inc mod 0 =", "%n %n mod", "i 160 >", "i 160 >"};
constexpr const char* kLists[] = {
    "[ 1 2 3 ]", "xs", "boxed", "0 %% range",
    "%n %n 2 list", "%l %q map", "%l [ %q do 2 mod ] filter", "%l %n append", "%l rest",
    "%l %l cat", "%l reverse", "%l sort", "%% { m } 0 m [ ] for m list", "0 %l [ over + ] map nip",
    "%s \"a\" split [ len ] map", "[ ] %% [ %n append ] times", "%l [ drop %n ] map"};
constexpr const char* kStrings[] = {
    "\"ab\"", "\"a\"", "i str",
    "%x str 0 9 slice", "%s %s cat", "%s upper", "%x type", "%% chr", "%l \",\" join"};
constexpr const char* kAnything[] = {
    "%v", "'a", "\"a\"", "any",
    "%n", "%n", "%s", "%l", "%c [ %x ] [ %x ] if", "[ dup 5 :k ] i 3 mod at", "%s >sym"};
constexpr const char* kQuotes[] = {
    "[ 1 + ]", "[ %v - ]", "[ ]",
    "[ %n + ]", "[ { %v } %n ]", "[ %d ]", "%c [ %q ] [ %q ] if", "%% 1 list [ + ] cat"};
constexpr const char* kStatements[] = {
    "%v inc ->%v", "%v :%g", "%v .",
    "%n ->%v", "%n ->%v", "%n :%g", "%x ->any", "%x .", "%d %d", "%d %d", "%c [ %d ] when",
    "%c [ %d ] unless", "%c [ %d ] [ %d ] if", "%n { %v } %d", "%% [ %d ] times",
    "0 %% [ { %v } %d ] for", "%l [ ->%v %d ] each", "%% { w } [ w ] [ w dec ->w %d ] while",
    "[ %n ->fresh %d fresh ->%v ] do", "0 %% range %q map ->xs", "0 %% range 1 list :boxed",
    "i 9 = [ [ - ] :+ ] when", "i 11 = [ [ '+ forget ] try drop ] when",
    "i 5 = [ [ 2 + ] :inc ] when", "i 3 = [ %q :hook ] when", "%n hook ->%v",
    "i 13 = [ \"[ %% + ] :dec2\" \"u\" unit! ] when %n dec2 ->%v", "%n { max } %d",
    "[ %c [ \"stop\" fail ] when %d ] try ->%v", "%c [ %n ] when", "%n %n drop", "depth .",
    "[ %x %x %x + & ] try drop", "[ %x len %x %x at ] try drop", "i 17 = [ empty drop ] when",
    "i 6 = [ [ drop ] :f0 ] when", "i 8 = [ 2 70 ^ ->%v ] when", "i 10 = [ %x :%g ] when",
    "i 15 = [ [ a 1 + ] :%g ] when", "%g %n + :%g", "xs %n append rest ->xs", "%% [ i ] times", "%c [ depth [ drop ] when ] when",
    "0 %% [ %v + ->%v %d ] for", "%% { w } [ w 0 > %c and ] [ w 1 - ->w %d ] while",
    "i 12 = [ [ swap < ] :> ] when", "i 14 = [ [ 2 * ] :abs ] when",
    "[ %n ->t %d ] do", "[ %% { t } %d t ->%v ] do", "%n lend [ %% { t } lend t + ->%v ] do", "%n ->%v", "%n ->%v"};
// clang-format on

constexpr const char* kPrelude =
    R"(0 :g0 5 :g1 [ [ 4 5 ] ] :boxed [ 3 * ] :hook [ [ [ 2 + ] [ a - ] [ drop i ] ] ] :steps
"[ 2 - ] :dec2" "u" unit!
[ { h } h do h do ] :twice [ ->t t hook ] :lend
[ { k r h } k [ k 1 - r h do h descend ] [ r ] if ] :descend
[ { k } k [ k 1 - odd ] [ a ] if ] :even [ { k } k [ b k + ->b k 1 - even ] [ 0 ] if ] :odd
1 2 3 [ 7 ] 0 0 { a b c xs any i }
)";

class Generator {
 public:
  explicit Generator(harness::RandomSource& random) : random_(random) {}

  std::vector<RandomStep> program() {
    text_ = kPrelude;
    random_.generateRepeated(random_.drawBelow(4), [&] { define(); });
    expand("[ { i } %d ] :round", random_.chooseAmong({2, 2, 3, 3, 4}));
    endStep();

    // The first iterations make a profile, which the later ones may contradict.
    const int early = random_.drawOneIn(6) ? 150 : random_.drawBelow(12);
    runIterations(0, early);
    endStep(random_.drawOneIn(2) ? "round" : defined_ > 0 ? formatted("f{}", defined_ - 1) : "");
    // A few run for long enough to become hot by themselves.
    runIterations(early, random_.drawOneIn(100) ? 3500 : early + 20);
    endStep();
    if (random_.drawOneIn(2)) expand("0 20 [ ->i %d ] for", random_.chooseAmong({2, 2, 3}));
    endStep();
    text_ = "a . b . c . any . xs . words depth list .";
    endStep();
    return steps_;
  }

 private:
  std::size_t below(std::size_t bound) { return random_.drawBelow(bound); }

  void endStep(std::string hotWord = "") {
    steps_.push_back({std::exchange(text_, {}), std::move(hotWord)});
  }

  void define() {
    const std::string rule =
        random_.drawOneIn(3)
            ? formatted("[ {{ %v k }} k 0 > [ %n k 2 - f{0} %n + ] [ %n ] if ] :f{0}\n", defined_)
            : formatted("[ drop {{ %v }} %d %n ] :f{}\n", defined_);
    expand(rule, random_.chooseAmong({1, 1, 2}));
    ++defined_;
  }

  void runIterations(int first, int end) {
    text_ = formatted("{} {} [ [ round ] try drop a . depth 30 > [ empty ] when ] for", first, end);
  }

  void expand(std::string_view rule, int depth) {
    for (std::size_t i = 0; i < rule.size(); ++i) {
      if (rule[i] == '%') {
        substitute(rule[++i], depth);
      } else {
        text_ += rule[i];
      }
    }
  }

  void substitute(char letter, int depth) {
    switch (letter) {
      case '%': text_ += formatted("{}", below(5)); return;
      case 'v': text_ += "abc"[below(3)]; return;
      case 'g': text_ += formatted("g{}", below(2)); return;
      case 'f':
        return expand(defined_ == 0 ? "%n" : formatted("%n %% f{}", below(defined_)), depth);
      case 'n': return choose({11, kNumbers}, depth);
      case 'c': return choose({4, kConditions}, depth);
      case 'l': return choose({4, kLists}, depth);
      case 's': return choose({3, kStrings}, depth);
      case 'x': return choose({4, kAnything}, depth);
      case 'q': return choose({3, kQuotes}, depth);
      default: return choose({3, kStatements}, depth);
    }
  }

  void choose(const Kind& kind, int depth) {
    random_.generateGroup([&] {
      expand(kind.rules[random_.drawKind(depth <= 0 ? kind.leafCount : kind.rules.size())],
             depth - 1);
    });
  }

  harness::RandomSource& random_;
  std::vector<RandomStep> steps_;
  std::string text_;
  int defined_ = 0;
};

}  // namespace

std::vector<RandomStep> generateProgram(harness::RandomSource& random) {
  return Generator(random).program();
}

}  // namespace hotglass::omega
