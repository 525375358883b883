#include "tests/support/forth/random_forth.h"

#include <utility>

#include "support/format.h"

namespace hotglass::forth {

// Calls use fuel, and running out throws. What a fault leaves on the stacks is unspecified, and
// in Gforth what any throw leaves, so that is scrubbed. V3 and the pointer P are aliases of cells
// in ROW. A cell that may hold an address is reduced to its page offset.
constexpr std::string_view kRandomPrelude = R"(
variable fuel  variable v0  variable v1  3 value v2  fvariable fv  0e fv f!
create row 80 cells allot  row 80 cells erase  row 9 cells + constant v3
create frow 64 floats allot  frow 64 floats erase  row value p
: burn  fuel @ 0< if 99 throw then -1 fuel +! ;
: slot  15 and cells row + ;
: byte  63 and row + ;
: either  1 and if v0 else v1 then ;
: table  create , , , , does> swap 3 and cells + @ ;
: adder  create , does> @ + ;  7 adder add7
: now-xor  does> @ xor ;
: now-sub  does> @ - ;
: ?return  if r> drop then ;
: ?zero  dup 3 and 0= if 0 rdrop exit then 1+ ;
: bail  2* rdrop ;
: leave2  r> drop r> drop ;
: via  leave2 ;
: yield  r> r> swap >r >r ;
: later  1+ yield 3 * ;
: maybe  dup 1 and if true else drop false then ;
: dig  r> r> r> >r >r >r dup 3 and 0= throw ;
: sink  { w^ t } t @ dup 3 and 0= throw ;
: shield  { w^ t } t t @ ['] dig catch nip  t @ ['] sink catch nip + swap @ + t @ xor ;
' catch value catcher
defer d0  ' 1+ is d0  defer d1
' negate ' 2* ' add7 ' invert table unary
' drop ' dup ' add7 ' swap table uneven
' 2/ ' abs ' 1- ' 0= table unary'
: wide  dup 4 and if unary else unary' then ;
: f>n  64e f* f>s ;
: sum  0 begin depth 1 > while 31 * + repeat  begin fdepth while 31 * f>n + repeat ;
: page-offset  4095 and ;
: hash-items  0 begin depth 1 > while 31 * swap page-offset + repeat sum ;
: hash-cells  0 -rot ?do 31 * i @ page-offset + 8 +loop ;
false value prints-thrown-items  false value is-second-half
: scrub  33 emit dup . -9 <> prints-thrown-items and >r depth . fdepth .
  hash-items r> if . else drop then 1 2 3 4 5 ;
row 4 cells + value saved-sp  frow value saved-fp  row value saved-rp  0 value unwind-rp
: save-pointers  sp@ to saved-sp  fp@ to saved-fp ;
: fetch-saved  saved-sp @ page-offset ;
: store-saved  saved-sp ! ;
: add-to-caller-item  rp@ cell+ +! ;
: skip-cell  1 rp@ +! ;
: unwind  unwind-rp rp! ;
: exit-by-unwinding  rp@ to unwind-rp  1+ 5 >r unwind rdrop 2* ;
: report  ?dup if scrub then sum . v0 @ . v1 @ . v2 . fv f@ f>n .
  0 80 0 do 31 * row i cells + @ + frow i 63 and floats + f@ f>n + loop . cr ;
)";

namespace {

struct Depths {
  int cells = 0;
  int floats = 0;
};

struct Phrase {
  std::string_view text;
  int in = 0;
  int out = 0;
  int floatsIn = 0;
  int floatsOut = 0;
};

// clang-format off
constexpr Phrase kArithmetic[] = {
    {"dup", 1, 2}, {"drop", 1, 0}, {"swap", 2, 2}, {"over", 2, 3}, {"rot", 3, 3}, {"nip", 2, 1},
    {"tuck", 2, 3}, {"2dup", 2, 4}, {"2swap", 4, 4}, {"2 pick", 3, 4}, {"3 roll", 4, 4},
    {"-rot", 3, 3}, {"2over", 4, 6}, {"2>r 2r@ 2r>", 2, 4},
    {"+", 2, 1}, {"-", 2, 1}, {"*", 2, 1}, {"and", 2, 1}, {"or", 2, 1}, {"xor", 2, 1},
    {"min", 2, 1}, {"max", 2, 1}, {"umin", 2, 1}, {"abs", 1, 1}, {"1+", 1, 1}, {"1-", 1, 1},
    {"2/", 1, 1}, {"2*", 1, 1}, {"invert", 1, 1}, {"negate", 1, 1}, {"255 and", 1, 1},
    {"63 and lshift", 2, 1}, {"63 and rshift", 2, 1}, {"63 and arshift", 2, 1}, {"5 rshift", 1, 1},
    {"<", 2, 1}, {"=", 2, 1}, {"u<", 2, 1}, {">", 2, 1}, {"<>", 2, 1}, {"<=", 2, 1}, {"u>", 2, 1},
    {"0=", 1, 1}, {"0<", 1, 1}, {"0>", 1, 1}, {"within", 3, 1}, {"7 /", 1, 1}, {"-8 mod", 1, 1},
    {"16 /mod", 1, 2}, {"1 or /", 2, 1}, {"1 or mod", 2, 1}, {"1000003 mod", 1, 1},
    {"-3 /s", 1, 1}, {"8 mods", 1, 1}, {"10 u/mod", 1, 2}, {"um*", 2, 2}, {"m*", 2, 2},
    {"d+", 4, 2}, {"d-", 4, 2}, {"d<", 4, 1}, {"dnegate", 2, 2}, {"d2/", 2, 2}, {"3 7 */", 1, 1},
    {"0 1000 um/mod", 1, 2}, {"s>d 9 sm/rem", 1, 2}, {"s>d -9 fm/mod", 1, 2}, {"add7", 1, 1},
    {"63 and rol", 2, 1}, {"13 ror", 1, 1}, {"dup 7 lshift swap 57 rshift or", 1, 1},
    {"dup 1 and ?dup if + then", 1, 1}, {"dup 3 and ?dup 0= if 5 then xor", 1, 1},
    {"maybe if 1+ else 4 then", 1, 1}, {"2dup > if swap then", 2, 2},
};

constexpr Phrase kMemory[] = {
    {"v0 @", 0, 1}, {"v0 !", 1, 0}, {"v1 +!", 1, 0}, {"v1 @", 0, 1}, {"v2", 0, 1}, {"to v2", 1, 0},
    {"v3 @", 0, 1}, {"v3 +!", 1, 0}, {"v3 c!", 1, 0}, {"v0 1+ c!", 1, 0}, {"v0 2 + sw@", 0, 1},
    {"['] v2 >body !", 1, 0}, {"either !", 2, 0}, {"either @", 1, 1}, {"slot @", 1, 1},
    {"slot !", 2, 0}, {"slot +!", 2, 0}, {"slot 2@", 1, 2}, {"slot 2!", 3, 0}, {"slot to p", 1, 0},
    {"p @", 0, 1}, {"p !", 1, 0}, {"byte c@", 1, 1}, {"byte c!", 2, 0}, {"byte uw@", 1, 1},
    {"byte sl@", 1, 1}, {"byte ul@", 1, 1}, {"byte w!", 2, 0}, {"byte l!", 2, 0}, {"byte @", 1, 1},
    {"byte 3 slot 5 move", 1, 0}, {"byte v3 11 cmove", 1, 0}, {"byte 20 rot fill", 2, 0},
    {"byte 4 0 slot 4 compare", 1, 1}, {"d0", 1, 1}, {"d1", 1, 1}, {"unary execute", 2, 1},
    {"wide execute", 2, 1}, {"wide is d0", 1, 0},
    {"unary is d0", 1, 0}, {"7 and 0= if now-xor then", 1, 0}, {"7 and 3 = if now-sub then", 1, 0},
};

constexpr Phrase kFloats[] = {
    {"s>f", 1, 0, 0, 1}, {"f>n", 0, 1, 1, 0}, {"f+", 0, 0, 2, 1}, {"f-", 0, 0, 2, 1},
    {"f*", 0, 0, 2, 1}, {"f/", 0, 0, 2, 1}, {"2e f/", 0, 0, 1, 1}, {"fdup", 0, 0, 1, 2},
    {"fswap", 0, 0, 2, 2}, {"fover", 0, 0, 2, 3}, {"frot", 0, 0, 3, 3}, {"fdrop", 0, 0, 1, 0},
    {"fnegate", 0, 0, 1, 1}, {"fabs fsqrt", 0, 0, 1, 1}, {"floor", 0, 0, 1, 1},
    {"fround", 0, 0, 1, 1}, {"f<", 0, 1, 2, 0}, {"f=", 0, 1, 2, 0}, {"f0<", 0, 1, 1, 0},
    {"f<=", 0, 1, 2, 0}, {"fv f@", 0, 0, 0, 1}, {"fv f!", 0, 0, 1, 0}, {"fatan", 0, 0, 1, 1},
    {"1 fpick", 0, 0, 2, 3}, {"fatan2", 0, 0, 2, 1},
};

// For a loop whose index is from 0 to 62.
constexpr Phrase kByIndex[] = {
    {"row i cells + @", 0, 1}, {"row i cells + !", 1, 0}, {"row i 1+ cells + @", 0, 1},
    {"row i cells + cell+ +!", 1, 0}, {"p i cells + @", 0, 1}, {"p i cells + !", 1, 0},
    {"row i + c@", 0, 1}, {"p i + c!", 1, 0}, {"row 62 i - cells + @", 0, 1},
    {"row i 4 * + l!", 1, 0}, {"frow i floats + f@", 0, 0, 0, 1}, {"frow i floats + f!", 0, 0, 1, 0},
    {"frow i 1+ floats + f@ f+", 0, 0, 1, 1},
};

constexpr Phrase kByAddress[] = {
    {"i @", 0, 1}, {"i !", 1, 0}, {"i +!", 1, 0}, {"i c@", 0, 1}, {"i c!", 1, 0}, {"i v3 =", 0, 1}};

constexpr Phrase kOnLocals[] = {
    {"to a", 1, 0}, {"a + to b", 1, 0}, {"x", 0, 0, 0, 1}, {"to x", 0, 0, 1, 0}};

constexpr Phrase kIrregular[] = {
    {"?dup", 1, 1}, {"maybe", 1, 1}, {"depth", 0, 1}, {"3 and pick", 4, 4}, {"3 and roll", 5, 4},
    {"uneven execute", 3, 2}, {"/", 2, 1}, {"3 and mod", 2, 1}, {"um/mod", 3, 2},
    {"7 and 0= if 5 throw then", 1, 0}, {"15 and 0= throw", 1, 0}, {"1 and if drop then", 2, 1},
    {"3 and 0 ?do i loop", 1, 0}, {"s>f", 1, 0}, {"fdepth if f>n v0 +! then", 0, 0},
    {"31 and 0= if 0 @ drop then", 1, 0}, {"15 and 0<> v0 and @", 1, 1},
    {"15 and 0<> v3 and !", 2, 0}, {"3 and 0<> v1 and dup if @ then", 1, 1},
    {"3 and >r ['] r> execute", 1, 1}, {"dup 0 pick +", 1, 2}, {"2drop 2drop", 0, 0},
    {"7 and 0<> v0 and ['] @ catch nip", 1, 1}, {"dig", 1, 1}, {"shield", 1, 1},
    {"['] dig catcher execute nip", 1, 1}, {"['] dig catch nip", 1, 1},
};

// Only where the definition has nothing on the return stack, and no locals.
constexpr Phrase kReturnTricks[] = {
    {"3 and 0= ?return", 1, 0}, {"later", 1, 1}, {"?zero", 1, 1}, {"1 and if bail then", 2, 1},
    {"7 and 0= if via then", 1, 0},
    {"1 and if ['] later else ['] 1+ then execute", 2, 1},
    {"3 and 0= ['] ?return is d0 d0 ['] 1- is d0", 1, 0}, {"3 and 0= if exit then", 1, 0},
};

// These reach both items and the unused cells beyond them.
constexpr Phrase kByStackAddress[] = {
    {"is-second-half if save-pointers then"}, {"fetch-saved", 0, 1}, {"store-saved", 1, 0},
    {"save-pointers"}, {"saved-sp +!", 1, 0}, {"saved-fp f@", 0, 0, 0, 1},
    {"saved-fp f!", 0, 0, 1, 0}, {"['] fetch-saved execute", 0, 1}, {"v0 saved-sp 8 move"},
    {"saved-sp dup 16 - hash-cells", 0, 1}, {"sp@ 24 - @ page-offset", 0, 1},
    {"sp@ 80 - sp@ swap hash-cells", 0, 1}, {"sp@ cell+ !", 2, 1}, {"3 sp@ 16 + +!", 2, 2},
    {"sp@ >r dup drop 5 r> !", 1, 1}, {"sp@ >r 2drop r> sp!", 2, 2}, {"sp@ cell+ sp!", 1, 0},
    {"sp@ 16 - sp! page-offset swap page-offset", 0, 2}, {"sp@ 3 erase", 1, 1},
    {"sp@ 8 v0 8 compare", 1, 2}, {"sp0 @ 8 - @ page-offset", 0, 1}, {"sp0 @ 8 - +!", 2, 1},
    {"sp0 @ sp@ -", 0, 1}, {"['] sp@ execute @ page-offset", 1, 2}, {"fp@ f@", 0, 0, 1, 2},
    {"fp@ 16 - f@", 0, 0, 0, 1}, {"fp@ float+ f!", 0, 0, 2, 1}, {"fp0 @ 8 - f@", 0, 0, 0, 1},
    {"fp@ fdrop fp!", 0, 0, 1, 1}, {"fp@ 8 - fp!", 0, 0, 0, 1},
};

constexpr Phrase kByReturnStackAddress[] = {
    {"is-second-half if rp@ to saved-rp then"}, {"saved-rp @ page-offset", 0, 1},
    {"rp@ to saved-rp"}, {"rp0 @ rp@ -", 0, 1}, {"rp0 @ rp@ hash-cells", 0, 1},
    {"rp@ rp@ 80 - hash-cells", 0, 1}, {">r 7 rp@ +! r>", 1, 1}, {">r add-to-caller-item r>", 2, 1},
    {">r ['] add-to-caller-item execute r>", 2, 1}, {"skip-cell 1+", 1, 1}, {"rp@ 7 >r rp! 0 >r rdrop"},
    {"exit-by-unwinding", 1, 1}, {"['] rp@ execute rp@ -", 0, 1},
    {"3 0 do i 1 = if 2 rp@ ! then 1+ loop", 1, 1},
};

enum class Index : std::uint8_t { Number, Small, Address };

struct Loop {
  std::string_view open;  // Takes one cell.
  std::string_view close;
  Index index = Index::Number;
};

constexpr Loop kShortLoops[] = {
    {"7 and 0 ?do", "loop", Index::Small}, {"3 and 9 swap do", "2 +loop", Index::Small},
    {"drop 4 0 do", "loop", Index::Small}, {"3 and for", "next", Index::Small},
    {"7 and -2 swap do", "-3 +loop"}, {"7 and 0 swap do", "v2 1 and invert +loop", Index::Small},
    {"7 and 1+ 0 do", "v2 3 and 1+ +loop", Index::Small}, {"dup 3 + swap do", "loop"},
    {"dup 5 - swap do", "-2 +loop"}, {"7 and 3 - -1 +do", "loop"}, {"7 and 2 swap -do", "2 -loop"},
    {"0 do", "4611686018427387904 +loop"}, {"either 8 bounds do", "8 +loop", Index::Address},
    {"slot 24 bounds do", "8 +loop", Index::Address},
};

constexpr Loop kLongLoops[] = {
    {"31 and 9 + 0 do", "loop", Index::Small}, {"drop 37 0 do", "loop", Index::Small},
    {"15 and 62 swap do", "3 +loop", Index::Small}, {"15 and 40 do", "-1 +loop", Index::Small},
    {"slot 33 cells bounds do", "8 +loop", Index::Address},
    {"byte 41 bounds do", "loop", Index::Address},
};
// clang-format on

class Generator {
 public:
  Generator(harness::RandomSource& random, RandomOptions options)
      : random_(random),
        options_(options),
        irregularity_(random.chooseAmong({0, 0, 4, 8, 14})),
        floatShare_(random.chooseAmong({0, 0, 8, 20})),
        // The text interpreter leaves addresses in unused cells whose page offsets vary.
        stackAddressShare_(
            options.isPortable || options.interprets ? 0 : random.chooseAmong({0, 0, 0, 5, 15})),
        takesReturnStackAddress_(random.drawOneIn(2)) {}

  std::string stage(int definitions) {
    random_.generateRepeated(definitions - 1, [&] { define(); });
    random_.generateGroup([&] { define(); });
    const int roundCount = random_.drawOneIn(50) ? 200 : random_.chooseAmong({1, 6, 12, 12, 24});
    if (!options_.isPortable) text_ += "true to prints-thrown-items\n";
    // The frames in between are for the tricks that leave their callers. DOES> changes the last
    // word.
    text_ += formatted(
        ": inner w{} 1 ; : outer inner 2 ; : guarded outer 3 ;\n"
        ": drive {} 0 do i {} > to is-second-half 60 fuel !"
        " i 5 * i 1 and i 9 - i i * i s>f -2.5e"
        " ['] guarded catch report loop ;\n"
        "5 adder late  ' late is d1\n",
        words_.size() - 1, roundCount, roundCount / 2);
    return std::exchange(text_, {});
  }

  // The second and third stages define different words at the same addresses.
  std::vector<std::string> stages() {
    std::vector<std::string> all{stage(1 + random_.drawBelow(4))};
    if (!options_.interprets) return all;
    random_.generateOptional([&] {
      all.push_back("marker discard\n" + stage(1));
      words_.pop_back();
      all.push_back("discard\n" + stage(1));
    });
    return all;
  }

 private:
  struct Definition {
    Depths in;
    Depths out;
  };

  void add(std::string_view words) { (text_ += words) += ' '; }

  bool mayPushIndex(std::size_t outward) const {
    return outward < loops_.size() && loops_.rbegin()[outward] != Index::Address;
  }

  void pushValue() {
    const int kind = random_.drawBelow(6);
    if (kind == 1 && depths_.cells > 0) {
      add("dup");
    } else if (kind == 2 && hasLocals_) {
      add(random_.chooseAmong({"a", "b"}));
    } else if (kind == 3 && mayPushIndex(1)) {
      add("j");
    } else if (kind >= 3 && mayPushIndex(0)) {
      add("i");
    } else {
      add(kind == 5 ? "v1 @" : std::to_string(random_.drawInteger()));
    }
    ++depths_.cells;
  }

  void provide(Depths depths) {
    while (depths_.cells < depths.cells) random_.generateGroup([&] { pushValue(); });
    for (; depths_.floats < depths.floats; ++depths_.floats) {
      add(random_.chooseAmong({"1e", "fv f@", "v0 @ s>f", "-0.75e", "0e", "1e300"}));
    }
  }

  void use(const Phrase& phrase) {
    provide({phrase.in, phrase.floatsIn});
    add(phrase.text);
    depths_.cells += phrase.out - phrase.in;
    depths_.floats += phrase.floatsOut - phrase.floatsIn;
  }

  void adjustDepths(Depths depths) {
    while (depths_.cells > depths.cells) {
      use(depths_.cells > 1 ? Phrase{random_.chooseAmong({"+", "xor"}), 2, 1}
                            : Phrase{"v1 +!", 1, 0});
    }
    while (depths_.floats > depths.floats) {
      use(depths_.floats > 1 ? Phrase{"f+", 0, 0, 2, 1} : Phrase{"fv f!", 0, 0, 1, 0});
    }
    provide(depths);
  }

  // Leaves the stacks as deep as it found them, unless something irregular happens.
  void block() {
    const Depths depths = depths_;
    ++nesting_;
    random_.generateGroup(
        [&] { random_.generateRepeated(1 + random_.drawBelow(4), [&] { statement(); }); });
    --nesting_;
    adjustDepths(depths);
  }

  void blockAboveReturnItem(const Phrase& before, std::string_view after) {
    use(before);
    const std::vector<Index> loops = std::exchange(loops_, {});
    ++returnItems_;
    block();
    --returnItems_;
    loops_ = loops;
    add(after);
  }

  void generateCountedLoop() {
    const bool isLong = nesting_ == 0 && random_.drawOneIn(3);
    const Loop& loop =
        isLong ? random_.chooseElement(kLongLoops) : random_.chooseElement(kShortLoops);
    use({loop.open, 1, 0});
    loops_.push_back(loop.index);
    nesting_ += isLong ? 1 : 0;
    block();
    nesting_ -= isLong ? 1 : 0;
    if (loop.close != "next" && random_.drawOneIn(5)) {
      const Depths depths = depths_;
      pushValue();
      add("v0 @ + 7 and 0= if leave then");
      depths_ = depths;
    }
    loops_.pop_back();
    add(loop.close);
  }

  void leaveWord() {
    use({"7 and 0= if", 1, 0});
    const Depths depths = depths_;
    adjustDepths(current_.out);
    for (std::size_t i = 0; i < loops_.size(); ++i) add("unloop");
    add("exit then");
    depths_ = depths;
  }

  void selection() {
    use({"7 and case", 1, 0});
    int value = 0;
    random_.generateRepeated(1 + random_.drawBelow(5), [&] {
      add(formatted("{} of", value += random_.chooseAmong({1, 1, 2, 0})));
      nesting_ += 1;
      block();
      nesting_ -= 1;
      add("endof");
    });
    add("endcase");
  }

  void control() {
    switch (random_.drawKind(16)) {
      case 4: return blockAboveReturnItem({">r", 1}, "r> v0 +!");
      case 5: return blockAboveReturnItem({"3 and >r begin r@ while", 1}, "r> 1- >r repeat rdrop");
      case 6:
        return blockAboveReturnItem({"3 and 1+ >r r@ 1 and if begin 1 v1 +! [ 1 cs-roll ] then", 1},
                                    "r> 1- dup >r 0= until rdrop");
      case 7: return selection();
      case 8:
        if (returnItems_ == 0) leaveWord();
        return;
      case 9:
        // What a handler finds in the locals and on the stacks is unspecified.
        if (irregularity_ == 0 || hasLocals_) return;
        return blockAboveReturnItem({"try"}, "endtry-iferror scrub then");
      case 10 ... 15: return generateCountedLoop();
      default:
        use({random_.chooseAmong({"if", "1 and if", "0< if", "5 mod 0= if"}), 1, 0});
        block();
        random_.generateOptional([&] {
          if (random_.drawOneIn(3)) return;
          add("else");
          block();
        });
        add("then");
    }
  }

  void call(const std::string& text, const Definition& word) {
    use({text, word.in.cells, word.out.cells, word.in.floats, word.out.floats});
  }

  void callEarlierWord() {
    const int index = random_.drawBelow(words_.size());
    const std::string name = formatted("w{}", index);
    const int way = random_.drawBelow(100) >= 95 - irregularity_ * 3 ? random_.drawBelow(3) : -1;
    call(way == 0                           ? "['] " + name + " execute"
         : way == 1                         ? "['] " + name + " catch ?dup if scrub then"
         : way == 2 && !options_.isPortable ? "[: " + name + " ;] execute"
                                            : name,
         words_[index]);
  }

  void recurse() {
    use({"3 and 0= if", 1, 0});
    const Depths depths = depths_;
    call("recurse", current_);
    adjustDepths(depths);
    add("then");
  }

  void generateIrregularStatement() {
    if (options_.interprets && random_.drawOneIn(8)) return use({"s\" 1 +\" evaluate", 1, 1});
    const bool mayTrick = returnItems_ == 0 && loops_.empty() && !hasLocals_;
    use(mayTrick && random_.drawOneIn(3) ? random_.chooseElement(kReturnTricks)
                                         : random_.chooseElement(kIrregular));
  }

  void statement() {
    const int rarity = 99 - random_.drawBelow(100);
    if (rarity < irregularity_) return generateIrregularStatement();
    if (rarity < irregularity_ + floatShare_) return use(random_.chooseElement(kFloats));
    if (rarity < irregularity_ + floatShare_ + stackAddressShare_) {
      return use(takesReturnStackAddress_ && random_.drawOneIn(2)
                     ? random_.chooseElement(kByReturnStackAddress)
                     : random_.chooseElement(kByStackAddress));
    }
    const int kind = 99 - random_.drawBelow(100);
    if (kind < 24 && nesting_ < 3) return control();
    if (kind < 36 && !isLeaf_ && !words_.empty()) return callEarlierWord();
    if (kind < 38 && kind >= 36 && !isLeaf_) return recurse();
    if (kind < 43 && hasLocals_) return use(random_.chooseElement(kOnLocals));
    if (kind < 55 && !loops_.empty() && loops_.back() != Index::Number) {
      return use(loops_.back() == Index::Small ? random_.chooseElement(kByIndex)
                                               : random_.chooseElement(kByAddress));
    }
    if (kind >= 55 && kind < 62) return pushValue();
    use(random_.drawOneIn(3) ? random_.chooseElement(kMemory) : random_.chooseElement(kArithmetic));
  }

  Depths chooseDepths() {
    return {random_.drawBelow(4), floatShare_ > 0 ? random_.drawBelow(3) : 0};
  }

  void define() {
    current_ = {chooseDepths(), chooseDepths()};
    depths_ = current_.in;
    hasLocals_ = false;
    add(formatted(": w{}", words_.size()));
    if (random_.drawOneIn(4)) {
      use({"0.5e { a b f: x }", 2, 0});
      hasLocals_ = true;
    }
    isLeaf_ = words_.empty() && random_.drawBelow(3) != 2;
    if (!isLeaf_) add("burn");
    random_.generateRepeated(1 + random_.drawBelow(8), [&] { statement(); });
    if (hasLocals_) use({"a b - v1 +! x fv f!"});
    adjustDepths(current_.out);
    text_ += ";\n";
    words_.push_back(current_);
  }

  harness::RandomSource& random_;
  const RandomOptions options_;
  const int irregularity_;       // In percent of statements.
  const int floatShare_;         // In percent of statements.
  const int stackAddressShare_;  // In percent of statements.
  const bool takesReturnStackAddress_;
  std::string text_;
  std::vector<Definition> words_;
  Definition current_;
  Depths depths_;
  int nesting_ = 0;
  std::vector<Index> loops_;  // Those above any other item on the return stack.
  int returnItems_ = 0;
  bool hasLocals_ = false;
  bool isLeaf_ = false;
};

}  // namespace

std::vector<std::string> generateStages(harness::RandomSource& random, RandomOptions options) {
  return Generator(random, options).stages();
}

}  // namespace hotglass::forth
