// Access to the addresses that a program supplies. They may be unaligned, and a bad one is meant to
// fault, which becomes a THROW: so sanitizers are told to look away.
#pragma once

#include <span>
#include <string_view>

#include "lang/forth/vm/cell.h"

namespace hotglass::forth {

template <class T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  T value;
};

template <class T>
__attribute__((no_sanitize("address", "undefined"))) inline T loadFrom(UCell address) {
  return reinterpret_cast<const volatile Unaligned<T>*>(address)->value;
}

template <class T>
__attribute__((no_sanitize("address", "undefined"))) inline void storeTo(UCell address, T value) {
  reinterpret_cast<volatile Unaligned<T>*>(address)->value = value;
}

// Faults now, if at all, and not later inside a library that holds a lock or owns memory.
inline std::span<char> bytesAt(Cell address, Cell length) {
  constexpr Cell kSmallestPage = 4096;
  constexpr UCell kNeverMapped = ~UCell{0};
  static constinit char nothing = 0;
  if (length == 0) return {&nothing, 0};

  const UCell first = address;
  loadFrom<char>(length < 0 ? kNeverMapped : first + length - 1);
  for (Cell offset = 0; offset < length; offset += kSmallestPage) loadFrom<char>(first + offset);
  return {reinterpret_cast<char*>(address), static_cast<std::size_t>(length)};
}

inline std::string_view textAt(Cell address, Cell length) {
  const std::span<char> bytes = bytesAt(address, length);
  return {bytes.data(), bytes.size()};
}

}  // namespace hotglass::forth
