#include "lang/formula/vm/interpreter.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

#include "lang/formula/math/library.h"

namespace hotglass::formula {
namespace {

struct Doubles {
  using Number = double;

  static double negate(double a) { return -a; }
  static double abs(double a) { return std::fabs(a); }
  static double add(double a, double b) { return a + b; }
  static double subtract(double a, double b) { return a - b; }
  static double multiply(double a, double b) { return a * b; }
  static double divide(double a, double b) { return a / b; }
  static double remainder(double a, double b, MathLibrary library) {
    return callMaths(library, MathFunction::Fmod, a, b);
  }
  static double power(double a, double b, MathLibrary library) {
    return callMaths(library, MathFunction::Pow, a, b);
  }
  static bool dividesByZero(Op /*op*/, double /*a*/, double /*b*/) { return false; }

  // IEEE 754's minimum and maximum: a NaN passes through, and -0 is less than 0. The union of the
  // bits gives both, and matches compiled code for subnormals that compare equal to zero.
  static double min(double a, double b) {
    if (std::isless(a, b)) return a;
    if (std::isless(b, a)) return b;
    return std::bit_cast<double>(std::bit_cast<Word>(a) | std::bit_cast<Word>(b));
  }
  static double max(double a, double b) { return -min(-a, -b); }

  static double bitAnd(double a, double b) { return a != 0 && b != 0; }
  static double bitOr(double a, double b) { return a != 0 || b != 0; }
};

struct Integers {
  using Number = Word;
  using Unsigned = std::uint64_t;

  static Word negate(Word a) { return -Unsigned(a); }
  static Word abs(Word a) { return a < 0 ? negate(a) : a; }
  static Word add(Word a, Word b) { return Unsigned(a) + Unsigned(b); }
  static Word subtract(Word a, Word b) { return Unsigned(a) - Unsigned(b); }
  static Word multiply(Word a, Word b) { return Unsigned(a) * Unsigned(b); }
  static Word divide(Word a, Word b) { return b == -1 ? negate(a) : a / b; }
  static Word remainder(Word a, Word b, MathLibrary /*library*/) { return b == -1 ? 0 : a % b; }
  static Word min(Word a, Word b) { return a < b ? a : b; }
  static Word max(Word a, Word b) { return a > b ? a : b; }

  static Word bitAnd(Word a, Word b) { return a & b; }
  static Word bitOr(Word a, Word b) { return a | b; }

  // A negative power is one over the positive one, truncated.
  static Word power(Word a, Word b, MathLibrary /*library*/) {
    if (b < 0 && abs(a) != 1) return 0;
    return b == 0 ? 1 : multiplyOut(a, b, multiply);
  }
  static bool dividesByZero(Op op, Word a, Word b) {
    return op == Op::Power ? a == 0 && b < 0 : b == 0;
  }
};

// The sign of a computed NaN differs between tiers, so it must not reach a result.
double copySign(double a, double b) { return std::copysign(a, std::isunordered(b, b) ? 1 : b); }

double addToBits(double a, std::int64_t addend) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(a) + addend);
}

// A count outside 0 to 63 shifts out every bit.
Word shiftLeft(Word a, std::uint64_t count) { return count < 64 ? a << count : 0; }
Word shiftRight(Word a, std::uint64_t count) { return a >> std::min<std::uint64_t>(count, 63); }

template <class Numbers, class Number = typename Numbers::Number>
Number wholePower(Number base, int exponent) {
  if (exponent == 0) return 1;
  const Number power = multiplyOut(base, std::abs(exponent), Numbers::multiply);
  return exponent > 0 ? power : Numbers::divide(1, power);
}

// `locateVariable` returns the address of the variable with a given index, which may be unaligned.
// `storeResults` receives the address just above the last result.
template <class Numbers, class LocateVariable, class StoreResults,
          class Number = typename Numbers::Number>
Outcome run(const Program& program, LocateVariable locateVariable, StoreResults storeResults,
            std::size_t first, Number* const stack) {
  const Instruction* const code = program.code.data();
  const Instruction* const end = code + program.code.size();
  Number* top = stack;  // Just above the latest value.
  const auto combine = [&](auto operation, auto... extraArguments) {
    --top;
    top[-1] = operation(top[-1], top[0], extraArguments...);
  };

  for (const Instruction* next = code + first; next != end;) {
    const Instruction instruction = *next++;
    const int operand = instruction.operand;
    const auto skipIf = [&](bool skips) {
      if (!skips) return;
      *top++ = 0;
      next = code + operand;
    };

    switch (instruction.op) {
      case Op::Constant: *top++ = std::bit_cast<Number>(program.constants[operand]); break;
      case Op::Variable: std::memcpy(top++, locateVariable(operand), sizeof(Number)); break;
      case Op::Named: *top++ = stack[operand]; break;
      case Op::Negate: top[-1] = Numbers::negate(top[-1]); break;
      case Op::Not: top[-1] = top[-1] == 0; break;
      case Op::Abs: top[-1] = Numbers::abs(top[-1]); break;
      case Op::WholePower: top[-1] = wholePower<Numbers>(top[-1], operand); break;
      case Op::Add: combine(Numbers::add); break;
      case Op::Subtract: combine(Numbers::subtract); break;
      case Op::Multiply: combine(Numbers::multiply); break;
      case Op::Min: combine(Numbers::min); break;
      case Op::Max: combine(Numbers::max); break;
      case Op::Complement: top[-1] = ~static_cast<Word>(top[-1]); break;
      case Op::IncrementBits: top[-1] = addToBits(top[-1], 1); break;
      case Op::DecrementBits: top[-1] = addToBits(top[-1], -1); break;
      case Op::CopySign: combine(copySign); break;
      case Op::BitAnd: combine(Numbers::bitAnd); break;
      case Op::BitOr: combine(Numbers::bitOr); break;
      case Op::ShiftLeft: combine(shiftLeft); break;
      case Op::ShiftRight: combine(shiftRight); break;
      case Op::MultiplyUnlessZero:
        combine([](Number a, Number b) { return a == 0 ? 0 : Numbers::multiply(a, b); });
        break;
      case Op::DivideUnlessZero:
        combine([](Number a, Number b) { return a == 0 ? 0 : Numbers::divide(a, b); });
        break;
      case Op::Diff: std::unreachable();
      case Op::Less: combine(std::less()); break;
      case Op::LessEqual: combine(std::less_equal()); break;
      case Op::Greater: combine(std::greater()); break;
      case Op::GreaterEqual: combine(std::greater_equal()); break;
      case Op::Equal: combine(std::equal_to()); break;
      case Op::NotEqual: combine(std::not_equal_to()); break;
      case Op::And: combine(std::logical_and()); break;
      case Op::Or: combine(std::logical_or()); break;
      case Op::Then: skipIf(top[-1] == 0); break;
      case Op::Otherwise: skipIf(top[-1] != 0); break;
      case Op::Else: skipIf(top[-2] != 0); break;
      case Op::Choose:
        top -= 2;
        top[-1] = top[-1] != 0 ? top[0] : top[1];
        break;
      case Op::KeepLast:
        top -= operand;
        top[-1] = top[operand - 1];
        break;
      case Op::Divide:
      case Op::Remainder:
      case Op::Power:
        if (Numbers::dividesByZero(instruction.op, top[-2], top[-1])) {
          return {.fault = faultAt(instruction.offset)};
        }
        if (instruction.op == Op::Divide) combine(Numbers::divide);
        if (instruction.op == Op::Remainder) combine(Numbers::remainder, program.mathLibrary);
        if (instruction.op == Op::Power) combine(Numbers::power, program.mathLibrary);
        break;
      case Op::Maths: {
        const double last = top[-1];
        top -= kMathFunctions[operand].arity - 1;
        top[-1] = callMaths(program.mathLibrary, static_cast<MathFunction>(operand), top[-1], last);
        break;
      }
      case Op::Host: {
        const HostFunction& host = program.calls[operand].function;
        top -= host.arity;
        *top = reinterpret_cast<HostSignature<Number>*>(host.address)(host.data, top);
        ++top;
        break;
      }
    }
  }
  storeResults(top);
  return {std::bit_cast<Word>(top[-1])};
}

template <class Numbers, class... Accessors>
Outcome runOnNewStack(const Program& program, std::size_t first, Accessors... accessors) {
  using Number = typename Numbers::Number;
  // Constant folding runs one operation, before the program has a fallback stack.
  if (program.fallbackStack == nullptr) {
    Number stack[kMaxInlineStackDepth];
    return run<Numbers>(program, accessors..., first, stack);
  }
  Outcome outcome;
  program.fallbackStack->runWithBuffer([&](void* stack) {
    outcome = run<Numbers>(program, accessors..., first, static_cast<Number*>(stack));
  });
  return outcome;
}

template <class... Accessors>
Outcome runInDomain(const Program& program, std::size_t first, Accessors... accessors) {
  return program.domain == Domain::Doubles ? runOnNewStack<Doubles>(program, first, accessors...)
                                           : runOnNewStack<Integers>(program, first, accessors...);
}

auto makeRowLocator(const void* row) {
  return [row](int index) { return static_cast<const char*>(row) + index * sizeof(Word); };
}

}  // namespace

Outcome interpret(const Program& program, const void* row, std::size_t firstInstruction) {
  return runInDomain(program, firstInstruction, makeRowLocator(row), [](const void* /*top*/) {});
}

Fault interpretAll(const Program& program, const void* row, void* results) {
  const auto storeResults = [&](const auto* top) {
    std::memcpy(results, top - program.resultCount, program.resultCount * sizeof(Word));
  };
  return runInDomain(program, 0, makeRowLocator(row), storeResults).fault;
}

Fault interpretAll(const Program& program, StridedColumns columns, std::size_t rowIndex,
                   StridedOutputs outputs) {
  const auto row = static_cast<std::ptrdiff_t>(rowIndex);
  const auto locateVariable = [=](int index) {
    return static_cast<const char*>(columns.starts[index]) +
           row * getStride(columns.strides, index);
  };
  const auto storeResults = [&](const auto* top) {
    const auto* results = top - program.resultCount;
    for (std::size_t index = 0; index < program.resultCount; ++index) {
      std::memcpy(
          static_cast<char*>(outputs.starts[index]) + row * getStride(outputs.strides, index),
          results + index, sizeof(Word));
    }
  };
  return runInDomain(program, 0, locateVariable, storeResults).fault;
}

}  // namespace hotglass::formula
