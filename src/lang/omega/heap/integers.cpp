// Besides what the header declares, the words that compute with integers. The interpreter and
// compiled code handle small operands themselves, and call these for the rest.
#include "lang/omega/heap/integers.h"

#include <gmp.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "lang/omega/tabs/tab.h"

namespace hotglass::omega {
namespace {

static_assert(std::is_same_v<mp_limb_t, std::uint64_t>);

constexpr std::size_t kMaxBits = 65536;
constexpr std::size_t kMaxLimbs = kMaxBits / GMP_LIMB_BITS;
constexpr std::size_t kMaxSmallDigits = 20;

[[noreturn]] void failTooBig() { fail("that number is too big, the limit is 2^65536"); }

// GMP aborts if malloc() fails, and its allocator is the host's to set. So before an operation
// that may allocate, see that there is room for more than the largest needs.
void requireRoomForGmp() {
  constexpr std::size_t kAmpleBytes = 32 * kMaxBits / CHAR_BIT;
  void* volatile room = std::malloc(kAmpleBytes);
  if (room == nullptr) throw MemoryRefused();
  std::free(room);
}

// For operands below this many limbs, GMP's scratch space is on the stack.
constexpr mp_size_t kFewLimbs = 128;

std::uint64_t magnitudeOf(std::int64_t small) {
  return small < 0 ? -static_cast<std::uint64_t>(small) : small;
}

// An integer of either size as a sign and limbs, which GMP can read in place.
class Operand {
 public:
  explicit Operand(Value value) {
    if (value.tag == Tag::Small) {
      limb_ = magnitudeOf(value.bits);
      number_ = {0, (value.bits > 0) - (value.bits < 0), &limb_};
    } else {
      number_ = {0, static_cast<int>(value.big()->size), value.big()->limbs()};
    }
  }
  Operand(const Operand&) = delete;

  operator mpz_srcptr() const { return &number_; }
  const mp_limb_t* limbs() const { return number_._mp_d; }
  mp_size_t size() const { return std::abs(number_._mp_size); }
  bool isNegative() const { return number_._mp_size < 0; }

 private:
  mp_limb_t limb_ = 0;
  __mpz_struct number_;
};

// Takes leading zeros off `size`. Fails if the number is too big.
std::optional<Value> asSmall(const mp_limb_t* limbs, std::size_t& size, bool isNegative) {
  while (size > 0 && limbs[size - 1] == 0) --size;
  if (size == 0) return Value::small(0);
  if (size == 1 && limbs[0] <= magnitudeOf(isNegative ? INT64_MIN : INT64_MAX)) {
    return Value::small(static_cast<std::int64_t>(isNegative ? -limbs[0] : limbs[0]));
  }
  if (size > kMaxLimbs) failTooBig();
  return std::nullopt;
}

[[gnu::flatten]] Value integerOf(Heap& heap, const mp_limb_t* limbs, std::size_t size,
                                 bool isNegative) {
  if (const std::optional<Value> small = asSmall(limbs, size, isNegative)) return *small;
  return Value::of(Tag::Big, heap.newBig({limbs, size}, isNegative));
}

// For a result that was computed in its place, which saves copying it.
[[gnu::flatten]] Value finished(Big* big, std::size_t size, bool isNegative) {
  if (const std::optional<Value> small = asSmall(big->limbs(), size, isNegative)) return *small;
  big->size = static_cast<std::int64_t>(isNegative ? -size : size);
  return Value::of(Tag::Big, big);
}

// For the rarer operations, where it does not matter that GMP allocates.
class Result {
 public:
  Result() {
    requireRoomForGmp();
    mpz_init(number_);
  }
  Result(const Result&) = delete;
  ~Result() { mpz_clear(number_); }

  operator mpz_ptr() { return number_; }
  Value in(Heap& heap) const {
    return integerOf(heap, mpz_limbs_read(number_), mpz_size(number_), mpz_sgn(number_) < 0);
  }

 private:
  mpz_t number_;
};

Value addSigned(Heap& heap, const Operand& a, const Operand& b, bool bIsNegative) {
  const bool aIsLarger =
      a.size() != b.size() ? a.size() > b.size() : mpn_cmp(a.limbs(), b.limbs(), a.size()) >= 0;
  const Operand& larger = aIsLarger ? a : b;
  const Operand& smaller = aIsLarger ? b : a;
  // GMP wants at least one limb, and a zero has one all the same.
  const mp_size_t size = std::max<mp_size_t>(larger.size(), 1);
  const mp_size_t smallerSize = std::max<mp_size_t>(smaller.size(), 1);

  Big* result = heap.newBig(size + 1);
  mp_limb_t* sum = result->limbs();
  sum[size] = a.isNegative() == bIsNegative
                  ? mpn_add(sum, larger.limbs(), size, smaller.limbs(), smallerSize)
                  : mpn_sub(sum, larger.limbs(), size, smaller.limbs(), smallerSize);
  return finished(result, size + 1, aIsLarger ? a.isNegative() : bIsNegative);
}

enum class Part { Quotient, Remainder };

Value divideSigned(Heap& heap, Value dividend, Value divisor, Part part) {
  const Operand a(dividend);
  const Operand b(divisor);
  if (b.size() == 0) fail("division by zero");
  if (a.size() < b.size()) return part == Part::Quotient ? Value::small(0) : dividend;

  mp_limb_t quotient[kMaxLimbs];
  mp_limb_t remainder[kMaxLimbs];
  if (part == Part::Remainder && b.size() == 1 && a.size() == 2) {
    // GMP would first compute an inverse, which two limbs do not repay.
    remainder[0] = (__uint128_t{a.limbs()[1]} << GMP_LIMB_BITS | a.limbs()[0]) % b.limbs()[0];
  } else if (part == Part::Remainder && b.size() == 1) {
    remainder[0] = mpn_mod_1(a.limbs(), a.size(), b.limbs()[0]);
  } else {
    if (b.size() > 1 && a.size() >= kFewLimbs) requireRoomForGmp();
    mpn_tdiv_qr(quotient, remainder, 0, a.limbs(), a.size(), b.limbs(), b.size());
  }
  if (part == Part::Remainder) return integerOf(heap, remainder, b.size(), a.isNegative());
  return integerOf(heap, quotient, a.size() - b.size() + 1, a.isNegative() != b.isNegative());
}

std::optional<std::int64_t> smallPower(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0 && __builtin_mul_overflow(result, base, &result)) return std::nullopt;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return std::nullopt;
  }
  return result;
}

// Stein's algorithm. std::gcd has a branch in its loop that cannot be predicted.
std::uint64_t binaryGcd(std::uint64_t a, std::uint64_t b) {
  if (a == 0 || b == 0) return a | b;
  const int twos = std::countr_zero(a | b);
  a >>= std::countr_zero(a);
  b >>= std::countr_zero(b);
  while (a != b) {
    const auto difference = static_cast<std::int64_t>(a - b);
    b = std::min(a, b);
    a = std::abs(difference) >> std::countr_zero(static_cast<std::uint64_t>(difference));
  }
  return a << twos;
}

bool areSmall(Operands operands) {
  return operands[0].tag == Tag::Small && operands[1].tag == Tag::Small;
}

int order(Operands operands) { return compareIntegers(operands[0], operands[1]); }

}  // namespace

std::optional<Value> parseInteger(Heap& heap, std::string_view token) {
  const bool isNegative = token.starts_with('-');
  std::string_view digits = token.substr(isNegative ? 1 : 0);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
  if (base != 10) digits.remove_prefix(2);

  mp_limb_t limb = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), limb, base);
  if (error == std::errc::invalid_argument || end != digits.end()) return std::nullopt;
  if (error == std::errc()) return integerOf(heap, &limb, 1, isNegative);

  digits.remove_prefix(digits.find_first_not_of('0'));
  if (digits.size() > kMaxBits) failTooBig();
  Result number;
  mpz_set_str(number, std::string(digits).c_str(), base);
  if (isNegative) mpz_neg(number, number);
  return number.in(heap);
}

void appendInteger(std::string& text, Value integer) {
  if (integer.tag == Tag::Small) {
    char digits[kMaxSmallDigits];
    text.append(digits, std::to_chars(digits, std::end(digits), integer.bits).ptr - digits);
    return;
  }
  const Operand number(integer);
  const std::size_t start = text.size();
  text.resize(start + mpz_sizeinbase(number, 10) + sizeof "-");
  requireRoomForGmp();
  text.resize(start + std::strlen(mpz_get_str(&text[start], 10, number)));
}

int compareIntegers(Value a, Value b) { return mpz_cmp(Operand(a), Operand(b)); }

bool areEqual(Value a, Value b) {
  if (a.tag != b.tag) return false;
  if (a.tag == Tag::String || a.tag == Tag::Symbol) return isSameText(a.text(), b.text());
  return a.tag == Tag::Big ? compareIntegers(a, b) == 0 : a.bits == b.bits;
}

namespace words {

Value add(Tab& tab, Operands operands) {
  const Operand b(operands[1]);
  return addSigned(tab.heap, Operand(operands[0]), b, b.isNegative());
}

Value subtract(Tab& tab, Operands operands) {
  const Operand b(operands[1]);
  return addSigned(tab.heap, Operand(operands[0]), b, !b.isNegative());
}

Value multiply(Tab& tab, Operands operands) {
  const Operand a(operands[0]);
  const Operand b(operands[1]);
  const Operand& longer = a.size() >= b.size() ? a : b;
  const Operand& shorter = a.size() >= b.size() ? b : a;
  if (shorter.size() == 0) return Value::small(0);

  Big* result = tab.heap.newBig(a.size() + b.size());
  mp_limb_t* product = result->limbs();
  if (shorter.size() > 1 && longer.size() >= kFewLimbs) requireRoomForGmp();
  if (shorter.size() == 1) {
    product[longer.size()] = mpn_mul_1(product, longer.limbs(), longer.size(), shorter.limbs()[0]);
  } else if (operands[0] == operands[1]) {
    mpn_sqr(product, a.limbs(), a.size());
  } else {
    mpn_mul(product, longer.limbs(), longer.size(), shorter.limbs(), shorter.size());
  }
  return finished(result, a.size() + b.size(), a.isNegative() != b.isNegative());
}

Value divide(Tab& tab, Operands operands) {
  return divideSigned(tab.heap, operands[0], operands[1], Part::Quotient);
}

Value modulo(Tab& tab, Operands operands) {
  return divideSigned(tab.heap, operands[0], operands[1], Part::Remainder);
}

Value power(Tab& tab, Operands operands) {
  const Operand base(operands[0]);
  const Operand exponent(operands[1]);
  if (exponent.isNegative()) fail("negative powers aren't supported");
  if (exponent.size() == 0) return Value::small(1);
  if (areSmall(operands)) {
    if (const auto small = smallPower(operands[0].bits, operands[1].bits)) {
      return Value::small(*small);
    }
  }

  const std::uint64_t times = exponent.limbs()[0];
  const std::size_t wholeBits = mpz_sizeinbase(base, 2) - 1;
  if (wholeBits == 0) return times % 2 != 0 ? operands[0] : Value::truth(base.size() != 0);
  if (exponent.size() > 1 || times > kMaxBits / wholeBits) failTooBig();
  Result result;
  mpz_pow_ui(result, base, times);
  return result.in(tab.heap);
}

Value negate(Tab& tab, Operands operands) {
  const Operand a(operands[0]);
  return integerOf(tab.heap, a.limbs(), a.size(), !a.isNegative());
}

Value absolute(Tab& tab, Operands operands) {
  return Operand(operands[0]).isNegative() ? negate(tab, operands) : operands[0];
}

Value squareRoot(Tab& tab, Operands operands) {
  const Operand a(operands[0]);
  if (a.isNegative()) fail("sqrt needs a number that isn't negative");
  if (operands[0].tag == Tag::Small) {
    // Rounding can only carry the root up to the next integer.
    const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(operands[0].bits)));
    return Value::small(root * root > operands[0].bits ? root - 1 : root);
  }
  if (a.size() >= kFewLimbs) requireRoomForGmp();
  mp_limb_t root[kMaxLimbs];
  mpn_sqrtrem(root, nullptr, a.limbs(), a.size());
  return integerOf(tab.heap, root, (a.size() + 1) / 2, false);
}

Value greatestDivisor(Tab& tab, Operands operands) {
  if (areSmall(operands)) {
    const mp_limb_t limb = binaryGcd(magnitudeOf(operands[0].bits), magnitudeOf(operands[1].bits));
    return integerOf(tab.heap, &limb, 1, false);
  }
  Result result;
  mpz_gcd(result, Operand(operands[0]), Operand(operands[1]));
  return result.in(tab.heap);
}

Value minimum(Tab&, Operands operands) { return operands[order(operands) <= 0 ? 0 : 1]; }
Value maximum(Tab&, Operands operands) { return operands[order(operands) >= 0 ? 0 : 1]; }
Value less(Tab&, Operands operands) { return Value::truth(order(operands) < 0); }
Value greater(Tab&, Operands operands) { return Value::truth(order(operands) > 0); }
Value lessEqual(Tab&, Operands operands) { return Value::truth(order(operands) <= 0); }
Value greaterEqual(Tab&, Operands operands) { return Value::truth(order(operands) >= 0); }
Value equal(Tab&, Operands operands) { return Value::truth(areEqual(operands[0], operands[1])); }

// A big integer is true, and its payload is an address, which is never 0.
Value logicalNot(Tab&, Operands operands) { return Value::truth(operands[0].bits == 0); }
Value logicalAnd(Tab&, Operands operands) {
  return Value::truth(operands[0].bits != 0 && operands[1].bits != 0);
}
Value logicalOr(Tab&, Operands operands) {
  return Value::truth(operands[0].bits != 0 || operands[1].bits != 0);
}

Value invert(Tab&, Operands operands) { return Value::small(~operands[0].bits); }

Value random(Tab& tab, Operands operands) {
  if (operands[0].bits <= 0) fail("rand needs a number above 0");
  return Value::small(tab.randomBelow(operands[0].bits));
}

}  // namespace words
}  // namespace hotglass::omega
