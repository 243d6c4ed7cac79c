/* From real mode, where a start-up interrupt leaves a CPU, straight to C in the higher half. */
#include "../../pvh/pvh.h"
#include "cpus.h"

#include <x86_64/kernel/traps.h>

#define COPIED(symbol) (symbol - trampoline_start + TRAMPOLINE)

    .section .rodata
    .globl trampoline_start, trampoline_end
    .balign 8
    .code16
trampoline_start:
    xor %ax, %ax
    mov %ax, %ds
    lgdtl COPIED(segments)
    mov $trampoline_root - KERNEL_BASE, %eax
    mov %eax, %cr3
    mov $0x20, %eax /* PAE */
    mov %eax, %cr4
    mov $0xc0000080, %ecx /* EFER */
    rdmsr
    or $0x100, %eax /* long mode */
    wrmsr
    mov $0x80000011, %eax /* paging and protection, with caches on */
    mov %eax, %cr0
    ljmpl $CODE_SELECTOR, $long_mode - KERNEL_BASE

/* The unused first entry holds the table's own limit and address. */
    .balign 8
segments:
    .word 15
    .long COPIED(segments)
    .word 0
    .quad 0x00af9b000000ffff
trampoline_end:

    .text
    .code64
long_mode:
    movabs $higher_half, %rax
    jmp *%rax
higher_half:
    mov pc_newcomer(%rip), %rsp
    mov pc_newcomer+8(%rip), %rax
    mov %rax, %cr3
    xor %ebp, %ebp
    call pc_cpu_main

/* The kernel's address space, with RAM at 0 too. */
    .section .page_tables, "aw", @nobits
    .globl trampoline_root
    .balign 4096
trampoline_root:
    .skip 4096

    .section .note.GNU-stack, "", @progbits
