/* Hotglass for C and C++: formulas compiled to native code, and Forth, Brainfuck and omega inside
 * your program. The library never exits or prints, and installs no signal handler unless asked. */
#ifndef HOTGLASS_HOTGLASS_H
#define HOTGLASS_HOTGLASS_H

#include "common.h"
#include "formula.h"
#include "instance.h"

#endif
