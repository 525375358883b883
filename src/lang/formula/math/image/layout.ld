/* Lays the kernel image out as kernel_image.h describes. */
ENTRY(evaluateKernel)
SECTIONS
{
  .image 0 :
  {
    *(.entry)
    *(.text .text.*)
    instruction_bytes = .;
    *(.rodata .rodata.*)
    . = ALIGN(4);
    LONG(instruction_bytes)
  }
  .unsupported : { *(.data .data.* .bss .bss.* .got) }
  ASSERT(SIZEOF(.unsupported) == 0, "the kernel image has writable data or absolute addresses")
  /DISCARD/ : { *(.eh_frame .note.*) }
}
