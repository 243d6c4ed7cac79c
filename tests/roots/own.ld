/* A program's own script, for newlib on the MPS2 board. QEMU loads the data in place. */
SECTIONS {
    .text 0 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    .init_array : { __init_array_start = .; KEEP(*(.init_array*)) __init_array_end = .; }
    .data 0x20000000 : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    .stack (NOLOAD) : ALIGN(8) { . += 8K; }
    .late (NOLOAD) : { *(.late) }
}
end = 0x20100000;
