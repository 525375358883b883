// Turns source text into a quote.
#pragma once

#include <memory>

#include "lang/omega/heap/heap.h"
#include "lang/omega/syntax/names.h"
#include "support/source.h"

namespace hotglass::omega {

enum class Provenance {
  User,     // A file or a line at the prompt: failures point into it.
  Program,  // A string that a program made: failures point at the word that ran it.
};

// Throws Failure.
Quote* parse(Heap& heap, Names& names, const std::shared_ptr<const Source>& source,
             Provenance provenance);

// The integer that is the text's only item, if it is one. Throws Failure if it does not parse.
std::optional<Value> parseOnlyInteger(Heap& heap, std::string_view text);

// Whether the text ends inside a quote or a string, so that a prompt should ask for more.
bool isUnfinished(std::string_view text);

}  // namespace hotglass::omega
