ENTRY(start_kernel)
SECTIONS {
    .text 0x10000000 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .gateway 0x10001000 : { KEEP(*(.gateway)) }
}
