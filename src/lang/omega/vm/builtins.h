// The built-in words. Each is declared once, here, for the interpreter and the compiler alike.
#pragma once

#include <cstdint>
#include <string_view>

#include "lang/omega/heap/value.h"

namespace hotglass::omega {

class Tab;

// Operands, deepest first:
//   a an integer   n likewise, in a word that "needs numbers"   i a small integer
//   s a string     l a quote     y a symbol     x anything
// A leading + marks a word that pops and checks them one at a time; the others count them, pop them
// all and then check them.
//
// Results: one of those letters, or nothing, for a word that touches only its operands and either
// fails before it has any effect or not at all. Compiled code calls such a word directly. Digits
// copy the operands at those positions, and * stands for any other behaviour.
//
// The interpreter itself carries out the words that have no function.
// clang-format off
#define HOTGLASS_OMEGA_BUILTINS(SHUFFLE, INTRINSIC, X)                   \
  SHUFFLE(Dup,            "dup",        "x",    "00")                    \
  SHUFFLE(Drop,           "drop",       "x",    "")                      \
  SHUFFLE(Swap,           "swap",       "xx",   "10")                    \
  SHUFFLE(Over,           "over",       "xx",   "010")                   \
  SHUFFLE(Nip,            "nip",        "xx",   "1")                     \
  SHUFFLE(Rot,            "rot",        "xxx",  "120")                   \
  SHUFFLE(Tuck,           "tuck",       "xx",   "101")                   \
  SHUFFLE(TwoDup,         "2dup",       "xx",   "0101")                  \
  X(Pick,                 "pick",       "i",    "*", pick)               \
  X(Depth,                "depth",      "",     "*", depth)              \
  X(Empty,                "empty",      "",     "*", empty)              \
                                                                         \
  X(Add,                  "+",          "nn",   "a", add)                \
  X(Subtract,             "-",          "nn",   "a", subtract)           \
  X(Multiply,             "*",          "nn",   "a", multiply)           \
  X(Divide,               "/",          "nn",   "a", divide)             \
  X(Mod,                  "mod",        "nn",   "a", modulo)             \
  X(Power,                "^",          "nn",   "a", power)              \
  X(Negate,               "neg",        "a",    "a", negate)             \
  X(Abs,                  "abs",        "a",    "a", absolute)           \
  X(Sqrt,                 "sqrt",       "a",    "a", squareRoot)         \
  X(Min,                  "min",        "+aa",  "a", minimum)            \
  X(Max,                  "max",        "+aa",  "a", maximum)            \
  X(Gcd,                  "gcd",        "+aa",  "a", greatestDivisor)    \
  X(Less,                 "<",          "nn",   "i", less)               \
  X(Greater,              ">",          "nn",   "i", greater)            \
  X(LessEqual,            "<=",         "nn",   "i", lessEqual)          \
  X(GreaterEqual,         ">=",         "nn",   "i", greaterEqual)       \
  X(Equal,                "=",          "xx",   "i", equal)              \
  X(Not,                  "not",        "a",    "i", logicalNot)         \
  X(And,                  "and",        "aa",   "i", logicalAnd)         \
  X(Or,                   "or",         "aa",   "i", logicalOr)          \
  INTRINSIC(BitAnd,       "&",          "+ii",  "i")                     \
  INTRINSIC(BitOr,        "|",          "+ii",  "i")                     \
  INTRINSIC(BitXor,       "xor",        "+ii",  "i")                     \
  INTRINSIC(ShiftLeft,    "<<",         "+ii",  "i")                     \
  INTRINSIC(ShiftRight,   ">>",         "+ii",  "i")                     \
  X(Invert,               "~",          "i",    "i", invert)             \
  X(Rand,                 "rand",       "i",    "i", random)             \
                                                                         \
  INTRINSIC(Do,           "do",         "x",    "*")                     \
  INTRINSIC(If,           "if",         "axx",  "*")                     \
  INTRINSIC(When,         "when",       "ax",   "*")                     \
  INTRINSIC(Unless,       "unless",     "ax",   "*")                     \
  INTRINSIC(Times,        "times",      "ax",   "*")                     \
  INTRINSIC(For,          "for",        "+iix", "*")                     \
  INTRINSIC(While,        "while",      "xx",   "*")                     \
  INTRINSIC(Each,         "each",       "xx",   "*")                     \
  INTRINSIC(Map,          "map",        "lx",   "*")                     \
  INTRINSIC(Filter,       "filter",     "lx",   "*")                     \
  INTRINSIC(Eval,         "eval",       "s",    "*")                     \
  INTRINSIC(Fail,         "fail",       "s",    "*")                     \
  INTRINSIC(Try,          "try",        "x",    "*")                     \
                                                                         \
  X(Range,                "range",      "+ii",  "l", range)              \
  X(List,                 "list",       "i",    "*", list)               \
  X(Spread,               "spread",     "l",    "*", spread)             \
  X(Append,               "append",     "lx",   "l", append)             \
  X(First,                "first",      "l",    "x", first)              \
  X(Last,                 "last",       "l",    "x", last)               \
  X(Rest,                 "rest",       "l",    "l", rest)               \
  X(Index,                "index",      "lx",   "i", index)              \
  X(Has,                  "has",        "lx",   "i", has)                \
  X(Sort,                 "sort",       "l",    "l", sort)               \
  X(Length,               "len",        "x",    "i", length)             \
  X(At,                   "at",         "+xi",  "x", at)                 \
  X(Cat,                  "cat",        "xx",   "x", concatenate)        \
  X(Reverse,              "reverse",    "x",    "x", reverse)            \
                                                                         \
  X(Str,                  "str",        "+x",   "s", toString)           \
  X(Type,                 "type",       "+x",   "s", type)               \
  X(Hex,                  "hex",        "+i",   "s", hex)                \
  X(Chr,                  "chr",        "+i",   "s", character)          \
  X(ToNumber,             ">num",       "+s",   "a", toNumber)           \
  X(Slice,                "slice",      "+sii", "s", slice)              \
  X(Pad,                  "pad",        "+si",  "s", pad)                \
  X(Find,                 "find",       "+ss",  "i", find)               \
  X(Starts,               "starts?",    "+ss",  "i", startsWith)         \
  X(Ends,                 "ends?",      "+ss",  "i", endsWith)           \
  X(Split,                "split",      "+ss",  "l", split)              \
  X(Join,                 "join",       "+ls",  "s", join)               \
  X(Replace,              "replace",    "+sss", "s", replace)            \
  X(Upper,                "upper",      "+s",   "s", upper)              \
  X(Lower,                "lower",      "+s",   "s", lower)              \
  X(Trim,                 "trim",       "+s",   "s", trim)               \
                                                                         \
  X(ToSymbol,             ">sym",       "s",    "y", toSymbol)           \
  X(Get,                  "get",        "y",    "x", get)                \
  X(IsDefined,            "defined?",   "y",    "i", isDefined)          \
  X(Forget,               "forget",     "y",    "*", forget)             \
  X(See,                  "see",        "y",    "*", see)                \
  X(Words,                "words",      "",     "*", listWords)          \
  X(Back,                 "back",       "",     "*", back)               \
  X(Redo,                 "redo",       "",     "*", redo)               \
  X(SetUnit,              "unit!",      "+ss",  "*", setUnit)            \
  X(Rebuild,              "rebuild",    "",     "*", rebuild)            \
  X(MyTab,                "mytab",      "",     "i", myTab)              \
  X(TabStart,             "tab-start",  "l",    "*", startTab)           \
  X(TabWait,              "tab-wait",   "i",    "*", waitForTab)         \
                                                                         \
  X(Print,                ".",          "x",    "",  print)              \
  X(Write,                "write",      "x",    "",  write)              \
  X(Say,                  "say",        "x",    "",  say)                \
  X(Emit,                 "emit",       "i",    "",  emit)               \
  X(Newline,              "nl",         "",     "",  newline)            \
  X(Color,                "color",      "i",    "",  ignoreColor)        \
  X(Title,                "title",      "s",    "",  ignoreTitle)        \
  X(Arguments,            "args",       "",     "l", arguments)          \
  X(ReadLine,             "read-line",  "",     "*", readLine)           \
  X(ReadAll,              "read-all",   "",     "*", readAll)            \
  X(ReadFile,             "read-file",  "s",    "*", loadFile)           \
  X(WriteFile,            "write-file", "ss",   "*", saveFile)           \
  X(Ticks,                "ticks",      "",     "i", ticks)              \
  X(Hz,                   "hz",         "",     "i", ticksPerSecond)     \
  X(Sleep,                "sleep",      "i",    "*", sleep)              \
  X(Rdtsc,                "rdtsc",      "",     "i", cycles)             \
  X(Time,                 "time",       "",     "*", dateAndTime)        \
  X(TimeIt,               "timeit",     "x",    "*", timeIt)             \
                                                                         \
  X(Jit,                  "jit",        "",     "*", jitStatus)          \
  X(JitOn,                "jit-on",     "",     "*", jitOn)              \
  X(JitOff,               "jit-off",    "",     "*", jitOff)             \
  X(Compile,              "compile",    "y",    "*", compile)            \
  X(Addr,                 "addr",       "y",    "*", address)            \
  X(Dis,                  "dis",        "ii",   "*", showInstructions)   \
  X(Disr,                 "disr",       "ii",   "*", showBytes)          \
  X(JitDis,               "jitdis",     "y",    "*", showCode)           \
  X(Xray,                 "xray",       "y",    "*", xray)               \
  X(Bench,                "bench",      "x",    "*", bench)
// clang-format on

// A built-in's number is also that of its name.
enum class Builtin : std::uint8_t {
#define X(id, ...) id,
  HOTGLASS_OMEGA_BUILTINS(X, X, X)
#undef X
};

inline constexpr std::size_t kMaxOperands = 3;
inline constexpr std::int64_t kMaxRange = 100'000'000;

// The operands have been checked and popped.
using Operands = const Value*;
using WordFunction = Value (*)(Tab& tab, Operands operands);

// What the function of a word returns if the table gives it no single result.
inline constexpr Value kNothing = Value::small(0);

namespace words {
#define NONE(...)
#define X(id, name, operands, results, function) Value function(Tab&, Operands);
HOTGLASS_OMEGA_BUILTINS(NONE, NONE, X)
#undef X
#undef NONE
}  // namespace words

struct BuiltinInfo {
  constexpr BuiltinInfo(std::string_view name, std::string_view operands, std::string_view results,
                        WordFunction function = nullptr)
      : name(name),
        checksInTurn(operands.starts_with('+')),
        operands(operands.substr(checksInTurn ? 1 : 0)),
        results(results),
        function(function) {}

  constexpr bool isContained() const { return results.empty() || results[0] != '*'; }

  std::string_view name;
  bool checksInTurn;
  std::string_view operands;
  std::string_view results;
  WordFunction function;
};

inline constexpr BuiltinInfo kBuiltins[] = {
#define PLAIN(id, name, operands, results) {name, operands, results},
#define X(id, name, operands, results, function) {name, operands, results, words::function},
    HOTGLASS_OMEGA_BUILTINS(PLAIN, PLAIN, X)
#undef X
#undef PLAIN
};

constexpr const BuiltinInfo& infoOf(Builtin word) { return kBuiltins[static_cast<int>(word)]; }
constexpr int operandCount(Builtin word) { return static_cast<int>(infoOf(word).operands.size()); }
constexpr bool isShuffle(Builtin word) { return word <= Builtin::TwoDup; }

// The one tag that a letter of the table allows, or Unbound.
constexpr Tag tagOfLetter(char letter) {
  switch (letter) {
    case 'i': return Tag::Small;
    case 's': return Tag::String;
    case 'l': return Tag::Quote;
    case 'y': return Tag::Symbol;
    default: return Tag::Unbound;
  }
}

constexpr bool fitsLetter(Tag tag, char letter) {
  if (letter == 'a' || letter == 'n') return isInteger(tag);
  return letter == 'x' || tag == tagOfLetter(letter);
}

}  // namespace hotglass::omega
