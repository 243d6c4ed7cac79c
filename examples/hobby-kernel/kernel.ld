ENTRY(start)
SECTIONS {
    .text 0x80000000 : { KEEP(*(.text.start)) *(.text .text.* .rodata .rodata.* .srodata*) }
    .data : ALIGN(4K) { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) } /* QEMU's loader zeroes it */
    .stack (NOLOAD) : ALIGN(16) { . += 8K; }
    free_ram = .;
}
INCLUDE lull.ld
