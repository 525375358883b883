// What the inline operations of ops.h mean, written once for a machine M that either executes them
// or emits IR. Nothing here may branch on a value of the program.
//
// A machine has the types Cell (with + - * & | ^ and negation, all wrapping) and Float (with
// + - * / and negation), both default-constructible, and the methods that executor.h lists.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "hotglass/engine/opcode.hpp"
#include "lang/forth/vm/ops.h"

namespace hotglass::forth {

enum class Division : std::uint8_t { Floored, Truncated, Unsigned };

using UnaryMaths = double (*)(double);
using BinaryMaths = double (*)(double, double);

// Brings the item at `depth` to the top of a real stack.
inline void rollStack(Cell* top, Cell depth) {
  Cell carried = top[depth];
  for (Cell i = 0; i <= depth; ++i) std::swap(carried, top[i]);
}

namespace primitives {

using enum ir::Condition;
using enum ir::Width;

enum class Wanted : std::uint8_t { Quotient, Remainder, Both };

// Takes `count` cells, numbered from the deepest, and leaves those named.
template <int count, int... results, class M>
[[gnu::always_inline]] inline void shuffle(M& m) {
  [[maybe_unused]] std::array<typename M::Cell, count> items;
#pragma GCC unroll 4
  for (int i = count - 1; i >= 0; --i) items[i] = m.pop();
  (m.push(items[results]), ...);
}

template <int count, int... results, class M>
[[gnu::always_inline]] inline void shuffleFloats(M& m) {
  [[maybe_unused]] std::array<typename M::Float, count> items;
#pragma GCC unroll 4
  for (int i = count - 1; i >= 0; --i) items[i] = m.popFloat();
  (m.pushFloat(items[results]), ...);
}

template <class M>
[[gnu::always_inline]] inline void pairToReturnStack(M& m) {
  const auto top = m.pop();
  m.pushReturn(m.pop());
  m.pushReturn(top);
}

template <class M>
[[gnu::always_inline]] inline void copyReturnPair(M& m) {
  m.push(m.returnItem(1));
  m.push(m.returnItem(0));
}

template <class M>
[[gnu::always_inline]] inline void dropReturnPair(M& m) {
  m.popReturn();
  m.popReturn();
}

template <class M>
[[gnu::always_inline]] inline auto compareWith(M& m, ir::Condition condition, typename M::Cell a,
                                               Cell b) {
  return m.compare(condition, a, m.constant(b));
}

template <class M>
[[gnu::always_inline]] inline auto choose(M& m, ir::Condition condition, typename M::Cell a,
                                          typename M::Cell b) {
  return m.select(m.compare(condition, a, b), a, b);
}

template <class M>
[[gnu::always_inline]] inline auto rotateRight(M& m, typename M::Cell a, typename M::Cell count) {
  return m.shiftRightUnsigned(a, count) | m.shiftLeft(a, -count);
}

template <class M>
[[gnu::always_inline]] inline void giveDivision(M& m, Division division, Wanted wanted,
                                                typename M::Cell dividend,
                                                typename M::Cell divisor) {
  if (wanted == Wanted::Remainder) return m.push(m.remainder(division, dividend, divisor));
  const auto quotient = m.quotient(division, dividend, divisor);
  if (wanted == Wanted::Both) m.push(dividend - quotient * divisor);
  m.push(quotient);
}

template <class M>
[[gnu::always_inline]] inline void divide(M& m, Division division, Wanted wanted) {
  const auto divisor = m.speculateConstant(m.pop());
  const auto dividend = m.pop();
  if (division != Division::Unsigned && m.speculate(compareWith(m, Greater, divisor, 0)) &&
      m.speculate(compareWith(m, GreaterEqual, dividend, 0))) {
    return giveDivision(m, Division::Unsigned, wanted, dividend, divisor);
  }
  if (!m.require(compareWith(m, NotEqual, divisor, 0), kDivisionByZero)) return;
  if (division != Division::Unsigned) {
    const auto fits = compareWith(m, NotEqual, divisor, -1) |
                      compareWith(m, NotEqual, dividend, std::numeric_limits<Cell>::min());
    if (!m.require(fits, kOutOfRange)) return;
  }
  giveDivision(m, division, wanted, dividend, divisor);
}

template <class M>
[[gnu::always_inline]] inline void divideWide(M& m) {
  const auto divisor = m.speculateConstant(m.pop());
  const auto high = m.pop();
  const auto low = m.pop();
  if (!m.require(compareWith(m, NotEqual, divisor, 0), kDivisionByZero)) return;
  if (m.speculate(compareWith(m, Equal, high, 0)))
    return giveDivision(m, Division::Unsigned, Wanted::Both, low, divisor);
  if (!m.require(m.compare(Below, high, divisor), kOutOfRange)) return;
  const auto quotient = m.wideQuotient(low, high, divisor);
  m.push(low - quotient * divisor);
  m.push(quotient);
}

template <class M>
[[gnu::always_inline]] inline void multiplyWide(M& m, bool isSigned) {
  const auto b = m.pop();
  const auto a = m.pop();
  m.push(a * b);
  m.push(isSigned ? m.mulHigh(a, b) : m.mulHighUnsigned(a, b));
}

template <class M>
[[gnu::always_inline]] inline void store(M& m, ir::Width width) {
  const auto address = m.pop();
  m.store(width, address, m.pop());
}

template <class M>
[[gnu::always_inline]] inline void addToMemory(M& m) {
  const auto address = m.pop();
  const auto amount = m.pop();
  m.store(Whole, address, m.load(Whole, address) + amount);
}

template <class M>
[[gnu::always_inline]] inline void compareFloats(M& m, ir::Condition condition) {
  const auto b = m.popFloat();
  m.push(m.compareFloats(condition, m.popFloat(), b));
}

template <class M>
[[gnu::always_inline]] inline void roundFloat(M& m, ir::Rounding rounding) {
  m.pushFloat(m.round(rounding, m.popFloat()));
}

template <class M>
[[gnu::always_inline]] inline void applyToFloat(M& m, UnaryMaths function) {
  m.pushFloat(m.apply(function, m.popFloat()));
}

#define HOTGLASS_BINARY(result) \
  const auto b = m.pop();       \
  const auto a = m.pop();       \
  m.push(result)
#define HOTGLASS_FLOAT_BINARY(result) \
  const auto b = m.popFloat();        \
  const auto a = m.popFloat();        \
  m.pushFloat(result)

// One function template for each operation, such as primitives::Dup(m).
#define X(name, text, effect, meaning)            \
  template <class M>                              \
  [[gnu::always_inline]] inline void name(M& m) { \
    meaning;                                      \
  }
HOTGLASS_FORTH_INLINE_OPS(X)
#undef X
#undef HOTGLASS_BINARY
#undef HOTGLASS_FLOAT_BINARY

}  // namespace primitives

// Performs an operation for which infoOf(op).isInline holds.
template <class M>
void performInline(M& m, Op op) {
  switch (op) {
#define X(name, text, effect, meaning) \
  case Op::name: return primitives::name(m);
    HOTGLASS_FORTH_INLINE_OPS(X)
#undef X
    default: return;
  }
}

}  // namespace hotglass::forth
