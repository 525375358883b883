// The ways into and out of generated code. abi.h describes them, and abi.cpp checks the offsets.
.intel_syntax noprefix
#include "codegen/stubs.h"

.text

// (context, entry, first, second). The first two native arguments are rdi and rsi, as is the result.
function enterNativeCode
  .cfi_startproc
  .irp saved, rbp, rbx, r12, r13, r14, r15
    push \saved
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \saved, 0
  .endr
  sub rsp, 8
  .cfi_adjust_cfa_offset 8
  mov r15, rdi
  mov [r15 + HOTGLASS_ENTRY_FRAME], rsp
  mov rax, rsi
  mov rdi, rdx
  mov rsi, rcx
  call rax
  mov rax, rdi
  mov edx, 1
.Lleave:
  add rsp, 8
  .cfi_adjust_cfa_offset -8
  .irp saved, r15, r14, r13, r12, rbx, rbp
    pop \saved
    .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_endproc
  .size enterNativeCode, . - enterNativeCode

// A leaf's frame need not be aligned, so this aligns the stack for itself.
function deoptimizeNativeCode
  lea rax, [rsp + 8]
  sub rsp, HOTGLASS_SAVED_REGISTERS_BYTES
  and rsp, -16
  .set slot, 8
  .irp saved, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14
    mov [rsp + slot], \saved
    .set slot, slot + 8
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
    movq [rsp + HOTGLASS_SAVED_FLOATS + 8 * \number], xmm\number
  .endr
  mov rdi, r15
  mov rsi, rsp
  mov rdx, rax
  call [r15 + HOTGLASS_ON_DEOPT]
  mov rsp, [r15 + HOTGLASS_ENTRY_FRAME]
  xor edx, edx
  jmp .Lleave
  .size deoptimizeNativeCode, . - deoptimizeNativeCode

// (function, argument, stack, bytes)
function callOnStack
  .cfi_startproc
  push rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset rbp, 0
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  lea rsp, [rdx + rcx]
  mov rax, rdi
  mov rdi, rsi
  call rax
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size callOnStack, . - callOnStack

.section .note.GNU-stack, "", @progbits
