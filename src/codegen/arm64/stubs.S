// The ways into and out of generated code. abi.h describes them, and abi.cpp checks the offsets.
#include "codegen/stubs.h"

.set kEntryFrameBytes, 160

// Applies `action` to each pair of registers that C expects to keep, and its place in the frame.
.macro preserved action
  \action x19, x20, 16
  \action x21, x22, 32
  \action x23, x24, 48
  \action x25, x26, 64
  \action x27, x28, 80
  \action d8, d9, 96
  \action d10, d11, 112
  \action d12, d13, 128
  \action d14, d15, 144
.endm

.macro save low, high, offset
  stp \low, \high, [sp, \offset]
  .cfi_rel_offset \low, \offset
  .cfi_rel_offset \high, \offset + 8
.endm

.macro restore low, high, offset
  ldp \low, \high, [sp, \offset]
.endm

// Pushes a frame record at the bottom of that many bytes.
.macro open_frame bytes
  stp x29, x30, [sp, -\bytes]!
  .cfi_def_cfa_offset \bytes
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  mov x29, sp
.endm

.macro close_frame bytes
  ldp x29, x30, [sp], \bytes
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
.endm

.text

// (context, entry, first, second). The first two native arguments are x0 and x1; the result is x0.
function enterNativeCode
  .cfi_startproc
  open_frame kEntryFrameBytes
  preserved save
  mov x28, x0
  str x29, [x28, HOTGLASS_ENTRY_FRAME]
  mov x16, x1
  mov x0, x2
  mov x1, x3
  blr x16
  mov x1, 1
.Lleave:
  preserved restore
  close_frame kEntryFrameBytes
  ret
  .cfi_endproc
  .size enterNativeCode, . - enterNativeCode

// The frame record puts the exit's return address just below the exiting frame.
function deoptimizeNativeCode
  stp x29, x30, [sp, -16]!
  mov x29, sp
  sub sp, sp, HOTGLASS_SAVED_REGISTERS_BYTES
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26, 27
    str x\number, [sp, 8 * \number]
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
    str d\number, [sp, HOTGLASS_SAVED_FLOATS + 8 * \number]
  .endr
  .irp number, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
    str d\number, [sp, HOTGLASS_SAVED_FLOATS + 8 * \number]
  .endr
  mov x0, x28
  mov x1, sp
  add x2, x29, 16
  ldr x16, [x28, HOTGLASS_ON_DEOPT]
  blr x16
  ldr x16, [x28, HOTGLASS_ENTRY_FRAME]
  mov sp, x16
  mov x1, 0
  b .Lleave
  .size deoptimizeNativeCode, . - deoptimizeNativeCode

// (function, argument, stack, bytes)
function callOnStack
  .cfi_startproc
  open_frame 16
  .cfi_def_cfa_register x29
  add x2, x2, x3
  mov sp, x2
  mov x16, x0
  mov x0, x1
  blr x16
  mov sp, x29
  close_frame 16
  ret
  .cfi_endproc
  .size callOnStack, . - callOnStack

.section .note.GNU-stack, "", %progbits
