// The functions that compiled code calls. No exception leaves them.
#pragma once

#include <cstdint>

#include "lang/omega/vm/builtins.h"

namespace hotglass::omega::callbacks {

// These may collect garbage, and have no effect if they fail: the code then deoptimizes, and
// the interpreter fails in the same way. They return Unbound or null on failure.
Value runWord(Tab* tab, WordFunction function, Operands operands) noexcept;
Quote* newList(Tab* tab, std::int64_t length) noexcept;
Quote* packList(Tab* tab, const Value* first, const Value* end) noexcept;

// These may have any side effect, and return false if the caller must deoptimize.
std::int64_t interpretItem(Tab* tab, Quote* quote, std::int64_t index) noexcept;
std::int64_t interpretCall(Tab* tab, Value callee) noexcept;

// These have no side effects.
const void* getEntryPoint(Tab* tab, Value callee) noexcept;
std::int64_t areEqual(Value a, Value b) noexcept;

}  // namespace hotglass::omega::callbacks
