#include "lang/brainfuck/loop_summary/polynomial.h"

#include <algorithm>

#include "ir/arithmetic.h"
#include "support/format.h"

namespace hotglass::brainfuck {

void Polynomial::addTerm(Term term) {
  term.coefficient &= mask_;
  if (term.coefficient == 0) return;
  std::uint32_t index = 0;
  while (index < size_ && terms_[index].cells < term.cells) ++index;
  if (index < size_ && terms_[index].cells == term.cells) {
    terms_[index].coefficient = (terms_[index].coefficient + term.coefficient) & mask_;
    if (terms_[index].coefficient != 0) return;
    --size_;
    for (; index < size_; ++index) std::swap(terms_[index], terms_[index + 1]);
  } else if (size_ < kMaxTerms) {
    for (++size_; index < size_; ++index) std::swap(terms_[index], term);
  } else {
    setUnknown();
  }
}

Polynomial& Polynomial::addMultiple(const Polynomial& other, std::uint32_t factor) {
  if (!other.isKnown()) setUnknown();
  for (const Term& term : other.terms()) addTerm({term.cells, term.coefficient * factor});
  return *this;
}

// Merges two sorted lists of factors, unless there are too many.
std::optional<std::uint64_t> Polynomial::multiplyFactors(std::uint64_t a, std::uint64_t b) {
  std::uint64_t merged = 0;
  for (int shift = 0; (a | b) != 0; shift += kFactorBits) {
    if (shift == 64) return std::nullopt;
    std::uint64_t& larger = static_cast<std::uint16_t>(a) > static_cast<std::uint16_t>(b) ? a : b;
    merged |= std::uint64_t{static_cast<std::uint16_t>(larger)} << shift;
    larger >>= kFactorBits;
  }
  return merged;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product = constant(0, mask_ & other.mask_);
  for (const Term& left : terms()) {
    for (const Term& right : other.terms()) {
      const std::optional<std::uint64_t> cells = multiplyFactors(left.cells, right.cells);
      if (!cells) return constant(0, 0);
      product.addTerm({*cells, left.coefficient * right.coefficient});
    }
  }
  return product;
}

Polynomial Polynomial::substitute(const Substitution& values) const {
  if (values.size() == 0 || asConstant()) return *this;
  Polynomial sum = constant(0, mask_);
  for (const Term& term : terms()) {
    const Polynomial* value = term.isLinear() ? values.find(term.getFirstCell()) : nullptr;
    if (value != nullptr) {
      sum.addMultiple(*value, term.coefficient);
    } else if (term.isLinear() || term.cells == 0) {
      sum.addTerm(term);
    } else {
      Polynomial product = constant(1, mask_);
      term.forEachCell(
          [&](std::int32_t offset) { product = product * values.getValue(offset, mask_); });
      sum.addMultiple(product, term.coefficient);
    }
  }
  return sum;
}

Polynomial Polynomial::normalize() const {
  const std::uint32_t leading = size_ == 0 ? 0 : terms().back().coefficient;
  return leading % 2 == 0 || leading == 1 ? *this : *this * ir::inverseOf(leading);
}

bool Polynomial::dependsOn(std::int32_t offset) const {
  bool isFound = false;
  for (const Term& term : terms()) {
    term.forEachCell([&](std::int32_t factor) { isFound |= factor == offset; });
  }
  return isFound;
}

std::optional<std::pair<std::int32_t, Polynomial>> Polynomial::solveForCell() const {
  for (const Term& term : terms()) {
    if (!term.isLinear() || term.coefficient % 2 == 0) continue;
    const std::int32_t offset = term.getFirstCell();
    const Polynomial value = cell(offset, mask_) - *this * ir::inverseOf(term.coefficient);
    if (value.isKnown() && !value.dependsOn(offset)) return std::pair(offset, value);
  }
  return std::nullopt;
}

std::string Polynomial::format() const {
  std::string text;
  for (std::uint32_t i = size_; i-- > 0;) {
    const Term& term = terms_[i];
    const bool isNegative = term.coefficient > mask_ / 2;
    const std::uint32_t size = isNegative ? -term.coefficient & mask_ : term.coefficient;
    text += isNegative ? "-" : text.empty() ? "" : "+";
    if (size != 1 || term.cells == 0) text += std::to_string(size);
    term.forEachCell([&](std::int32_t offset) { text += formatted("[{}]", offset); });
  }
  return text.empty() ? "0" : text;
}

void Substitution::set(std::int32_t offset, const Polynomial& value) {
  const auto found = std::ranges::find(entries_, offset, &Entry::first);
  if (found != entries_.end()) {
    found->second = value;
  } else {
    constexpr std::size_t kUsualSize = 8;
    entries_.reserve(kUsualSize);
    entries_.emplace_back(offset, value);
  }
}

}  // namespace hotglass::brainfuck
