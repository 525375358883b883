// A formula as its tree in post-order, which is also a program for a machine with one stack.
//
//   d = x - 1; d < 0 ? 0 : d    =>    x 1 Subtract  d 0 Less  Then 0  Else d  Choose
//
// A named value stays where it was computed, at the bottom of the stack. The result is the top.
// The results of a list are the top values, in order.
//
// A comparison chain leaves its operands on the stack and reads them as it reads named values:
//
//   a < b < c    =>    a b  Named(a) Named(b) Less  Then Named(b) c Less And  KeepLast
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lang/formula/math/functions.h"
#include "lang/formula/syntax/scope.h"
#include "lang/formula/vm/fallback_stack.h"
#include "support/source.h"

namespace hotglass::formula {

// A marker makes the operand after it lazy. Where it skips that operand's code, it pushes a dummy
// that the operator is sure to ignore. Every other instruction pops its inputs and pushes a result.
// clang-format off
#define HOTGLASS_FORMULA_OPS(X)                                                                   \
  /* name       inputs     the instruction's operand */                                           \
  X(Constant,     0)    /* An index into Program::constants. */                                   \
  X(Variable,     0)    /* An index into the row. */                                              \
  X(Named,        0)    /* A position on the stack. */                                            \
  X(Negate,       1)                                                                              \
  X(Not,          1)                                                                              \
  X(Abs,          1)                                                                              \
  X(Complement,   1)    /* For integers. */                                                       \
  X(IncrementBits, 1)   /* For doubles, whose bits it treats as an integer. */                    \
  X(DecrementBits, 1)                                                                             \
  X(WholePower,   1)    /* The exponent. */                                                       \
  X(Add,          2)                                                                              \
  X(Subtract,     2)                                                                              \
  X(Multiply,     2)                                                                              \
  X(Divide,       2)                                                                              \
  X(Remainder,    2)                                                                              \
  X(Power,        2)                                                                              \
  X(Min,          2)                                                                              \
  X(Max,          2)                                                                              \
  X(CopySign,     2)    /* For doubles. A NaN counts as positive. */                              \
  X(BitAnd,       2)    /* For integers and truth values. */                                      \
  X(BitOr,        2)                                                                              \
  X(ShiftLeft,    2)    /* For integers. */                                                       \
  X(ShiftRight,   2)                                                                              \
  X(Diff,         2)    /* The second is a variable. simplify() replaces it. */                   \
  X(MultiplyUnlessZero, 2) /* 0 if the first input is, whatever the second. */                    \
  X(DivideUnlessZero,   2)                                                                        \
  X(Less,         2)                                                                              \
  X(LessEqual,    2)                                                                              \
  X(Greater,      2)                                                                              \
  X(GreaterEqual, 2)                                                                              \
  X(Equal,        2)                                                                              \
  X(NotEqual,     2)                                                                              \
  X(And,          2)    /* a Then b And */                                                        \
  X(Or,           2)    /* a Otherwise b Or */                                                    \
  X(Choose,       3)    /* a Then b Else c Choose */                                              \
  X(KeepLast,     0)    /* How many inputs precede the last, which is the result. */              \
  X(Maths,        0)    /* A MathFunction, which says how many inputs there are. */               \
  X(Host,         0)    /* An index into Program::calls, likewise. */                             \
                                                                                                  \
  /* The markers. Their operand is the index of the first instruction that they do not skip. */   \
  X(Then,         0)    /* Skips if the top value is false. */                                    \
  X(Otherwise,    0)    /* Skips if it is true. */                                                \
  X(Else,         0)    /* Skips if the value below it is true. */
// clang-format on

enum class Op : std::uint8_t {
#define X(name, inputs) name,
  HOTGLASS_FORMULA_OPS(X)
#undef X
};

constexpr bool isMarker(Op op) { return op == Op::Then || op == Op::Otherwise || op == Op::Else; }

constexpr bool endsLazyOperand(Op op) {
  return op == Op::Else || op == Op::Choose || op == Op::And || op == Op::Or;
}

// Programs are kept for as long as their formulas, so an instruction is small.
struct Instruction {
  Op op : 8;
  std::int32_t operand : 24;
  std::uint32_t offset;  // Of its token in the text.
};
static_assert(sizeof(Instruction) == 8);

// The limits of a formula. The first two keep operands in range.
inline constexpr std::size_t kMaxInstructions = 8'000'000;
inline constexpr std::size_t kMaxVariables = 8'000'000;
inline constexpr std::size_t kMaxNesting = 10'000;

// The interpreter keeps up to this many values on the thread's stack.
inline constexpr std::size_t kMaxInlineStackDepth = 256;

// A constant whole exponent up to this size means repeated multiplication.
inline constexpr int kMaxWholePower = 16;

// The variables in the order of their values, with all of the names in one allocation.
class Variables {
 public:
  void reserve(std::size_t count) { entries_.reserve(count); }
  void add(std::string_view name) {
    entries_.push_back({static_cast<std::uint32_t>(names_.size()), false});
    names_.append(name).push_back('\0');
  }
  void markUsed(std::size_t index) {
    usedCount_ += isUsed(index) ? 0 : 1;
    entries_[index].isUsed = true;
  }

  std::size_t size() const { return entries_.size(); }
  const char* nameOf(std::size_t index) const { return &names_[entries_[index].nameStart]; }
  bool isUsed(std::size_t index) const { return entries_[index].isUsed; }

  // The indices of those that the formula mentions.
  std::vector<std::uint32_t> used() const;
  std::size_t usedCount() const { return usedCount_; }

 private:
  struct Entry {
    std::uint32_t nameStart : 31;
    bool isUsed : 1;
  };

  std::string names_;
  std::vector<Entry> entries_;
  std::size_t usedCount_ = 0;
};

struct HostCall {
  HostFunction function;
  std::string name;
};

// What expandDerivatives() needs from the parser.
struct DerivativeRequest {
  // The indices of calls are into Program::calls.
  struct HostPartial {
    int callIndex;
    std::size_t argumentIndex;
    int derivativeCallIndex;
  };

  std::shared_ptr<const Source> source;
  std::uint32_t offset = 0;  // Of the token that an error about size points at.
  std::vector<int> jacobianVariables;
  std::vector<HostPartial> hostPartials;
};

struct Program {
  Domain domain = Domain::Doubles;
  MathLibrary mathLibrary = MathLibrary::C;  // For constant folding and for every tier.
  bool hasResultList = false;
  std::uint32_t resultCount = 1;
  std::uint32_t stackDepth = 0;
  std::vector<Instruction> code;
  std::vector<Word> constants;
  std::vector<HostCall> calls;
  Variables variables;
  std::unique_ptr<DerivativeRequest> derivativeRequest;  // Null once simplified.
  std::unique_ptr<FallbackStack> fallbackStack;  // Null unless stackDepth > kMaxInlineStackDepth.

  std::size_t inputCount(Instruction instruction) const;

  // One instruction, for a listing.
  std::string describe(Instruction instruction) const;
};

// The value as the command prints it: the fewest digits that read back the same.
std::string formatNumber(Domain domain, Word value);

}  // namespace hotglass::formula
