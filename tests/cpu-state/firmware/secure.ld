ENTRY(start_kernel)
SECTIONS {
    .text 0x10000000 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
}
