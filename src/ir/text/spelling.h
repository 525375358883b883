// The words of the text form, in the order of the enumerations that they name.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "hotglass/engine/opcode.hpp"

namespace hotglass::ir {

using Spellings = std::span<const std::string_view>;

inline constexpr std::string_view kTypeNames[] = {"void",   "int",    "float",  "i32",  "f32",
                                                  "vec128", "vec256", "vec512", "state"};
inline constexpr std::string_view kMemoryFlagNames[] = {"always", "here", "mayfault"};
inline constexpr std::string_view kConventionNames[] = {"native", "c"};
inline constexpr std::string_view kTargetNames[] = {"address", "self"};
inline constexpr std::string_view kWidthNames[] = {"Whole", "U8", "S8", "U16", "S16", "U32", "S32"};
inline constexpr std::string_view kFloat32LaneSuffix = ".F32";
inline constexpr std::string_view kRoundingNames[] = {"NearestEven", "Down", "Up", "TowardZero"};
inline constexpr std::string_view kConditionNames[] = {
    "Equal",     "NotEqual", "Less",       "GreaterEqual", "Greater",
    "LessEqual", "Below",    "AboveEqual", "Above",        "BelowEqual"};

// What may follow the opcode after a dot.
constexpr Spellings detailNames(Opcode op) {
  if (has(op, HasWidth)) return kWidthNames;
  if (has(op, HasCondition)) return kConditionNames;
  if (has(op, HasRounding)) return kRoundingNames;
  return {};
}

// An error message may have to name a value that is out of range.
template <class Enum>
constexpr std::string_view spell(Spellings names, Enum value) {
  return std::to_underlying(value) < names.size() ? names[std::to_underlying(value)] : "invalid";
}

constexpr std::string_view getTypeName(Type type) { return spell(kTypeNames, type); }

}  // namespace hotglass::ir
