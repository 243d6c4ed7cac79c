/* From 32-bit protected mode, with the start info's address in ebx, to C in the higher half. */
#include "pvh.h"

#include <x86_64/kernel/traps.h>

#define PHYSICAL(symbol) (symbol - KERNEL_BASE)
#define TABLE 0x03      /* present and writable */
#define LARGE_PAGE 0x83 /* the same, and 2 MiB */

    .section .note.pvh, "a", @note
    .balign 4
    .long 4, 4, 18 /* the sizes of the name and the value; XEN_ELFNOTE_PHYS32_ENTRY */
    .asciz "Xen"
    .long PHYSICAL(pvh_entry)

/* Writes `count` entries, the first of them `value` and each `step` more than the last. */
.macro fill table, count, value, step
    mov $PHYSICAL(\table), %edi
    mov $\count, %ecx
    mov $\value, %eax
    xor %edx, %edx
1:  mov %eax, (%edi)
    mov %edx, 4(%edi)
    add $\step, %eax
    adc $0, %edx
    add $8, %edi
    loop 1b
.endm

    .text
    .code32
    .globl pvh_entry
pvh_entry:
    cld
    xor %eax, %eax
    mov $PHYSICAL(zeroed_start), %edi
    mov $PHYSICAL(image_end), %ecx
    sub %edi, %ecx
    rep stosb

    /* RAM appears at PHYSICAL_MEMORY, its first GiB at KERNEL_BASE, and for now also at 0. */
    fill directories, MAPPED_GIB*512, LARGE_PAGE, 0x200000
    fill physical_gibs, MAPPED_GIB, PHYSICAL(directories)+TABLE, 4096
    movl $PHYSICAL(directories) + TABLE, PHYSICAL(kernel_gibs) + 510 * 8
    movl $PHYSICAL(physical_gibs) + TABLE, PHYSICAL(root)
    movl $PHYSICAL(physical_gibs) + TABLE, PHYSICAL(root) + 256 * 8
    movl $PHYSICAL(kernel_gibs) + TABLE, PHYSICAL(root) + 511 * 8

    mov $PHYSICAL(root), %eax
    mov %eax, %cr3
    mov $0x20, %eax /* PAE */
    mov %eax, %cr4
    mov $0xc0000080, %ecx /* EFER */
    rdmsr
    or $0x100, %eax /* long mode */
    wrmsr
    mov $0x80000011, %eax /* paging and protection, with caches on */
    mov %eax, %cr0
    lgdt PHYSICAL(boot_segments)
    ljmp $CODE_SELECTOR, $PHYSICAL(long_mode)

    .code64
long_mode:
    movabs $higher_half, %rax
    jmp *%rax
higher_half:
    lea lull_port_stack_high(%rip), %rsp
    movq $0, root(%rip) /* so that NULL faults */
    mov %cr3, %rax
    mov %rax, %cr3
    mov %ebx, %edi
    xor %ebx, %ebx
    xor %ebp, %ebp
    call pvh_main

/* The unused first entry holds the table's own limit and address. */
    .section .rodata
    .balign 8
boot_segments:
    .word 15
    .long PHYSICAL(boot_segments)
    .word 0
    .quad 0x00af9b000000ffff

/* Outside .bss, which Lull scans in every round. */
    .section .page_tables, "aw", @nobits
    .balign 4096
root:
    .skip 4096
physical_gibs:
    .skip 4096
kernel_gibs:
    .skip 4096
directories:
    .skip 4096 * MAPPED_GIB

    .section .note.GNU-stack, "", @progbits
