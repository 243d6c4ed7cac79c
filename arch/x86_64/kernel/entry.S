#include "traps.h"

    .text
    .globl trap_stubs
    .balign TRAP_STUB_SIZE
trap_stubs:
    .set vector, 0
    .rept VECTOR_COUNT
    .balign TRAP_STUB_SIZE
    .if ((0x60227d00 >> vector) & 1) == 0 /* the CPU pushes no error code for these */
    push $0
    .endif
    push $vector
    jmp save_and_resume
    .set vector, vector + 1
    .endr

/* Builds a struct frame, and resumes whichever one trap() returns. */
save_and_resume:
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
    push %\register
    .endr
#if defined(LULL_X86_64_MS_ABI)
    sub $256, %rsp
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movups %xmm\number, 16 * \number(%rsp)
    .endr
#endif
    cld
    mov %rsp, %rdi
    call trap
    mov %rax, %rsp
#ifdef LULL_SMP
    mov %rax, %rdi
    call trap_resume
#endif
#if defined(LULL_X86_64_MS_ABI)
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movups 16 * \number(%rsp), %xmm\number
    .endr
    add $256, %rsp
#endif
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    pop %\register
    .endr
    add $16, %rsp
    iretq

    .globl load_segments
load_segments:
    mov $DATA_SELECTOR, %eax
    mov %eax, %ds
    mov %eax, %es
    mov %eax, %ss
    pop %rax
    push $CODE_SELECTOR
    push %rax
    lretq

    .section .note.GNU-stack, "", @progbits
