#include "ir/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace hotglass::ir {
namespace {

using enum Opcode;
using Computed = std::optional<std::int64_t>;

std::int64_t bitsOf(double value) { return std::bit_cast<std::int64_t>(value); }
std::int64_t bitsOf(float value) { return std::bit_cast<std::uint32_t>(value); }

template <class T>
bool compare(Condition condition, T a, T b) {
  using enum Condition;
  switch (condition) {
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less:
    case Below: return a < b;
    case GreaterEqual:
    case AboveEqual: return a >= b;
    case Greater:
    case Above: return a > b;
    default: return a <= b;
  }
}

template <std::floating_point T>
T round(Rounding rounding, T value) {
  switch (rounding) {
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

Computed divideSigned(Opcode op, std::int64_t a, std::int64_t b) {
  if (b == 0 || (a == INT64_MIN && b == -1)) return std::nullopt;
  const bool isRoundedUp = a % b != 0 && (a < 0) != (b < 0);
  switch (op) {
    case Div: return a / b;
    case Rem: return a % b;
    case DivFloor: return a / b - (isRoundedUp ? 1 : 0);
    default: return a % b + (isRoundedUp ? b : 0);
  }
}

template <std::integral Integer>
std::int64_t truncateFloat(double value) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = std::trunc(value);
  const bool fits =
      whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1.0, Limits::digits);
  const Integer invalid = Limits::is_signed ? Limits::min() : Limits::max();
  return static_cast<std::make_signed_t<Integer>>(fits ? static_cast<Integer>(whole) : invalid);
}

// Computes one lane, or a scalar.
template <std::floating_point T>
Computed computeFloat(const Inst& inst, std::int64_t x, std::int64_t y, std::int64_t z) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr std::uint64_t kAllBits = UINT64_MAX >> (64 - 8 * sizeof(T));
  const auto decode = [](std::int64_t bits) { return std::bit_cast<T>(static_cast<Bits>(bits)); };
  const T a = decode(x);
  const T b = decode(y);
  const bool isWide = inst.type == Type::Int;
  switch (inst.op) {
    case FAdd: return bitsOf(a + b);
    case FSub: return bitsOf(a - b);
    case FMul: return bitsOf(a * b);
    case FDiv: return bitsOf(a / b);
    case FMulAdd: return bitsOf(std::fma(a, b, decode(z)));
    case FMin: return a < b ? x : y;
    case FMax: return a > b ? x : y;
    case FSqrt: return bitsOf(std::sqrt(a));
    case FNeg: return x ^ (kAllBits / 2 + 1);
    case FAbs: return x & kAllBits / 2;
    case FRound: return bitsOf(round(inst.rounding(), a));
    case FCompare: return compare(inst.condition(), a, b) ? 1 : 0;
    case FMask: return compare(inst.condition(), a, b) ? kAllBits : 0;
    case FPromote: return bitsOf(static_cast<double>(a));
    case FDemote: return bitsOf(static_cast<float>(a));
    case FloatToInt:
      return isWide ? truncateFloat<std::int64_t>(a) : truncateFloat<std::int32_t>(a);
    case FloatToUInt:
      return isWide ? truncateFloat<std::uint64_t>(a) : truncateFloat<std::uint32_t>(a);
    case FloatBits: return isWide ? x : extend(Width::S32, x);
    case VIntToFloat: return bitsOf(static_cast<T>(static_cast<Bits>(x)));
    case VFloatToInt: return truncateFloat<Bits>(a);
    default: return std::nullopt;
  }
}

// `a` and `b` are zero-extended. Only the low bits of the result count.
Computed computeIntegerLane(Opcode op, int bitCount, std::uint64_t a, std::uint64_t b) {
  const auto signedA = static_cast<std::int64_t>(a << (64 - bitCount)) >> (64 - bitCount);
  const auto signedB = static_cast<std::int64_t>(b << (64 - bitCount)) >> (64 - bitCount);
  switch (op) {
    case VAdd: return a + b;
    case VSub: return a - b;
    case VMul: return a * b;
    case VShl: return a << b % bitCount;
    case VShr: return signedA >> b % bitCount;
    case VShrU: return a >> b % bitCount;
    case VMin: return std::min(signedA, signedB);
    case VMinU: return std::min(a, b);
    case VMax: return std::max(signedA, signedB);
    case VMaxU: return std::max(a, b);
    case VEqual: return a == b ? -1 : 0;
    case VGreater: return signedA > signedB ? -1 : 0;
    case VGreaterU: return a > b ? -1 : 0;
    default: return std::nullopt;
  }
}

Computed computeLanes(const Inst& inst, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const bool isOfSingles = inst.lane == FloatLane::F32;
  const Width lane = isOfSingles ? Width::U32 : inst.width();
  const int bitCount = 8 * sizeOf(lane);
  std::uint64_t word = 0;
  for (int shift = 0; shift < 64; shift += bitCount) {
    const auto getLane = [&](std::uint64_t bits) { return bits >> shift & maskOf(lane); };
    const Computed result = isOfSingles
                                ? computeFloat<float>(inst, getLane(a), getLane(b), getLane(c))
                                : computeIntegerLane(inst.op, bitCount, getLane(a), getLane(b));
    if (!result) return std::nullopt;
    word |= (*result & maskOf(lane)) << shift;
  }
  return word;
}

// For an opcode from Int32 to Int32. The inputs are sign-extended.
Computed computeInt32(const Inst& inst, std::int64_t a, std::int64_t b) {
  const auto ua = static_cast<std::uint32_t>(a);
  const auto ub = static_cast<std::uint32_t>(b);
  Inst wide = inst;
  wide.type = Type::Int;
  const Computed result = [&]() -> Computed {
    switch (inst.op) {
      case MulHigh: return a * b >> 32;
      case MulHighU: return std::uint64_t{ua} * ub >> 32;
      case Shl:
      case Shr: return compute(wide, a, ub % 32);
      case ShrU: return ua >> ub % 32;
      case Rotate: return std::rotr(ua, static_cast<int>(ub % 32));
      case HighestBit:
      case PopCount:
      case DivU:
      case RemU: return compute(wide, ua, ub);
      case Div:
      case Rem:
      case DivFloor:
      case RemFloor: return a == INT32_MIN && b == -1 ? Computed() : compute(wide, a, b);
      default: return compute(wide, a, b);
    }
  }();
  if (!result) return std::nullopt;
  const std::int64_t truncated = extend(Width::S32, *result);
  return has(inst.op, MayDeopt) && truncated != *result ? Computed() : truncated;
}

template <std::integral Integer>
std::int64_t convertToFloat(Type type, Integer value) {
  return type == Type::Float32 ? bitsOf(static_cast<float>(value))
                               : bitsOf(static_cast<double>(value));
}

}  // namespace

std::int64_t encodeFloat(double value, Type type, FloatLane lane) {
  if (type == Type::Float32) return bitsOf(static_cast<float>(value));
  if (lane == FloatLane::F64 || !isVector(type)) return bitsOf(value);
  return repeatLane(Width::U32, bitsOf(static_cast<float>(value)));
}

bool holds(Condition condition, std::int64_t a, std::int64_t b) {
  return condition >= Condition::Below ? compare<std::uint64_t>(condition, a, b)
                                       : compare(condition, a, b);
}

std::int64_t extend(Width width, std::int64_t value) {
  const int unused = 64 - 8 * sizeOf(width);
  return isSigned(width) ? value << unused >> unused
                         : static_cast<std::int64_t>(value & maskOf(width));
}

Computed compute(const Inst& inst, Type operandType, std::int64_t a, std::int64_t b,
                 std::int64_t c) {
  if (inst.type == Type::Int32 && operandType == Type::Int32 && inst.op != Select) {
    return computeInt32(inst, a, b);
  }
  const auto ua = static_cast<std::uint64_t>(a);
  const auto ub = static_cast<std::uint64_t>(b);
  const auto uc = static_cast<std::uint64_t>(c);
  std::int64_t exact = 0;
  switch (inst.op) {
    case Add: return ua + ub;
    case Sub: return ua - ub;
    case Mul: return ua * ub;
    case MulHigh: return __int128_t{a} * b >> 64;
    case MulHighU: return __uint128_t{ua} * ub >> 64;
    case And:
    case VAnd: return a & b;
    case Or:
    case VOr: return a | b;
    case Xor:
    case VXor: return a ^ b;
    case Shl: return ua << ub % 64;
    case Shr: return a >> ub % 64;
    case ShrU: return ua >> ub % 64;
    case Rotate: return std::rotr(ua, static_cast<int>(ub % 64));
    case Neg: return -ua;
    case Extend: return extend(inst.width(), a);
    case LowestBit: return std::countr_zero(ua);
    case HighestBit: return 63 - std::countl_zero(ua);
    case PopCount: return std::popcount(ua);
    case Compare: return holds(inst.condition(), a, b) ? 1 : 0;
    case Select: return a != 0 ? b : c;
    case VBitSelect:
    case VBlend: return (a & b) | (~a & c);
    case Div:
    case Rem:
    case DivFloor:
    case RemFloor: return divideSigned(inst.op, a, b);
    case DivU: return ub == 0 ? Computed() : ua / ub;
    case RemU: return ub == 0 ? Computed() : ua % ub;
    case DivWideU: return ub >= uc ? Computed() : (__uint128_t{ub} << 64 | ua) / uc;
    case AddChecked: return __builtin_add_overflow(a, b, &exact) ? Computed() : exact;
    case SubChecked: return __builtin_sub_overflow(a, b, &exact) ? Computed() : exact;
    case MulChecked: return __builtin_mul_overflow(a, b, &exact) ? Computed() : exact;
    case Truncate: return extend(Width::S32, a);
    case Widen: return a;
    case WidenU: return extend(Width::U32, a);
    case IntToFloat: return convertToFloat(inst.type, a);
    case UIntToFloat:
      return convertToFloat(inst.type, operandType == Type::Int32 ? ua & UINT32_MAX : ua);
    case BitsToFloat: return inst.type == Type::Float32 ? extend(Width::U32, a) : a;
    case VSplat: return repeatLane(inst.width(), a);
    default: break;
  }
  if (has(inst.op, HasWidth) || inst.lane == FloatLane::F32) return computeLanes(inst, a, b, c);
  return operandType == Type::Float32 ? computeFloat<float>(inst, a, b, c)
                                      : computeFloat<double>(inst, a, b, c);
}

}  // namespace hotglass::ir
