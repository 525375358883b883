// Simplifies the basic blocks of a warm loop. Copying a cell takes a temporary cell and two loops,
// and generated programs contain redundant clears. Each run of arithmetic is therefore executed
// symbolically, and regenerated from the final value of each cell.
#pragma once

#include "lang/brainfuck/bytecode/program.h"

namespace hotglass::brainfuck {

// Replaces the body of `loop` if the result has fewer operations. Inner loops are not changed.
void simplifyBlocks(Loop& loop, Program& program);

}  // namespace hotglass::brainfuck
