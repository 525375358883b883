// Shows a compiled function as text: each piece of its source beside its machine code.
#pragma once

#include <optional>
#include <string>

#include "runtime/observer.h"

namespace hotglass::inspect {

struct Unit;
struct Recording;

struct XrayOptions {
  bool colour = false;
  bool bytecodeColumn = false;  // Between the source and the machine code.
  bool allBytecode = false;     // In a section of its own, with what left no machine code.
  bool registers = false;

  // Shows the IR after this pass: or after the last that changed it, or after each that did.
  std::optional<std::string> pass;
};

inline constexpr std::string_view kLastPass = "last";
inline constexpr std::string_view kEveryPass = "all";

std::string xrayOf(const Unit& unit, const Recording& recording, const XrayOptions& options);

// For a language's own words. `onlyContext` is as in the ir::Function that the code was made from.
std::string xrayOf(const runtime::Code& code, const runtime::SourceMap& sourceMap,
                   const void* onlyContext, const XrayOptions& options = {});

// Whether a user who asks for `word` means this unit: "fib" finds "fib" and "FIB loop", and "12:5"
// finds "loop 12:5".
bool isCalled(const Unit& unit, std::string_view word);

// Whether the unit has that word or loop anywhere inside it.
bool contains(const Unit& unit, std::string_view word);

}  // namespace hotglass::inspect
