// Services for blocks of memory, strings and the heap.

#include <cstring>

#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

constexpr Cell kAllocateFailed = -59;
constexpr Cell kFreeFailed = -60;
constexpr Cell kResizeFailed = -61;

// ( from to u -- )
void move(Vm&, Cell from, Cell to, Cell length) {
  std::memmove(bytesAt(to, length).data(), bytesAt(from, length).data(), length);
}

// ( from to u -- ) Byte by byte from the lowest, so that an overlap repeats a pattern.
void moveUpward(Vm& vm, Cell from, Cell to, Cell length) {
  if (static_cast<UCell>(to) - from >= static_cast<UCell>(length))
    return move(vm, from, to, length);
  const char* source = bytesAt(from, length).data();
  for (char& byte : bytesAt(to, length)) byte = *source++;
}

// ( from to u -- ) Likewise from the highest.
void moveDownward(Vm& vm, Cell from, Cell to, Cell length) {
  if (static_cast<UCell>(from) - to >= static_cast<UCell>(length))
    return move(vm, from, to, length);
  const std::span<char> source = bytesAt(from, length);
  const std::span<char> target = bytesAt(to, length);
  for (Cell index = length; index-- > 0;) target[index] = source[index];
}

// ( c-addr u char -- )
void fill(Vm&, Cell address, Cell length, Cell byte) {
  std::memset(bytesAt(address, length).data(), static_cast<unsigned char>(byte), length);
}

// ( c-addr1 u1 c-addr2 u2 -- n )
Cell compare(Vm&, Cell first, Cell firstLength, Cell second, Cell secondLength) {
  const int order = textAt(first, firstLength).compare(textAt(second, secondLength));
  return (order > 0) - (order < 0);
}

// ( c-addr1 u1 c-addr2 u2 -- flag )
Cell isSameName(Vm&, Cell first, Cell firstLength, Cell second, Cell secondLength) {
  return flagOf(sameName(textAt(first, firstLength), textAt(second, secondLength)));
}

// ( c-addr1 u1 c-addr2 u2 -- c-addr3 u3 flag )
Cells<3> search(Vm&, Cell address, Cell length, Cell sought, Cell soughtLength) {
  const std::string_view text = textAt(address, length);
  const void* match =
      memmem(text.data(), text.size(), textAt(sought, soughtLength).data(), soughtLength);
  const Cell skipped = match != nullptr ? static_cast<const char*>(match) - text.data() : 0;
  return {address + skipped, length - skipped, flagOf(match != nullptr)};
}

// ( u -- addr ior )
[[gnu::always_inline]] inline Cells<2> allocate(Vm& vm, Cell size) noexcept {
  const void* block = vm.heap.allocate(size);
  return {cellOf(block), block != nullptr ? 0 : kAllocateFailed};
}

// ( addr -- ior )
[[gnu::always_inline]] inline Cell release(Vm& vm, Cell address) noexcept {
  void* block = reinterpret_cast<void*>(address);
  return block == nullptr || vm.heap.release(block) ? 0 : kFreeFailed;
}

// ( addr u -- addr' ior )
Cells<2> resize(Vm& vm, Cell address, Cell size) {
  void* block = reinterpret_cast<void*>(address);
  if (block == nullptr) return allocate(vm, size);
  const void* moved = vm.heap.resize(block, size);
  return moved != nullptr ? Cells<2>{cellOf(moved), 0} : Cells<2>{address, kResizeFailed};
}

constexpr Service kServices[] = {
    service<move>("move", Public),
    service<moveUpward>("cmove", Public),
    service<moveDownward>("cmove>", Public),
    service<fill>("fill", Public),
    service<compare>("compare", Public | WritesNothing),
    service<isSameName>("same-name?", WritesNothing),
    service<search>("search", Public | WritesNothing),
    service<allocate>("allocate", Public),
    service<release>("free", Public),
    service<resize>("resize", Public),
};

}  // namespace

constinit const ServiceTable kMemoryServices = kServices;

}  // namespace hotglass::forth
