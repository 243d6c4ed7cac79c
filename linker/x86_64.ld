/* Loaded at 1 MiB, and run in the top 2 GiB of the address space. */
KERNEL_BASE = 0xffffffff80000000;
ENTRY(pvh_entry)

PHDRS {
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    note PT_NOTE;
}

SECTIONS {
    . = KERNEL_BASE + 1M;
    .note.pvh : AT(1M) { KEEP(*(.note.pvh)) } :text :note
    .text : { *(.text .text.*) } :text
    .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got .got.plt) }
    kernel_commands : { KEEP(*(kernel_commands)) }

    /* On a page of its own, because an emulator is slow to write near code. */
    .data : ALIGN(4K) { *(.data .data.*) } :data
    zeroed_start = .;
    .bss : { *(.bss .bss.* COMMON) }
    .stack (NOLOAD) : ALIGN(16) { . += 16K; }
    .page_tables : { *(.page_tables) }
    image_end = .;

    /DISCARD/ : { *(.eh_frame .note.gnu.*) }
}

/* Or .page_tables would be a root. */
lull_port_bss_end = ADDR(.bss) + SIZEOF(.bss);
INCLUDE lull.ld
