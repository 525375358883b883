// Polynomials in the cells of the tape, with the wrapping arithmetic of a cell.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hotglass::brainfuck {

class Substitution;

class Polynomial {
 public:
  // The maximum distance of a variable's cell from the pointer.
  static constexpr std::int32_t kMaxOffset = 4096;

  struct Term {
    std::uint64_t cells;  // The factors, sorted, in kFactorBits each. A constant has none.
    std::uint32_t coefficient;

    bool isLinear() const { return cells != 0 && cells >> kFactorBits == 0; }
    std::int32_t getFirstCell() const { return static_cast<std::uint16_t>(cells) - kBias; }

    template <class Visit>
    void forEachCell(Visit visit) const {
      for (std::uint64_t rest = cells; rest != 0; rest >>= kFactorBits) {
        visit(static_cast<std::uint16_t>(rest) - kBias);
      }
    }
    bool operator==(const Term&) const = default;
  };

  // `mask` has the bits of a cell set.
  static Polynomial constant(std::uint32_t value, std::uint32_t mask) { return {{0, value}, mask}; }
  static Polynomial cell(std::int32_t offset, std::uint32_t mask) {
    return {{static_cast<std::uint64_t>(offset + kBias), 1},
            std::abs(offset) <= kMaxOffset ? mask : 0};
  }

  // Copies only the used terms; most polynomials have one or two.
  Polynomial(const Polynomial& other) { *this = other; }
  Polynomial& operator=(const Polynomial& other) {
    size_ = other.size_;
    mask_ = other.mask_;
    for (std::uint32_t i = 0; i < kMaxTerms && i < size_; ++i) terms_[i] = other.terms_[i];
    return *this;
  }

  // A result is unknown if it exceeds the limits on terms or factors, or has an unknown operand.
  bool isKnown() const { return mask_ != 0; }

  std::span<const Term> terms() const { return {terms_.data(), size_}; }
  std::optional<std::uint32_t> asConstant() const {
    if (isZero()) return 0;
    if (size_ == 1 && terms_[0].cells == 0) return terms_[0].coefficient;
    return std::nullopt;
  }
  bool isZero() const { return isKnown() && size_ == 0; }

  Polynomial operator+(const Polynomial& other) const { return auto(*this).addMultiple(other, 1); }
  Polynomial operator-(const Polynomial& other) const {
    return auto(*this).addMultiple(other, UINT32_MAX);
  }
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator+(std::uint32_t value) const { return *this + constant(value, mask_); }
  Polynomial operator*(std::uint32_t factor) const {
    return constant(0, mask_).addMultiple(*this, factor);
  }
  bool operator==(const Polynomial& other) const {
    return mask_ == other.mask_ && std::ranges::equal(terms(), other.terms());
  }

  Polynomial& addMultiple(const Polynomial& other, std::uint32_t factor);
  bool dependsOn(std::int32_t offset) const;

  Polynomial substitute(const Substitution& values) const;

  // Divides by the leading coefficient if it is odd, which preserves the roots.
  Polynomial normalize() const;

  // Solves `*this == 0` for one cell. Returns its offset and its value in terms of the other cells.
  std::optional<std::pair<std::int32_t, Polynomial>> solveForCell() const;

  template <class Cell>
  Cell evaluate(const Cell* pointer) const {
    std::uint32_t sum = 0;
    for (const Term& term : terms()) {
      std::uint32_t product = term.coefficient;
      term.forEachCell([&](std::int32_t offset) { product *= pointer[offset]; });
      sum += product;
    }
    return static_cast<Cell>(sum);
  }

  std::string format() const;

 private:
  static constexpr int kFactorBits = 16;
  static constexpr std::int32_t kBias = kMaxOffset + 1;
  static constexpr std::size_t kMaxTerms = 8;

  Polynomial(Term term, std::uint32_t mask) : size_((term.coefficient & mask) != 0), mask_(mask) {
    terms_[0] = {term.cells, term.coefficient & mask};
  }

  void setUnknown() { size_ = mask_ = 0; }
  static std::optional<std::uint64_t> multiplyFactors(std::uint64_t a, std::uint64_t b);
  void addTerm(Term term);

  std::uint32_t size_;
  std::uint32_t mask_;
  std::array<Term, kMaxTerms> terms_;  // Sorted by their cells.
};

// Maps cell offsets to polynomials. An absent cell maps to its own variable.
class Substitution {
 public:
  const Polynomial* find(std::int32_t offset) const {
    const auto found = std::ranges::find(entries_, offset, &Entry::first);
    return found == entries_.end() ? nullptr : &found->second;
  }
  Polynomial getValue(std::int32_t offset, std::uint32_t mask) const {
    const Polynomial* value = find(offset);
    return value != nullptr ? *value : Polynomial::cell(offset, mask);
  }
  void set(std::int32_t offset, const Polynomial& value);
  void clear() { entries_.clear(); }

  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  using Entry = std::pair<std::int32_t, Polynomial>;

  std::vector<Entry> entries_;
};

}  // namespace hotglass::brainfuck
