// For each back end's stubs.S: the layout of abi.h's structures, in a form that it can read.
#pragma once

#define HOTGLASS_ENTRY_FRAME 16
#define HOTGLASS_ON_DEOPT 32
#define HOTGLASS_SAVED_FLOATS 256
#define HOTGLASS_SAVED_REGISTERS_BYTES 512

#ifdef __ASSEMBLER__
// clang-format off
.macro function name
  .globl \name
  .hidden \name
  .type \name, %function
  .p2align 4
\name:
.endm
// clang-format on
#endif
