/* The test kernel on QEMU's `virt` machines. The target defines load_address. */
ENTRY(_start)

SECTIONS {
    . = load_address;
    image_start = .;
    .text : { KEEP(*(.text.entry)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    kernel_commands : { KEEP(*(kernel_commands)) }

    /* A page of its own: QEMU is slow to write to one that holds code. */
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.* .got .got.*) }

    /* The entry code zeroes everything from here on. */
    .bss (NOLOAD) : ALIGN(16) {
        zeroed_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
    }
    .unscanned (NOLOAD) : { *(.unscanned) }
    .stack (NOLOAD) : ALIGN(16) { . += 32K; }
    image_end = .;

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .ARM.exidx* .note.*) }
}

/* Or .unscanned would be a root. */
lull_port_bss_end = ADDR(.bss) + SIZEOF(.bss);
INCLUDE lull.ld
