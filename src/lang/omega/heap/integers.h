// Integers of any size, on GMP. One that fits in 64 bits is always small.
#pragma once

#include <optional>
#include <string>

#include "lang/omega/heap/heap.h"

namespace hotglass::omega {

// The value of a token that spells an integer. Fails if it is too big.
std::optional<Value> parseInteger(Heap& heap, std::string_view token);

void appendInteger(std::string& text, Value integer);

// Negative, zero or positive, as `a` is less than, equal to or greater than `b`.
int compareIntegers(Value a, Value b);

// What the word `=` says.
bool areEqual(Value a, Value b);

}  // namespace hotglass::omega
