// Stage 0: just enough of a Forth compiler, in C++, to compile the real one.
//
// It knows integers, character literals and six words: : ; constant variable \ and (. The system's
// source defines everything else before using it, IF included, and soon replaces those six too.
#pragma once

#include "lang/forth/vm/vm.h"

namespace hotglass::forth {

// Adds a word for each primitive, service and register, and constants for the kernel's numbers.
void defineKernelWords(Vm& vm);

// Throws Error.
void compileWithStage0(Vm& vm, std::shared_ptr<const Source> source);

}  // namespace hotglass::forth
