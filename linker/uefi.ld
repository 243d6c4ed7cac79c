/* A position-independent image for GNU-EFI's start-up code, which objcopy then turns into PE. Each
 * section has pages of its own. */
ENTRY(_start)

SECTIONS {
    ImageBase = .;
    . = 4K;
    .text : { code_start = .; *(.text .text.*) code_end = .; }
    .reloc : ALIGN(4K) { KEEP(*(.reloc)) }
    .rodata : ALIGN(4K) { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got .got.plt) }
    kernel_commands : ALIGN(4K) { KEEP(*(kernel_commands)) }
    .data : ALIGN(4K) { *(.data .data.*) }
    .bss : ALIGN(4K) { *(.bss .bss.* COMMON) }

    /* What the specification promises to boot services. */
    .stack (NOLOAD) : ALIGN(4K) { . += 128K; }

    .dynamic : ALIGN(4K) { *(.dynamic) }
    .rela.dyn : ALIGN(4K) { *(.rela.*) }
    /DISCARD/ : { *(.eh_frame .note.*) }
}

INCLUDE lull.ld
