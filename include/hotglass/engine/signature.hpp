// The types of a C function, for calling one and for being one.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "function.hpp"

namespace hotglass::ir {

// A C parameter or result. An integer of one or two bytes is an Int32 with a narrow `width`.
struct AbiType {
  constexpr AbiType(Type type = Type::Void, Width width = Width::Whole)
      : type(type), width(width) {}

  bool operator==(const AbiType&) const = default;

  Type type;
  Width width;
};

struct Signature {
  std::vector<AbiType> parameters;
  AbiType result;

  // Whether more arguments may follow `parameters`, as for printf().
  bool isVariadic = false;

  bool operator==(const Signature&) const = default;
};

// A function that is called by name: one of the module's own, or an imported one.
struct FunctionDeclaration {
  std::string name;
  Signature signature;

  // The alias classes that it may access. Narrower sets keep more values in registers.
  AliasSet reads = kAllMemory;
  AliasSet writes = kAllMemory;
};

template <class T>
constexpr AbiType getAbiType() {
  if constexpr (std::is_void_v<T>) {
    return Type::Void;
  } else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T>) {
    return Type::Int;
  } else if constexpr (std::is_enum_v<T>) {
    return getAbiType<std::underlying_type_t<T>>();
  } else {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "only integers, pointers, float and double can be passed by value");
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::Float32 : Type::Float;
    if (sizeof(T) == 1) return {Type::Int32, std::is_signed_v<T> ? Width::S8 : Width::U8};
    if (sizeof(T) == 2) return {Type::Int32, std::is_signed_v<T> ? Width::S16 : Width::U16};
    return sizeof(T) == 4 ? Type::Int32 : Type::Int;
  }
}

template <class Result, class... Parameters>
Signature getSignature(Result (* /*function*/)(Parameters...)) {
  return {{getAbiType<Parameters>()...}, getAbiType<Result>()};
}

template <class Result, class... Parameters>
Signature getSignature(Result (* /*function*/)(Parameters..., ...)) {
  return {{getAbiType<Parameters>()...}, getAbiType<Result>(), true};
}

// For a function type, as in getSignature<int(const char*, ...)>().
template <class FunctionType>
  requires std::is_function_v<FunctionType>
Signature getSignature() {
  return getSignature(static_cast<FunctionType*>(nullptr));
}

}  // namespace hotglass::ir
