// The machine that executes primitives.h. Its public methods are what any machine must have.
//
// Every method is inlined into the interpreter's loop, which keeps these members in registers only
// for as long as the object's address never escapes.
#pragma once

#include <cmath>

#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/primitives.h"
#include "lang/forth/vm/vm.h"

#define HOTGLASS_INLINE [[gnu::always_inline]]

namespace hotglass::forth {

class Executor {
 public:
  using Cell = UCell;  // Unsigned, so that arithmetic wraps.
  using Float = double;
  using Signed = std::int64_t;

  HOTGLASS_INLINE Cell pop() { return *sp_++; }
  HOTGLASS_INLINE void push(Cell cell) { *--sp_ = cell; }
  HOTGLASS_INLINE Float popFloat() { return *vm_.fp++; }
  HOTGLASS_INLINE void pushFloat(Float value) { *--vm_.fp = value; }
  HOTGLASS_INLINE Cell popReturn() { return *rp_++; }
  HOTGLASS_INLINE void pushReturn(Cell cell) { *--rp_ = cell; }
  HOTGLASS_INLINE Cell returnItem(int depth) const { return rp_[depth]; }

  // Throws the code unless the flag is true. It must come before any push or store, and a primitive
  // must return at once if it gives false. A machine that emits IR always gives true.
  HOTGLASS_INLINE bool require(Cell flag, Signed code) {
    if (flag == 0) failure_ = code;
    return flag != 0;
  }

  // Returns whether to take a fast path that requires `flag`. This machine records a profile here
  // and in speculateConstant(); a machine that emits IR follows that profile, behind a guard.
  HOTGLASS_INLINE bool speculate(Cell flag) {
    if (flag == 0 && hasOwnCell()) ip_[-1].feedback.division.hasFailedSpeculation = true;
    return flag != 0;
  }
  HOTGLASS_INLINE Cell speculateConstant(Cell value) {
    if (hasOwnCell()) ip_[-1].feedback.division.divisor.record(value);
    return value;
  }

  static Cell constant(Signed value) { return value; }
  static Cell select(Cell flag, Cell ifTrue, Cell ifFalse) { return flag != 0 ? ifTrue : ifFalse; }
  static Cell shiftLeft(Cell a, Cell count) { return a << (count & kShiftMask); }
  static Cell shiftRight(Signed a, Cell count) { return a >> (count & kShiftMask); }
  static Cell shiftRightUnsigned(Cell a, Cell count) { return a >> (count & kShiftMask); }
  static Cell mulHigh(Signed a, Signed b) { return static_cast<__int128>(a) * b >> kCellBits; }
  static Cell mulHighUnsigned(Cell a, Cell b) { return static_cast<Wide>(a) * b >> kCellBits; }

  // The divisor is not zero, and the quotient fits.
  HOTGLASS_INLINE static Cell quotient(Division division, Signed a, Signed b) {
    if (division == Division::Unsigned) return static_cast<Cell>(a) / b;
    return a / b - (division == Division::Floored && a % b != 0 && (a ^ b) < 0);
  }
  HOTGLASS_INLINE static Cell remainder(Division division, Cell a, Cell b) {
    return a - quotient(division, a, b) * b;
  }
  static Cell wideQuotient(Cell low, Cell high, Cell divisor) {
    return (static_cast<Wide>(high) << kCellBits | low) / divisor;
  }

  // Both give Forth's flags: all ones, or zero.
  HOTGLASS_INLINE static Cell compare(ir::Condition condition, Cell a, Cell b) {
    if (condition == ir::Condition::Below) return flagOf(a < b);
    if (condition == ir::Condition::Above) return flagOf(a > b);
    return flagOf(holds<Signed>(condition, a, b));
  }
  HOTGLASS_INLINE static Cell compareFloats(ir::Condition condition, Float a, Float b) {
    return flagOf(holds(condition, a, b));
  }

  HOTGLASS_INLINE Cell load(ir::Width width, Cell address) {
    save();
    switch (width) {
      case ir::Width::U8: return loadFrom<std::uint8_t>(address);
      case ir::Width::U16: return loadFrom<std::uint16_t>(address);
      case ir::Width::S16: return loadFrom<std::int16_t>(address);
      case ir::Width::U32: return loadFrom<std::uint32_t>(address);
      case ir::Width::S32: return loadFrom<std::int32_t>(address);
      default: return loadFrom<Cell>(address);
    }
  }
  HOTGLASS_INLINE void store(ir::Width width, Cell address, Cell value) {
    save();
    switch (width) {
      case ir::Width::U8: return storeTo<std::uint8_t>(address, value);
      case ir::Width::U16: return storeTo<std::uint16_t>(address, value);
      case ir::Width::U32: return storeTo<std::uint32_t>(address, value);
      default: return storeTo(address, value);
    }
  }
  HOTGLASS_INLINE Float loadFloat(Cell address) {
    save();
    return loadFrom<Float>(address);
  }
  HOTGLASS_INLINE void storeFloat(Cell address, Float value) {
    save();
    storeTo(address, value);
  }

  static Float toFloat(Signed value) { return static_cast<Float>(value); }
  static Cell toCell(Float value) {
    return std::fabs(value) < 0x1p63 ? static_cast<Signed>(value) : INT64_MIN;
  }
  static Float absolute(Float value) { return std::fabs(value); }
  static Float squareRoot(Float value) { return std::sqrt(value); }
  HOTGLASS_INLINE static Float round(ir::Rounding rounding, Float value) {
    if (rounding == ir::Rounding::Down) return std::floor(value);
    return rounding == ir::Rounding::TowardZero ? std::trunc(value) : std::nearbyint(value);
  }
  static Float apply(UnaryMaths function, Float a) { return function(a); }
  static Float apply(BinaryMaths function, Float a, Float b) { return function(a, b); }

 protected:
  HOTGLASS_INLINE Executor(Vm& vm, Position start)
      : vm_(vm), code_(vm.code.data()), ip_(code_ + start), sp_(vm.sp), rp_(vm.rp) {}

  HOTGLASS_INLINE Position nextPosition() const { return ip_ - code_; }

  // An operation that is performed in place of another has no cell to keep a profile in.
  HOTGLASS_INLINE bool hasOwnCell() const { return current_ == ip_ - 1; }

  // The float and locals stack pointers always live in the Vm.
  HOTGLASS_INLINE void save() {
    vm_.position = nextPosition() - 1;
    vm_.sp = sp_;
    vm_.rp = rp_;
    std::atomic_signal_fence(std::memory_order_seq_cst);  // The next access may fault.
  }
  HOTGLASS_INLINE void restore() {
    sp_ = vm_.sp;
    rp_ = vm_.rp;
  }

  Vm& vm_;
  Instruction* const code_;
  const Instruction* current_ = nullptr;
  Instruction* ip_;  // The cell after the current one.
  Signed* sp_;
  Signed* rp_;
  Signed failure_ = 0;

 private:
  using Wide = unsigned __int128;

  static constexpr int kCellBits = 64;
  static constexpr Cell kShiftMask = kCellBits - 1;

  template <class T>
  HOTGLASS_INLINE static bool holds(ir::Condition condition, T a, T b) {
    switch (condition) {
      case ir::Condition::Equal: return a == b;
      case ir::Condition::NotEqual: return a != b;
      case ir::Condition::Less: return a < b;
      case ir::Condition::LessEqual: return a <= b;
      case ir::Condition::Greater: return a > b;
      default: return a >= b;
    }
  }
};

}  // namespace hotglass::forth
