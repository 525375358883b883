// Forth's values: cells, execution tokens, return addresses and THROW codes.
#pragma once

#include <cstdint>

#include "hotglass/engine/index.hpp"

namespace hotglass::forth {

using Cell = std::int64_t;
using UCell = std::uint64_t;

constexpr Cell flagOf(bool condition) { return condition ? -1 : 0; }

inline Cell cellOf(const void* address) { return reinterpret_cast<Cell>(address); }

// An index into the dictionary.
enum class WordId : std::uint32_t {};

// An index into the threaded code.
using Position = std::uint32_t;

// Programs see both as tagged cells, so that a stray number is not taken for either. A word's
// execution token is also its name token.
inline constexpr Cell kXtTag = 0x5F00'0000;
inline constexpr Cell kReturnTag = 0x7E00'0000;

constexpr Cell xtOf(WordId word) { return kXtTag + indexOf(word); }
constexpr WordId wordOf(Cell xt) { return static_cast<WordId>(xt - kXtTag); }
constexpr Cell returnAddressOf(Position position) { return kReturnTag + position; }

// The standard's THROW codes that the kernel itself raises or treats specially.
inline constexpr Cell kAbort = -1;
inline constexpr Cell kAbortWithMessage = -2;
inline constexpr Cell kStackOverflow = -3;
inline constexpr Cell kStackUnderflow = -4;
inline constexpr Cell kReturnStackOverflow = -5;
inline constexpr Cell kReturnStackUnderflow = -6;
inline constexpr Cell kDictionaryOverflow = -8;
inline constexpr Cell kInvalidAddress = -9;
inline constexpr Cell kDivisionByZero = -10;
inline constexpr Cell kOutOfRange = -11;
inline constexpr Cell kUndefinedWord = -13;
inline constexpr Cell kCompileOnly = -14;
inline constexpr Cell kInvalidForget = -15;
inline constexpr Cell kNameTooLong = -19;
inline constexpr Cell kUnsupported = -21;
inline constexpr Cell kControlMismatch = -22;
inline constexpr Cell kReturnStackImbalance = -25;
inline constexpr Cell kUserInterrupt = -28;
inline constexpr Cell kNotCreated = -31;
inline constexpr Cell kInvalidName = -32;
inline constexpr Cell kEndOfFile = -39;
inline constexpr Cell kFloatStackOverflow = -44;
inline constexpr Cell kFloatStackUnderflow = -45;

// Hotglass's own.
inline constexpr Cell kUnfinishedDefinition = -256;
inline constexpr Cell kNestedTooDeeply = -257;
inline constexpr Cell kNoMachineCode = -258;
inline constexpr Cell kUnterminatedString = -259;

// As in Gforth, a failure of the operating system is its errno value, counted down from here.
inline constexpr Cell kFirstSystemError = -512;

// EXCEPTION hands out codes from here down.
inline constexpr Cell kFirstProgramError = -4096;

constexpr Cell iorOf(int error) { return error == 0 ? 0 : kFirstSystemError - error; }

}  // namespace hotglass::forth
