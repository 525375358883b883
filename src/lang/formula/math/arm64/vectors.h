// The operations on two doubles that need NEON's own instructions. Only for lanes.h.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "lang/formula/math/tables.h"

namespace hotglass::formula {
namespace {

using Two = double __attribute__((vector_size(16)));
using TwoWords = std::uint64_t __attribute__((vector_size(16)));
using Widest = Two;

inline Two fused(Two a, Two b, Two c) { return vfmaq_f64(c, a, b); }
inline Two squareRoot(Two a) { return vsqrtq_f64(a); }
inline Two roundDown(Two a) { return vrndmq_f64(a); }

// Each lane is all ones or all zeros.
inline unsigned signsOf(Two mask) {
  return vaddvq_u64(__builtin_bit_cast(TwoWords, mask) & TwoWords{1, 2});
}

// Adds and subtracts a negligible number, because reading FPCR is slow on some processors.
inline bool isRoundingToNearest() {
  double negligible = 0x1p-60;
  asm volatile("" : "+w"(negligible));
  return !(1 + negligible > 1 - negligible);
}

inline Split<Two> lookUp(const Split<double>* table, TwoWords i) {
  const Two first = vld1q_f64(&table[i[0]].high);
  const Two second = vld1q_f64(&table[i[1]].high);
  return {vzip1q_f64(first, second), vzip2q_f64(first, second)};
}

}  // namespace
}  // namespace hotglass::formula
