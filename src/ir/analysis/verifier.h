// Checks the rules that every function must keep: those of opcode.hpp and function.hpp. Each check
// throws InvalidIrError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hotglass/engine/function.hpp"
#include "hotglass/engine/signature.hpp"

namespace hotglass::ir {

// `stage` is the pass that last changed the function, if any.
void verify(const Function& function, std::string_view stage = {});

// Checks the rules that do not depend on the graph, for `inst` at the end of `block`.
void verifyNewInstruction(const Function& function, BlockId block, const Inst& inst,
                          std::span<const Value> inputs);

// For the rules of other components. The second form names the instruction, and lists the function.
[[noreturn]] void reportInvalidIr(const Function& function, OriginId origin, std::string_view rule);
[[noreturn]] void reportInvalidIr(const Function& function, Value value, std::string_view rule);

// Returns why `arguments` cannot be passed to a function with this signature, if they cannot.
std::optional<std::string> findArgumentMismatch(const Signature& signature,
                                                std::span<const Type> arguments);

// Returns the inputs of a Call or a CallPure without its target and its frame state.
std::span<const Value> getArguments(const Function& function, Value call);

}  // namespace hotglass::ir
