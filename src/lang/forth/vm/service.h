// Services: primitives that are plain C++ functions, which compiled code calls directly.
//
// A service is `R name(Vm&, Cell..., double...)`, where R is void, Cell, double or
// Cells<N>. Its stack effect follows from that, with the deepest item first. It never touches the
// stacks, and reports a failure as a code for Forth to throw. It may fault on a program's address,
// and so must own nothing while it reads or writes one. A C++ exception from it ends the run.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "lang/forth/vm/vm.h"

namespace hotglass::forth {

template <std::size_t count>
using Cells = std::array<Cell, count>;

enum ServiceTrait : std::uint8_t {
  Public = 1 << 0,         // It is in the Forth word list, and not only the system's.
  WritesNothing = 1 << 1,  // It changes no memory that a program could have read before.
  NeedsFrames = 1 << 2,    // It records the return stack pointer, so native frames must exit first.
};

struct Service {
  std::string_view name;
  Effect effect;
  std::uint8_t traits;
  const void* (*function)();
  void (*invoke)(Vm&);  // On the Vm's stacks, which must suit the effect.

  bool has(ServiceTrait trait) const { return (traits & trait) != 0; }
};

namespace detail {

template <class Result, class... Arguments>
auto withoutNoexcept(Result (*function)(Arguments...)) -> decltype(function);

template <auto function, class Signature = decltype(withoutNoexcept(function))>
struct Adapter;

template <auto function, class Result, class... Arguments>
struct Adapter<function, Result (*)(Vm&, Arguments...)> {
  static constexpr int kCellsIn = (0 + ... + std::is_same_v<Arguments, Cell>);
  static constexpr int kFloatsIn = sizeof...(Arguments) - kCellsIn;
  static constexpr bool kReturnsFloat = std::is_same_v<Result, double>;
  static constexpr bool kReturnsArray = std::is_class_v<Result>;
  static_assert(kCellsIn <= 5, "The arguments must fit in registers");

  static constexpr int cellsOut() {
    if constexpr (kReturnsArray) return std::tuple_size_v<Result>;
    return std::is_same_v<Result, Cell>;
  }

  template <int index>
  static auto argument(const Vm& vm) {
    if constexpr (index < kCellsIn) {
      return vm.sp[kCellsIn - 1 - index];
    } else {
      return vm.fp[kCellsIn + kFloatsIn - 1 - index];
    }
  }

  static Result shielded(Vm& vm, Arguments... arguments) noexcept {
    if constexpr (noexcept(function(vm, arguments...))) {
      return function(vm, arguments...);
    } else {
      return vm.callWithExceptionBarrier([&] { return function(vm, arguments...); });
    }
  }

  template <int... indices>
  static Result call(Vm& vm, std::integer_sequence<int, indices...>) {
    return shielded(vm, argument<indices>(vm)...);
  }

  static void invoke(Vm& vm) {
    constexpr std::make_integer_sequence<int, sizeof...(Arguments)> kIndices;
    Cell* sp = vm.sp + kCellsIn;
    double* fp = vm.fp + kFloatsIn;
    if constexpr (kReturnsArray) {
      for (const Cell cell : call(vm, kIndices)) *--sp = cell;
    } else if constexpr (kReturnsFloat) {
      *--fp = call(vm, kIndices);
    } else if constexpr (std::is_void_v<Result>) {
      call(vm, kIndices);
    } else {
      *--sp = call(vm, kIndices);
    }
    vm.sp = sp;
    vm.fp = fp;
  }

  static const void* address() { return reinterpret_cast<const void*>(shielded); }
};

}  // namespace detail

template <auto function>
constexpr Service service(std::string_view name, int traits = 0) {
  using A = detail::Adapter<function>;
  return {
      .name = name,
      .effect = {.data = {A::kCellsIn, A::cellsOut()}, .floats = {A::kFloatsIn, A::kReturnsFloat}},
      .traits = static_cast<std::uint8_t>(traits),
      .function = A::address,
      .invoke = A::invoke};
}

// One table for each file in services/.
using ServiceTable = std::span<const Service>;
extern const ServiceTable kCompilerServices, kFileServices, kFloatServices, kHostServices,
    kMemoryServices, kNativeCodeServices;

inline constexpr const ServiceTable* kServiceTables[] = {&kCompilerServices, &kFileServices,
                                                         &kFloatServices,    &kHostServices,
                                                         &kMemoryServices,   &kNativeCodeServices};

// The operand of Op::Service is the table's index times this, plus the index within the table.
inline constexpr UCell kServicesPerTable = 256;

inline const Service& serviceAt(UCell operand) {
  return (*kServiceTables[operand / kServicesPerTable])[operand % kServicesPerTable];
}

// What may make or retire code cannot be a service, because compiled callers would not notice.
// These are the first of every Vm's host functions.
struct KernelHostWord {
  std::string_view name;
  Cell (*function)(Vm&);
};
extern const std::span<const KernelHostWord> kKernelHostWords;

// Gives a word machine code now, if it can have any.
void compileNatively(Vm& vm, Cell xt);

}  // namespace hotglass::forth
