// The operations on two, four and eight doubles that need x86's own instructions. Only for lanes.h.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "lang/formula/math/tables.h"

namespace hotglass::formula {
namespace {

using Two = double __attribute__((vector_size(16)));
using Four = double __attribute__((vector_size(32)));
using TwoWords = std::uint64_t __attribute__((vector_size(16)));
using FourWords = std::uint64_t __attribute__((vector_size(32)));

inline FourWords bitsOf(Four a) { return __builtin_bit_cast(FourWords, a); }
inline Four fromBits(FourWords a) { return __builtin_bit_cast(Four, a); }

inline Two fused(Two a, Two b, Two c) { return _mm_fmadd_pd(a, b, c); }
inline Four fused(Four a, Four b, Four c) { return _mm256_fmadd_pd(a, b, c); }

inline Two squareRoot(Two a) { return _mm_sqrt_pd(a); }
inline Four squareRoot(Four a) { return _mm256_sqrt_pd(a); }

inline Two roundDown(Two a) { return _mm_floor_pd(a); }
inline Four roundDown(Four a) { return _mm256_floor_pd(a); }

inline unsigned signsOf(Two a) { return _mm_movemask_pd(a); }
inline unsigned signsOf(Four a) { return _mm256_movemask_pd(a); }

// Rounds 0.75 and 0.25 to integers, which is many times faster than reading MXCSR.
inline bool isRoundingToNearest() {
  alignas(16) static constexpr float kProbes[4] = {0.75, 0.25};
  __m128i rounded;
  asm volatile("vcvtps2dq %1, %0" : "=x"(rounded) : "m"(kProbes));
  return _mm_cvtsi128_si64(rounded) == 1;
}

// A few loads are quicker than the gather instructions.
inline Four lookUp(const double* table, FourWords i) {
  return Four{table[i[0]], table[i[1]], table[i[2]], table[i[3]]};
}

inline Split<Two> lookUp(const Split<double>* table, TwoWords i) {
  const Two first = _mm_load_pd(&table[i[0]].high);
  const Two second = _mm_load_pd(&table[i[1]].high);
  return {_mm_unpacklo_pd(first, second), _mm_unpackhi_pd(first, second)};
}
inline Split<Four> lookUp(const Split<double>* table, FourWords i) {
  const Four even = _mm256_loadu2_m128d(&table[i[2]].high, &table[i[0]].high);
  const Four odd = _mm256_loadu2_m128d(&table[i[3]].high, &table[i[1]].high);
  return {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
}

#ifdef __AVX512DQ__

using Eight = double __attribute__((vector_size(64)));
using EightWords = std::uint64_t __attribute__((vector_size(64)));
using Widest = Eight;

// gcc 12 warns of an uninitialized variable inside the forms that take no mask.
inline constexpr __mmask8 kAllEight = 0xFF;

inline EightWords bitsOf(Eight a) { return __builtin_bit_cast(EightWords, a); }
inline Eight fromBits(EightWords a) { return __builtin_bit_cast(Eight, a); }
inline Eight fused(Eight a, Eight b, Eight c) { return _mm512_fmadd_pd(a, b, c); }
inline Eight squareRoot(Eight a) { return _mm512_maskz_sqrt_pd(kAllEight, a); }
inline Eight roundDown(Eight a) { return _mm512_mask_floor_pd(a, kAllEight, a); }
inline unsigned signsOf(Eight a) { return _mm512_movepi64_mask(_mm512_castpd_si512(a)); }

// Unlike the generic version, this does not expand the mask register to a vector and back.
inline unsigned findLanesLess(Eight a, double b) {
  return _mm512_cmp_pd_mask(a, _mm512_set1_pd(b), _CMP_LT_OS);
}

// Reading lanes back from memory is quicker than extracting them, as the compiler would.
struct Indices {
  explicit Indices(EightWords vector) {
    __builtin_memcpy(lanes, &vector, sizeof lanes);
    asm("" : "+m"(lanes));
  }

  alignas(EightWords) std::uint64_t lanes[8];
};

inline Eight lookUp(const double* table, EightWords vector) {
  const Indices indices(vector);
  const std::uint64_t* i = indices.lanes;
  return Eight{table[i[0]], table[i[1]], table[i[2]], table[i[3]],
               table[i[4]], table[i[5]], table[i[6]], table[i[7]]};
}

inline Split<Eight> lookUp(const Split<double>* table, EightWords vector) {
  const Indices indices(vector);
  const auto everyOther = [&](const std::uint64_t* i) -> Eight {
    const auto entry = [&](int lane) { return _mm_load_pd(&table[i[lane]].high); };
    __m512d all = _mm512_castpd128_pd512(entry(0));
    all = _mm512_mask_broadcast_f64x2(all, 0x0C, entry(2));
    all = _mm512_mask_broadcast_f64x2(all, 0x30, entry(4));
    return _mm512_mask_broadcast_f64x2(all, 0xC0, entry(6));
  };
  const Eight even = everyOther(indices.lanes);
  const Eight odd = everyOther(indices.lanes + 1);
  return {_mm512_maskz_unpacklo_pd(kAllEight, even, odd),
          _mm512_maskz_unpackhi_pd(kAllEight, even, odd)};
}

#else

using Widest = Four;

#endif

}  // namespace
}  // namespace hotglass::formula
