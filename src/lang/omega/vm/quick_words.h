// The interpreter's fast path: the commonest words, on small integers that give a small result,
// and those that only read a list.
#pragma once

#include <algorithm>
#include <array>

#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/routine.h"

namespace hotglass::omega {

// Returns false, for the word's function to deal with, if there is no small result.
template <Builtin kWord>
[[gnu::always_inline]] inline bool combine(std::int64_t a, std::int64_t b, std::int64_t& result) {
  constexpr int kShiftMask = 63;
  const auto bits = static_cast<std::uint64_t>(a);
  const bool canDivide = b != 0 && b != -1;
  switch (kWord) {
    case Builtin::Add: return !__builtin_add_overflow(a, b, &result);
    case Builtin::Subtract: return !__builtin_sub_overflow(a, b, &result);
    case Builtin::Multiply: return !__builtin_mul_overflow(a, b, &result);
    case Builtin::Divide:
    case Builtin::Mod:
      if (!canDivide) return false;
      result = kWord == Builtin::Divide ? a / b : a % b;
      break;
    case Builtin::Min: result = std::min(a, b); break;
    case Builtin::Max: result = std::max(a, b); break;
    case Builtin::Less: result = a < b; break;
    case Builtin::Greater: result = a > b; break;
    case Builtin::LessEqual: result = a <= b; break;
    case Builtin::GreaterEqual: result = a >= b; break;
    case Builtin::Equal: result = a == b; break;
    case Builtin::And: result = a != 0 && b != 0; break;
    case Builtin::Or: result = a != 0 || b != 0; break;
    case Builtin::BitAnd: result = a & b; break;
    case Builtin::BitOr: result = a | b; break;
    case Builtin::BitXor: result = a ^ b; break;
    case Builtin::ShiftLeft: result = bits << (b & kShiftMask); break;
    case Builtin::ShiftRight: result = bits >> (b & kShiftMask); break;
    default: return false;
  }
  return true;
}

template <Builtin kWord>
[[gnu::always_inline]] inline bool transform(std::int64_t a, std::int64_t& result) {
  result = kWord == Builtin::Not ? a == 0 : a;
  const bool negates = kWord == Builtin::Negate || (kWord == Builtin::Abs && a < 0);
  return !negates || !__builtin_sub_overflow(0, a, &result);
}

// Returns false, having done nothing, if the word needs the slow path.
template <Builtin kWord>
[[gnu::always_inline]] inline bool runQuickly(Value*& top, const Value* bottom,
                                              const Value* limit) {
  constexpr BuiltinInfo kInfo = infoOf(kWord);
  constexpr std::ptrdiff_t kCount = kInfo.operands.size();
  Value* operands = top - kCount;
  if (operands < bottom) return false;

  if constexpr (isShuffle(kWord)) {
    if (std::ssize(kInfo.results) > kCount && operands + kInfo.results.size() > limit) return false;
    std::array<Value, kCount> old;
#pragma GCC unroll 4
    for (int i = 0; i < kCount; ++i) old[i].set(operands[i]);
    top = operands;
#pragma GCC unroll 4
    for (const char position : kInfo.results) top++->set(old[position - '0']);
    return true;
  } else {
    if (operands[0].tag != Tag::Small || top[-1].tag != Tag::Small) return false;
    std::int64_t result = 0;
    if (kCount == 1 ? !transform<kWord>(operands[0].bits, result)
                    : !combine<kWord>(operands[0].bits, top[-1].bits, result)) {
      return false;
    }
    operands[0].bits = result;
    top = operands + 1;
    return true;
  }
}

[[gnu::always_inline]] inline bool runQuickly(Builtin word, Value*& top, const Value* bottom,
                                              const Value* limit) {
  // clang-format off
  switch (word) {
#define X(id) case Builtin::id: return runQuickly<Builtin::id>(top, bottom, limit);
    X(Dup) X(Drop) X(Swap) X(Over) X(Nip) X(Rot) X(Tuck) X(TwoDup)
    X(Add) X(Subtract) X(Multiply) X(Divide) X(Mod) X(Negate) X(Abs) X(Min) X(Max)
    X(Less) X(Greater) X(LessEqual) X(GreaterEqual) X(Equal) X(Not) X(And) X(Or)
    X(BitAnd) X(BitOr) X(BitXor) X(ShiftLeft) X(ShiftRight)
#undef X
    default: return false;
  }
  // clang-format on
}

// `len`, `first`, `last` and `at`. Records the same feedback as the slow path.
template <Builtin kWord>
[[gnu::always_inline]] inline bool readQuickly(Value*& top, const Value* bottom,
                                               FeedbackSlot* feedback) {
  Value* operands = top - operandCount(kWord);
  if (operands < bottom || operands->tag != Tag::Quote) return false;
  const Quote& list = *operands->quote();
  Value result = Value::small(static_cast<std::int64_t>(list.length));
  if constexpr (kWord != Builtin::Length) {
    if (kWord == Builtin::At && top[-1].tag != Tag::Small) return false;
    const std::size_t index = kWord == Builtin::At      ? top[-1].bits
                              : kWord == Builtin::First ? 0
                                                        : list.length - 1;
    if (index >= list.length || isName(list.data[index].tag)) return false;
    result.set(list.data[index]);
  }
  recordFeedback(feedback, [&](TypeFeedback& site) {
    site.slowOperands.record(Tag::Quote);
    site.resultTags.record(result.tag);
  });
  operands->set(result);
  top = operands + 1;
  return true;
}

}  // namespace hotglass::omega
