// Binds a function's symbols to addresses in this process.
#pragma once

#include <string>

#include "hotglass/engine/builder.hpp"
#include "support/function_ref.h"

namespace hotglass::engine {

// Emits whatever gives the address of the symbol, and returns that value.
using SymbolResolver = FunctionRef<ir::Value(ir::Builder& builder, const std::string& name)>;

// Afterwards no reachable block of `function` has a SymbolAddress or a Callee::Target::Symbol.
void bindSymbols(ir::Function& function, SymbolResolver resolve);

// Asks the dynamic linker. Throws ir::InvalidIrError with `position` if it has no such symbol.
const void* findHostSymbol(const std::string& name, std::optional<std::uint64_t> position);

}  // namespace hotglass::engine
